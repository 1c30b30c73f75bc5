/* Replaces several files of a folder as one step: whenever the process dies or the power fails, their names show all
 * the old contents or all the new.
 *
 * For the moment of the change each name is a symbolic link through one pivot, and turning the pivot is the step.
 * On a file system without links the files are renamed one by one. The caller keeps other writers out meanwhile.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name;       /* relative to the folder, and may have folders of its own */
    GBytes *contents; /* NULL: the file is removed */
} SwapFile;

bool swap_files(const char *folder, const SwapFile *files, size_t count, GError **error);

/* Turns the links that a killed process left back into plain files, and clears the rest of its work away. */
bool swap_tidy(const char *folder, GError **error);

/* Puts the names in a folder on the disk. A failure leaves its cause in errno. */
bool folder_sync(const char *path);

/* Sets a G_FILE_ERROR from errno, and returns false. */
bool file_fail(const char *action, const char *path, GError **error);
