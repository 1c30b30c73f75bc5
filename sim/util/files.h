/* Reading a user's files, and clearing our own away. */
#pragma once

#include "sim/util/source_location.h"

/* Stops just past `most_bytes`, as a pipe does not declare its size. An error is an INPUT_ERROR that starts with
 * `named_at`, or with the path if that has no file. */
GString *file_read(const char *path, size_t most_bytes, SourceLocation named_at, GError **error);

/* Text in UTF-16 with a byte-order mark, as Windows saves it, in UTF-8. NULL for any other bytes. */
char *file_text_of_utf16(const char *bytes, size_t length, size_t *text_length);

/* Removes a file, or a folder with all that is in it, as far as it can. A link is removed, not followed. */
void folder_remove(const char *path);
