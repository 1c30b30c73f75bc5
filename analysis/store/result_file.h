/* results.h5: a whole record, and its summary for other readers. docs/results.md gives the layout. */
#pragma once

#include "analysis/store/h5.h"
#include "models/record/record.h"

#define RESULT_FILE_NAME "results.h5"
enum { RESULT_FORMAT_VERSION = 1 };

/* The file's bytes, which are the same for the same record. */
GBytes *result_file_encode(const Record *record);

/* Of the file, given it or its folder. The caller frees it. */
char *result_file_path(const char *path);
/* `path` is the file or its folder. A missing, foreign, damaged or newer file is an INPUT_ERROR of one line. */
Record *result_file_read(const char *path, GError **error);

/* A study's file has the same name and the same first attributes, but its own format. */
typedef enum { RESULT_OF_RUN, RESULT_OF_STUDY } ResultKind;

/* h5_image_start, with those attributes. */
H5Handle result_file_start(H5Image *image, ResultKind kind);

/* Has `read` fill in `target` from a file of this kind; its failure means damage. A NULL `read` only checks the kind.
 */
typedef bool ResultReader(H5Handle file, void *target);
bool result_file_load(const char *given, ResultKind kind, ResultReader *read, void *target, GError **error);
