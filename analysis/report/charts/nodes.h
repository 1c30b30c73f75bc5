/* A record's nodes, as the charts and the replay read them. */
#pragma once

#include "models/record/record.h"

const Sample *record_sample(const Record *record, guint index);
const RecordNode *record_node(const Record *record, guint index);
/* NULL if the node lacks it. */
const char *labels_value(const GArray *labels, const char *key);

/* Whether it holds data and is up. */
bool node_serves(const Record *record, const Sample *sample, uint32_t node);
/* Each is NAN unless it serves. */
typedef double (*NodeMeasure)(const Record *record, const Sample *sample, uint32_t node);
double node_disk_share(const Record *record, const Sample *sample, uint32_t node);
double node_copies(const Record *record, const Sample *sample, uint32_t node);
double node_load(const Record *record, const Sample *sample, uint32_t node);

/* The indices (uint32_t) of those that hold data. The caller frees the list. */
GArray *data_nodes(const Record *record);
