/* results.h5: a whole record, and its summary for other readers. docs/results.md gives the layout. */
#pragma once

#include "models/cluster/record.h"

#define RESULT_FILE_NAME "results.h5"
enum { RESULT_FORMAT_VERSION = 1 };

/* The file's bytes, which are the same for the same record. */
GBytes *result_file_encode(const Record *record);

/* `path` is the file or its folder. A missing, foreign, damaged or newer file is an INPUT_ERROR of one line. */
Record *result_file_read(const char *path, GError **error);
