/* Reading the files that a scenario is made of. Errors are INPUT_ERRORs. */
#pragma once

#include "models/scenario/yaml/tree.h"

/* Stops just past TREE_MAX_FILE_BYTES, which a pipe does not declare beforehand. An error starts with `named_at`, or
 * with the path if that has no file. */
GString *file_read(const char *path, SourceLocation named_at, GError **error);
GString *file_read_within(const char *path, size_t most_bytes, SourceLocation named_at, GError **error);
/* Text in UTF-16 with a byte-order mark, as Windows saves it, in UTF-8. NULL for any other bytes. */
char *file_text_of_utf16(const char *bytes, size_t length, size_t *text_length);
/* The path that a text value names: from the folder of the file it is written in, or the working one for --set. */
const char *file_named_by(Arena *arena, const Tree *name);
