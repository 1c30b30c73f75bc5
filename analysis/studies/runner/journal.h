/* The runs that a study has done so far, in a hidden file of its folder, so that it can resume after being killed.
 *
 * The file is named by the original's fingerprint, and each line by its variant's digest and its seed.
 */
#pragma once

#include <stdio.h>

#include "analysis/studies/runner/variant.h"

/* It lasts as long as the original. */
typedef struct {
    const char *path;
    FILE *file;
    GHashTable *summaries; /* those that it held when it was opened, until they are taken */
} Journal;

/* Creates the folder. */
bool journal_open(const char *folder, const Original *original, Journal *journal, GError **error);
/* NULL if it has none. One whose line was torn is no JSON. The caller frees it. */
char *journal_take(Journal *journal, const Variant *variant, uint64_t seed);
bool journal_add(Journal *journal, const Variant *variant, uint64_t seed, const char *summary, GError **error);
