/* A command's output folder. Files are collected in memory and appear together, or not at all.
 *
 * The folder lists what shardsim wrote there, with checksums. Any other file, and one of ours that was changed since,
 * is the user's: it is never replaced or removed. Commands that share a folder take turns, and the last one wins.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sim/util/arena.h"

typedef struct Output Output;

typedef enum {
    /* The files of earlier commands go. */
    OUTPUT_REPLACE,
    /* They stay, but for one in a subfolder, which stays only if its namesake in another format is written unchanged.
     * Other writers wait from output_open on, so that what is read from the folder meanwhile is not replaced. */
    OUTPUT_AMEND,
} OutputMode;

/* results/NAME, with NAME made into one harmless part of a path. */
char *output_default_folder(Arena *arena, const char *name);

/* With its parents, and so that it outlasts a power cut. output_commit does this itself. */
bool output_make_folder(const char *folder, GError **error);

/* Finds out now whether the folder can be written and `names` (ending with NULL) are free, and creates nothing.
 * A user's file in the way is an INPUT_ERROR. */
Output *output_open(const char *folder, const char *const *names, OutputMode mode, GError **error);
/* Collects files that are not to be committed. */
Output *output_in_memory(void);
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

/* Takes `contents`. `name` is the program's own, and may have folders: "charts/disk.svg". */
void output_add(Output *output, const char *name, GBytes *contents);
/* The same for a text, which it copies. */
void output_add_text(Output *output, const char *name, const char *text);
/* Those of `from`, whose bytes they share. */
void output_add_all(Output *output, const Output *from);
/* Borrowed; NULL if no file has that name. */
GBytes *output_find(const Output *output, const char *name);
/* Names a file of work in progress, which is removed as soon as the results are in place. */
void output_supersede(Output *output, const char *path);
/* Once for each Output. */
bool output_commit(Output *output, GError **error);
