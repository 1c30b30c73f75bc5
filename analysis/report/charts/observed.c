#include "analysis/report/charts/observed.h"

#include <math.h>
#include <string.h>

#include "analysis/report/charts/nodes.h"
#include "analysis/report/charts/timeline.h"
#include "models/scenario/timeseries/recording.h"
#include "sim/util/files.h"
#include "sim/util/suggest.h"

/* Past this many, marks would hide the line under them. */
enum { MOST_MARKS = 150 };

#define NODE_MEASURE(name, member)                                                                                     \
    static double name(const Record *record, const Sample *sample, uint32_t node)                                      \
    {                                                                                                                  \
        return node_serves(record, sample, node) ? (double)sample->nodes[node].member : NAN;                           \
    }
NODE_MEASURE(node_disk_bytes, disk_used_bytes)
NODE_MEASURE(node_leaders, leaders)
NODE_MEASURE(node_reads, read_bytes_s)
NODE_MEASURE(node_writes, write_bytes_s)

/* Of two with one name, the share is for values in percent. */
static const struct {
    Measure about;
    NodeMeasure measure;
} node_measures[] = {
    { { "disk_used", "Disk use", "Disk used", .unit = UNIT_SHARE }, node_disk_share },
    { { "disk_used", "Disk use", "Disk used", .unit = UNIT_BYTES }, node_disk_bytes },
    { { "copies", "Shard copies", "Copies", .unit = UNIT_COUNT }, node_copies },
    { { "leaders", "Leaders", "Leaders", .unit = UNIT_COUNT }, node_leaders },
    { { "read_rate", "Client reads", "Read", .unit = UNIT_RATE }, node_reads },
    { { "write_rate", "Client writes", "Written", .unit = UNIT_RATE }, node_writes },
};

typedef struct {
    const RecordedSeries *recorded;
    const double *values;
    const Measure *about;
    NodeMeasure of_node; /* NULL for a measure of the whole cluster */
    const char *node;
} ObservedSeries;

struct Observed {
    ObservedSeries series[OBSERVED_MOST_SERIES];
    size_t count;
};

static uint32_t node_named(const Record *record, const char *name)
{
    for (uint32_t i = 0; i < record->nodes->len; i++)
        if (g_strcmp0(record_node(record, i)->name, name) == 0)
            return i;
    return RECORD_NONE;
}

static bool check_node(const ObservedSeries *series, const Record *record, GError **error)
{
    if (node_named(record, series->node) != RECORD_NONE)
        return true;
    Suggestion suggestion = suggestion_start(series->node);
    for (uint32_t i = 0; i < record->nodes->len; i++)
        suggestion_offer(&suggestion, record_node(record, i)->name);
    return source_location_fail(series->recorded->location, error,
                                "\"%.255s\" names no node of the run; write it like \"%s %s\"", series->recorded->label,
                                suggestion.best ? suggestion.best : record_node(record, 0)->name, series->about->name);
}

static bool identify(Arena *arena, ObservedSeries *series, const Record *record, GError **error)
{
    const RecordedSeries *recorded = series->recorded;
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Measure *measure = timeline_measures; measure->name; measure++) {
        const char *subject = recording_subject(arena, recorded->label, measure->name);
        series->about = measure;
        if (subject && !*subject)
            return true;
        g_string_append_printf(known, "%s, ", measure->name);
    }
    bool in_percent = strchr(recorded->readings->text, '%') || (recorded->unit && strchr(recorded->unit, '%'));
    for (size_t i = 0; i < G_N_ELEMENTS(node_measures); i++) {
        series->about = &node_measures[i].about;
        if (series->about->unit == UNIT_SHARE && !in_percent)
            continue;
        series->of_node = node_measures[i].measure;
        series->node = recording_subject(arena, recorded->label, series->about->name);
        if (series->node)
            return check_node(series, record, error);
        g_string_append_printf(known, "%sNODE %s", g_str_has_suffix(known->str, " ") ? "" : ", ", series->about->name);
    }
    return source_location_fail(recorded->location, error, "unknown series \"%.255s\" (known: %s)", recorded->label,
                                known->str);
}

static bool parse_value(const char *text, const void *context, double *value, GError **error)
{
    MetricUnit unit = ((const Measure *)context)->unit;
    MetricValue parsed = { 0 };
    if (!metric_value_parse(unit, text, &parsed, error))
        return false;
    *value = parsed.number;
    bool lacks_unit = (unit == UNIT_SHARE && *value > 1) ||
                      (unit == UNIT_BYTES && *value > 0 && *value <= 100 && !text[strspn(text, "0123456789.")]);
    if (lacks_unit)
        g_set_error(error, UNITS_ERROR, 0, "\"%.80s\" is ambiguous; put its unit in the title, as in (%%)", text);
    return !lacks_unit;
}

Observed *observed_read(Arena *arena, const char *path, const char *start, const Record *record, GError **error)
{
    Observed *observed = arena_alloc(arena, 1, sizeof *observed);
    g_autoptr(GString) text = file_read(path, RECORDING_MAX_BYTES, (SourceLocation){ 0 }, error);
    if (!text)
        return NULL;
    recording_decode(text);
    const Recording *recording = recording_parse(arena, text->str, text->len, path, start,
                                                 (SourceLocation){ .file = "--observed-start" }, error);
    if (!recording)
        return NULL;
    if (recording->count > OBSERVED_MOST_SERIES) {
        input_error(path, error, "%zu series; the limit is %d", recording->count, OBSERVED_MOST_SERIES);
        return NULL;
    }
    for (; observed->count < recording->count; observed->count++) {
        ObservedSeries *series = &observed->series[observed->count];
        series->recorded = &recording->series[observed->count];
        if (!identify(arena, series, record, error))
            return NULL;
        series->values = recording_values(arena, recording, series->recorded, NULL, parse_value, series->about, error);
        if (!series->values)
            return NULL;
    }
    return observed;
}

static void add_simulated(Chart *chart, const ObservedSeries *series, const Record *record, const char *label,
                          unsigned colour)
{
    if (!series->of_node) {
        timeline_add_line(chart, label, colour, series->about, record);
        return;
    }
    Plot *plot = chart_add_plot(chart, label, STYLE_LINE, colour);
    uint32_t node = node_named(record, series->node);
    for (guint i = 0; node != RECORD_NONE && i < record->samples->len; i++) {
        const Sample *sample = record_sample(record, i);
        plot_add(plot, (Point){ .x = sample->time_s, .y = series->of_node(record, sample, node) });
    }
}

static void add_measured(Chart *chart, const ObservedSeries *series, const char *label, unsigned colour)
{
    const RecordedSeries *recorded = series->recorded;
    Plot *plot = chart_add_plot(chart, label, recorded->count > MOST_MARKS ? STYLE_THIN_LINE : STYLE_CROSSES, colour);
    for (size_t i = 0; i < recorded->count; i++)
        plot_add(plot, (Point){ .x = recorded->readings[i].time_s, .y = series->values[i] });
    chart->x.from = fmin(chart->x.from, recorded->readings[0].time_s);
    chart->x.to = fmax(chart->x.to, recorded->readings[recorded->count - 1].time_s);
}

static Chart *add_frame(GPtrArray *charts, const ObservedSeries *series, const Record *record, unsigned number)
{
    Chart *chart = timeline_add(charts, "", "", record);
    chart->name = chart_text(chart, "observed_%u", number);
    chart->title = chart_text(chart, "%s, simulated and observed", series->about->title);
    timeline_set_y_axis(chart, series->about);
    if (series->about->unit == UNIT_SHARE)
        timeline_add_watermarks(chart, record);
    return chart;
}

/* Colours tell the runs apart. With one run they are free to tell nodes apart, so several share a chart. */
void observed_add_charts(GPtrArray *charts, const Observed *observed, const LabelledRun *runs, size_t count)
{
    bool drawn[OBSERVED_MOST_SERIES] = { false };
    for (unsigned first = 0, number = 0; observed && first < observed->count; first++) {
        if (drawn[first])
            continue;
        Chart *chart = add_frame(charts, &observed->series[first], runs->record, ++number);
        for (unsigned i = first, colour = 0; i < observed->count && colour < (count == 1 ? COLOUR_BLACK : 1); i++) {
            const ObservedSeries *series = &observed->series[i];
            if (series->about != observed->series[first].about)
                continue;
            const char *subject = series->node ? chart_text(chart, "%s, ", series->node) : "";
            for (unsigned run = 0; run < count; run++) {
                chart->x.to = fmax(chart->x.to, runs[run].record->totals.end_s);
                add_simulated(chart, series, runs[run].record,
                              chart_text(chart, "%s%s", subject, count == 1 ? "simulated" : runs[run].label),
                              colour + run);
            }
            add_measured(chart, series, chart_text(chart, "%sobserved", subject),
                         count == 1 && series->node ? colour : COLOUR_BLACK);
            drawn[i] = true;
            colour++;
        }
    }
}
