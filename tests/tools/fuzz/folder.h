/* An input as files in a temporary folder, which is all of the disk that a target can reach. */
#pragma once

#include <glib.h>

/* Splits the input at form feeds into files called 0, 1 and so on, in place of the last input's. Returns the folder. */
const char *folder_fill(const char *text, size_t length);
/* The caller frees the path. */
char *folder_path(const char *name);
