/* The value of a `recorded` key: a CSV file's name, or a map with `file` or `csv`. */
#pragma once

#include "models/scenario/schema/loader.h"

typedef struct {
    const char *file, *csv, *start;
    const char *path; /* for messages */
    SourceLocation start_location;
} RecordedFile;

/* They fill a RecordedFile, which may be the first member of a larger target. */
#define RECORDED_FILE_FIELDS                                                                                           \
    { "file", read_text, offsetof(RecordedFile, file), .help = "The CSV file, found from the folder of this one." },   \
        { "csv", read_text, offsetof(RecordedFile, csv), .help = "The text of the file, in place of its name." },      \
    {                                                                                                                  \
        "start", read_text, offsetof(RecordedFile, start), .help = "The time in the file that is time 0."              \
    }

/* Reads the keys, and returns the file's text in UTF-8, or NULL. It leaves a map in `input`. */
GString *recorded_file_read(Input *input, const Field *fields, RecordedFile *source);
/* Puts the text in place of the file's name in `input`, so that the scenario stands alone. */
bool recorded_file_keep(Input *input, const RecordedFile *source, const GString *text);
