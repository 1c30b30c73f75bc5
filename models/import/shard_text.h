/* A data set's sizes and placement as a scenario has them: in YAML's lists, or in a `shard_table`. */
#pragma once

#include "models/import/imported_cluster.h"

void shard_text_append_numbers(GString *out, const char *key, const GArray *numbers, unsigned count, bool whole);
void shard_text_append_ids(GString *out, const ImportedData *data);
void shard_text_append_placement(GString *out, const ImportedCluster *imported, const ImportedData *data);
void shard_text_append_table(GString *out, const ImportedData *data);
/* The names behind the tables' numbers. */
void shard_text_append_nodes(GString *out, const ImportedCluster *imported);
