/* Splits a file into its replies. This is the one place that decides where a reply starts and ends, and which lines are
 * only prompts or remarks: a reader gets one reply, and reads or refuses all of it. */
#pragma once

#include "models/import/table/layout.h"
#include "models/import/table/line_list.h"
#include "models/import/table/table.h"
#include "sim/util/arena.h"

typedef struct {
    Dump dump; /* without its `name`, and good until the next call */
    int last_line;
    bool stands_alone;     /* it is all of the file, or all that follows a request */
    bool is_piece_of_json; /* text that should have been JSON */
} Reply;

typedef struct Paste Paste;
/* The kinds of table to look for; NULL past the last. One without a header is the first of these that it fits. */
typedef const TableKind *TableKindAt(size_t index);

/* `text` is UTF-8, and borrowed. A file that was only found in a folder may well be a log: `is_wary` gives up on it
 * early, and takes no line that fits by chance for a table. */
Paste *paste_new(Arena *arena, const char *file, const char *text, size_t length, bool is_wary, TableKindAt *kind_at);

/* False at the end. Each line that is not blank is in a reply, or among the remarks. */
bool paste_next(Paste *paste, Reply *reply);
const LineList *paste_remarks(const Paste *paste);
