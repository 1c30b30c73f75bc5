#include "analysis/metrics/hot_node.h"

#include "sim/util/units.h"

/* Times the mean load of the tier's live nodes. */
#define HOT_RATIO 1.5

typedef struct {
    double peak_ratio; /* 0 unless it was hot */
    guint first_sample, last_sample;
} Heat;

static double load_of(const Record *record, const Sample *sample, uint32_t node)
{
    const NodeSample *state = &sample->nodes[node];
    bool serves = g_array_index(record->nodes, RecordNode, node).holds_data && state->presence == PRESENCE_UP;
    return serves ? state->read_bytes_s + state->write_bytes_s : -1;
}

static void add_sample(Heat *heats, const Record *record, guint index)
{
    const Sample *sample = &g_array_index(record->samples, Sample, index);
    const RecordNode *nodes = (const RecordNode *)record->nodes->data;
    g_autofree double *sums = g_new0(double, record->tiers->len + 1);
    g_autofree double *live = g_new0(double, record->tiers->len + 1);
    for (uint32_t node = 0; node < sample->node_count; node++) {
        if (load_of(record, sample, node) < 0)
            continue;
        sums[nodes[node].tier] += load_of(record, sample, node);
        live[nodes[node].tier]++;
    }
    for (uint32_t node = 0; node < sample->node_count; node++) {
        double load = load_of(record, sample, node);
        double ratio = load > 0 ? load * live[nodes[node].tier] / sums[nodes[node].tier] : 0;
        Heat *heat = &heats[node];
        if (ratio > HOT_RATIO)
            *heat = (Heat){ MAX(heat->peak_ratio, ratio), heat->peak_ratio > 0 ? heat->first_sample : index, index };
    }
}

/* The one that was hot last matters most. */
static bool is_worse(Heat one, Heat other)
{
    return one.last_sample == other.last_sample ? one.peak_ratio > other.peak_ratio
                                                : one.last_sample > other.last_sample;
}

char *hot_node_text(const Record *record)
{
    g_autofree Heat *heats = g_new0(Heat, record->nodes->len + 1);
    for (guint i = 0; i < record->samples->len; i++)
        add_sample(heats, record, i);
    uint32_t worst = 0, count = 0;
    for (uint32_t node = 0; node < record->nodes->len; node++) {
        count += heats[node].peak_ratio > 0;
        worst = is_worse(heats[node], heats[worst]) ? node : worst;
    }
    if (count == 0)
        return NULL;
    Heat heat = heats[worst];
    const Sample *samples = (const Sample *)record->samples->data, *after = &samples[heat.last_sample + 1];
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Hot node: %s served up to %s times the mean load of its tier, first at %s. ",
                    g_array_index(record->nodes, RecordNode, worst).name, units_number("%.2f", heat.peak_ratio).text,
                    units_time(samples[heat.first_sample].time_s).text);
    if (heat.last_sample + 1 == record->samples->len)
        g_string_append(text, "It was still hot at the end.");
    else
        g_string_append_printf(text, "It had %s by %s.",
                               after->nodes[worst].presence == PRESENCE_UP ? "cooled" : "left the cluster",
                               units_time(after->time_s).text);
    if (count > 1)
        g_string_append_printf(text, " %u other %s hot too%s.", count - 1, count == 2 ? "node was" : "nodes were",
                               heat.last_sample + 1 == record->samples->len ? "" : ", but none after that");
    return g_string_free(text, FALSE);
}
