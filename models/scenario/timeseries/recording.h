/* Series over time, from a CSV file as a dashboard exports it. All of a recording lives in the arena that it is given.
 *
 * A long table and a wide one give the same series: a series is labelled with its row's naming cells and then its
 * column's title, so the row "logs,3" under "index,shard,writes" and the column "logs/3 writes" are alike.
 * A file may have several tables, each under its own header.
 */
#pragma once

#include "models/scenario/timeseries/numerals.h"
#include "sim/util/arena.h"
#include "sim/util/source_location.h"

/* Turns a file in UTF-16 into UTF-8, which is what is parsed. */
void recording_decode(GString *text);

/* `start` is the time in the file that is time 0, and `start_location` where it was given. Without one, that is the
 * earliest date, or 0 in a file of offsets. Errors are INPUT_ERRORs. */
const Recording *recording_parse(Arena *arena, const char *text, size_t length, const char *path, const char *start,
                                 SourceLocation start_location, GError **error);

/* If the label ends or starts with `measure`, the rest of it, which may be empty; else NULL. */
const char *recording_subject(Arena *arena, const char *label, const char *measure);
