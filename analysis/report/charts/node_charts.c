#include "analysis/report/charts/node_charts.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "analysis/report/charts/nodes.h"
#include "analysis/report/charts/timeline.h"
#include "sim/util/each.h"

enum { MOST_LINES = 40, MOST_ROWS = 36, MOST_COLUMNS = 128, SHADES = 64 };

static const char *group_of(const Record *record, const GArray *nodes, guint index, const char *key)
{
    const RecordNode *node = record_node(record, g_array_index(nodes, uint32_t, index));
    if (g_str_equal(key, "tier") && record->tiers->len > 1)
        return g_array_index(record->tiers, RecordTier, node->tier).name;
    const char *value = labels_value(node->labels, key);
    return value ? value : "(none)";
}

/* The first usual label that parts the nodes into few enough groups to colour; `groups` gets its values. */
static const char *choose_grouping(const Record *record, const GArray *nodes, GPtrArray *groups)
{
    static const char *const keys[] = { "tier", "zone", "rack" };
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        g_ptr_array_set_size(groups, 0);
        for (guint i = 0; i < nodes->len; i++) {
            const char *group = group_of(record, nodes, i, keys[k]);
            if (!g_ptr_array_find_with_equal_func(groups, group, g_str_equal, NULL))
                g_ptr_array_add(groups, (char *)group);
        }
        if (groups->len > 1 && groups->len <= COLOUR_COUNT)
            return keys[k];
    }
    return NULL;
}

static void trace(Plot *plot, const Record *record, uint32_t node, NodeMeasure measure)
{
    EACH_ITEM (record->samples, const Sample, sample)
        plot_add(plot, (Point){ .x = sample->time_s, .y = measure(record, sample, node) });
    plot_add(plot, (Point){ .x = NAN, .y = NAN });
}

static void add_named_lines(Chart *chart, const Record *record, const GArray *nodes, NodeMeasure measure)
{
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, uint32_t, i);
        Style style = i % 2 ? STYLE_DASHED_LINE : STYLE_LINE;
        trace(chart_add_plot(chart, record_node(record, node)->name, style, i), record, node, measure);
    }
}

static void add_grouped_lines(Chart *chart, const Record *record, const GArray *nodes, NodeMeasure measure)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    const char *key = choose_grouping(record, nodes, groups);
    for (guint g = 0; g < (key ? groups->len : 1); g++) {
        const char *label = key ? chart_text(chart, "%s %s", key, (char *)groups->pdata[g])
                                : chart_text(chart, "each of %u nodes", nodes->len);
        Plot *plot = chart_add_plot(chart, label, STYLE_THIN_LINE, g);
        for (guint i = 0; i < nodes->len; i++)
            if (!key || g_str_equal(group_of(record, nodes, i, key), groups->pdata[g]))
                trace(plot, record, g_array_index(nodes, uint32_t, i), measure);
    }
}

static void add_percentiles(Chart *chart, const Record *record, const GArray *nodes, NodeMeasure measure)
{
    const struct {
        Plot *plot;
        double low, high;
    } parts[] = {
        { chart_add_plot(chart, "10th to 90th percentile", STYLE_BAND, COLOUR_BLUE), 0.1, 0.9 },
        { chart_add_plot(chart, "median", STYLE_LINE, COLOUR_BLUE), 0.5, 0.5 },
        { chart_add_plot(chart, chart_text(chart, "highest of %u nodes", nodes->len), STYLE_THIN_LINE, COLOUR_RED), 1,
          1 },
        { chart_add_plot(chart, "lowest", STYLE_THIN_LINE, COLOUR_GREEN), 0, 0 },
    };
    g_autofree double *values = g_new(double, nodes->len);
    EACH_ITEM (record->samples, const Sample, sample) {
        size_t count = 0;
        for (guint i = 0; i < nodes->len; i++) {
            values[count] = measure(record, sample, g_array_index(nodes, uint32_t, i));
            count += isnan(values[count]) ? 0 : 1;
        }
        gsl_sort(values, 1, count);
        for (size_t p = 0; p < G_N_ELEMENTS(parts); p++) {
            double low = gsl_stats_quantile_from_sorted_data(values, 1, count, parts[p].low);
            double high = gsl_stats_quantile_from_sorted_data(values, 1, count, parts[p].high);
            plot_add(parts[p].plot, (Point){ .x = sample->time_s, .y = count ? low : NAN, .low = low, .high = high });
        }
    }
}

/* Percentiles across tiers would hide a small tier that is full. */
static void add_tier_ranges(Chart *chart, const Record *record, NodeMeasure measure)
{
    for (uint32_t tier = 0; tier < record->tiers->len; tier++) {
        const char *name = g_array_index(record->tiers, RecordTier, tier).name;
        Plot *band = chart_add_plot(chart, NULL, STYLE_BAND, tier);
        Plot *top = chart_add_plot(chart, chart_text(chart, "tier %s: highest, and range", name), STYLE_LINE, tier);
        EACH_ITEM (record->samples, const Sample, sample) {
            double low = NAN, high = NAN;
            for (uint32_t node = 0; node < record->nodes->len; node++) {
                double value = record_node(record, node)->tier == tier ? measure(record, sample, node) : NAN;
                low = fmin(low, value);
                high = fmax(high, value);
            }
            Point point = { .x = sample->time_s, .y = high, .low = low, .high = high };
            plot_add(band, point);
            plot_add(top, point);
        }
    }
}

static void add_nodes(Chart *chart, const Record *record, NodeMeasure measure)
{
    g_autoptr(GArray) nodes = data_nodes(record);
    chart->y.from = 0;
    if (nodes->len <= COLOUR_COUNT)
        add_named_lines(chart, record, nodes, measure);
    else if (nodes->len <= MOST_LINES)
        add_grouped_lines(chart, record, nodes, measure);
    else if (record->tiers->len > 1 && record->tiers->len <= COLOUR_COUNT)
        add_tier_ranges(chart, record, measure);
    else
        add_percentiles(chart, record, nodes, measure);
}

void node_charts_add_disks(GPtrArray *charts, const Record *record)
{
    Chart *chart = timeline_add(charts, "disk_use", "Disk use of each live node", record);
    chart_set_axis(chart, &chart->y, "Disk used", UNIT_SHARE);
    chart->y.to = 1;
    timeline_add_watermarks(chart, record);
    add_nodes(chart, record, node_disk_share);
}

void node_charts_add_copies(GPtrArray *charts, const Record *record)
{
    Chart *chart = timeline_add(charts, "copies", "Shard copies on each live node", record);
    chart_set_axis(chart, &chart->y, "Copies", UNIT_COUNT);
    add_nodes(chart, record, node_copies);
}

/* From `first` up to, but without, `end`. */
typedef struct {
    guint first, end;
} Slice;

static double peak_load(const Record *record, const GArray *nodes, Slice rows, Slice samples)
{
    double most = NAN;
    for (guint s = samples.first; s < samples.end; s++)
        for (guint i = rows.first; i < rows.end; i++)
            most = fmax(most, node_load(record, record_sample(record, s), g_array_index(nodes, uint32_t, i)));
    return most;
}

/* Neighbouring cells of one shade become one, which keeps the file small. */
static void add_row(Plot *cells, const Record *record, const GArray *nodes, Slice rows, double at, double shade)
{
    guint count = record->samples->len, stride = (count + MOST_COLUMNS - 1) / MOST_COLUMNS;
    for (guint s = 0; s < count; s += stride) {
        double load = round(peak_load(record, nodes, rows, (Slice){ s, MIN(s + stride, count) }) / shade) * shade;
        double end_s = record_sample(record, MIN(s + stride, count - 1))->time_s;
        Point *last = s > 0 ? &g_array_index(cells->points, Point, cells->points->len - 1) : NULL;
        if (last && last->y == load)
            last->x_end = end_s;
        else
            plot_add(cells, (Point){ record_sample(record, s)->time_s, load, at - 0.5, at + 0.5, end_s });
    }
}

void node_charts_add_load(GPtrArray *charts, const Record *record)
{
    g_autoptr(GArray) nodes = data_nodes(record);
    double peak = peak_load(record, nodes, (Slice){ 0, nodes->len }, (Slice){ 0, record->samples->len });
    if (!(peak > 0))
        return;
    guint per_row = (nodes->len + MOST_ROWS - 1) / MOST_ROWS;
    Chart *chart = timeline_add(charts, "load", "Client load on each node (white: not up)", record);
    if (per_row > 1)
        chart->title = chart_text(chart, "Client load: the busiest of each %u nodes (white: none up)", per_row);
    chart_set_axis(chart, &chart->heat, "Reads and writes", UNIT_RATE);
    chart->heat.from = 0;
    chart->y.to = 0.5;
    Plot *cells = chart_add_plot(chart, NULL, STYLE_CELLS, 0);
    for (guint first = 0, row = 0; first < nodes->len; first += per_row, row++) {
        Slice rows = { first, MIN(first + per_row, nodes->len) };
        const char *name = record_node(record, g_array_index(nodes, uint32_t, first))->name;
        const char *last = record_node(record, g_array_index(nodes, uint32_t, rows.end - 1))->name;
        double at = -(double)row;
        chart_add_tick(chart, &chart->y, at, name == last ? name : chart_text(chart, "%s to %s", name, last));
        add_row(cells, record, nodes, rows, at, peak / SHADES);
        chart->y.from = at - 0.5;
    }
}
