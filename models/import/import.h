/* Dumps -> the imported cluster of a cluster. */
#pragma once

#include "models/import/imported_cluster.h"
#include "models/import/source/source.h"

/* `inputs` ends with NULL. Its notes are worth showing after a failure too. */
bool import_read(const char *const *inputs, const SourceOptions *options, ImportedCluster *imported, GError **error);
/* Fills only its `recoveries` and its notes, and fails if there are no records. */
bool import_read_records(const char *const *inputs, const SourceOptions *options, ImportedCluster *imported,
                         GError **error);
