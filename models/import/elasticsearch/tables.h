/* The `_cat` tables that are read. */
#pragma once

#include "models/import/table/table.h"

/* NULL past the last. A table without a header is the first of these that it fits. */
const TableKind *elastic_table_kind(size_t index);
