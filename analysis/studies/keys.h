/* A varied key as it is typed: KEY=V1,V2,... where any value may be a range LOW..HIGH[:STEP].
 *
 * A comma within brackets, braces or quotes belongs to its value. Errors are INPUT_ERRORs.
 */
#pragma once

#include "analysis/studies/study.h"

/* `flag` starts the messages. */
bool key_parse(Arena *arena, const char *flag, const char *typed, StudyKey *key, GError **error);

/* A note if a comma of a parsed key may be part of a number, as in 0,5gb or 1,000; else NULL. The caller frees it. */
char *key_doubt(const char *flag, const char *typed, const StudyKey *key);

/* Works out the numbers and their unit. */
StudyKey key_of_texts(Arena *arena, const char *name, const char *const *texts, size_t count);

/* For a key of numbers. */
void key_sort(StudyKey *key);
