/* A result's tables as columns. Those of a run point into its record wherever that has them. */
#pragma once

#include "analysis/store/export.h"
#include "analysis/studies/study.h"
#include "include/shardsim/shardsim.h"

struct ShardsimTable {
    GArray *columns; /* ShardsimColumn */
};

/* The arena owns them, and must not outlive the record. */
ShardsimTable *table_of_record(Arena *arena, const Record *record, ExportTable which);
ShardsimTable *table_of_runs(Arena *arena, const Study *study);
