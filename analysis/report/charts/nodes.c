#include "analysis/report/charts/nodes.h"

#include <math.h>
#include <string.h>

#include "sim/util/each.h"

const Sample *record_sample(const Record *record, guint index)
{
    return &g_array_index(record->samples, Sample, index);
}

const RecordNode *record_node(const Record *record, guint index)
{
    return &g_array_index(record->nodes, RecordNode, index);
}

const char *labels_value(const GArray *labels, const char *key)
{
    EACH_ITEM (labels, const Label, label)
        if (strcmp(label->key, key) == 0)
            return label->value;
    return NULL;
}

bool node_serves(const Record *record, const Sample *sample, uint32_t node)
{
    return node < sample->node_count && sample->nodes[node].presence == PRESENCE_UP &&
           record_node(record, node)->holds_data;
}

double node_disk_share(const Record *record, const Sample *sample, uint32_t node)
{
    double capacity = record_node(record, node)->disk_capacity_bytes;
    return node_serves(record, sample, node) ? sample->nodes[node].disk_used_bytes / capacity : NAN;
}

double node_copies(const Record *record, const Sample *sample, uint32_t node)
{
    return node_serves(record, sample, node) ? (double)sample->nodes[node].copies : NAN;
}

double node_load(const Record *record, const Sample *sample, uint32_t node)
{
    return node_serves(record, sample, node) ? sample->nodes[node].read_bytes_s + sample->nodes[node].write_bytes_s
                                             : NAN;
}

GArray *data_nodes(const Record *record)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < record->nodes->len; i++)
        if (record_node(record, i)->holds_data)
            g_array_append_val(nodes, i);
    return nodes;
}
