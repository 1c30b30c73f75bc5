#include "analysis/report/charts/timeline.h"

#include <math.h>
#include <string.h>

#include "analysis/metrics/skew.h"
#include "analysis/report/charts/nodes.h"
#include "analysis/report/text.h"
#include "sim/util/each.h"

enum { MOST_EVENTS_OF_A_KIND = 12 };

static double fullest_disk(const Record *record, const Sample *sample)
{
    double most = NAN;
    for (uint32_t i = 0; i < sample->node_count; i++)
        most = fmax(most, node_disk_share(record, sample, i));
    return most;
}

static double missing_copies(G_GNUC_UNUSED const Record *record, const Sample *sample)
{
    return sample->missing_copies;
}

static double unavailable_shards(G_GNUC_UNUSED const Record *record, const Sample *sample)
{
    return sample->unavailable_shards;
}

static double copy_rate(const Record *record, const Sample *sample)
{
    if (sample == record_sample(record, 0) || sample->time_s <= sample[-1].time_s)
        return NAN;
    return fmax(sample->copied_bytes - sample[-1].copied_bytes, 0) / (sample->time_s - sample[-1].time_s);
}

static double slowdown(G_GNUC_UNUSED const Record *record, const Sample *sample)
{
    return sample->slowdown;
}

enum { SHARD_SKEW, DISK_SKEW, LEADER_SKEW, LOAD_SKEW, FULLEST_DISK, MISSING, UNAVAILABLE, TRAFFIC, SLOWDOWN };
#define SKEW_LABEL "Busiest node / mean"

const Measure timeline_measures[] = {
    [SHARD_SKEW] = { "shard_skew", "Shard skew", SKEW_LABEL, skew_of_shards, UNIT_RATIO, false },
    [DISK_SKEW] = { "disk_skew", "Disk skew", SKEW_LABEL, skew_of_disks, UNIT_RATIO, false },
    [LEADER_SKEW] = { "leader_skew", "Leader skew", SKEW_LABEL, skew_of_leaders, UNIT_RATIO, false },
    [LOAD_SKEW] = { "load_skew", "Load skew", SKEW_LABEL, skew_of_load, UNIT_RATIO, false },
    [FULLEST_DISK] = { "fullest_disk", "The fullest disk", "Disk used", fullest_disk, UNIT_SHARE, false },
    [MISSING] = { "missing_copies", "Missing copies", "Copies", missing_copies, UNIT_COUNT, false },
    [UNAVAILABLE] = { "unreadable_shards", "Unreadable shards", "Shards", unavailable_shards, UNIT_COUNT, false },
    [TRAFFIC] = { "copy_traffic", "Copy traffic", "Copied", copy_rate, UNIT_RATE, true },
    [SLOWDOWN] = { "slowdown", "Slowdown of requests on the worst node", "Time / time without copying", slowdown,
                   UNIT_RATIO, true },
    { .name = NULL },
};

static char *kind_of(const Caption *mark)
{
    return g_strndup(mark->text, strcspn(mark->text, ":"));
}

/* Events, losses, and the ends of events and faults. Nodes that return at one moment share a mark. */
static GArray *marks_of(Chart *chart, const Record *record)
{
    GArray *marks = arena_array(chart->arena, sizeof(Caption));
    double last_end_s = NAN;
    EACH_ITEM (record->log, const LogEntry, entry) {
        Caption mark = { .x = entry->time_s, .text = entry->text };
        if (entry->kind == LOG_NOTICE && g_str_has_prefix(entry->text, "end of ")) {
            last_end_s = entry->time_s;
        } else if (entry->kind == LOG_NOTICE && g_str_has_suffix(entry->text, " is back")) {
            if (entry->time_s == last_end_s)
                continue;
            last_end_s = entry->time_s;
            mark.text = "nodes back";
        } else if (entry->kind != LOG_EVENT && entry->kind != LOG_LOSS) {
            continue;
        }
        g_array_append_val(marks, mark);
    }
    return marks;
}

/* A daily rollover would hide the one failure, so of a frequent kind only the first is marked. */
static void mark_events(Chart *chart, const Record *record)
{
    const GArray *marks = marks_of(chart, record);
    g_autoptr(GHashTable) totals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (marks, const Caption, mark) {
        char *kind = kind_of(mark);
        g_hash_table_replace(totals, kind, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(totals, kind)) + 1));
    }
    EACH_ITEM (marks, const Caption, mark) {
        g_autofree char *kind = kind_of(mark);
        guint total = GPOINTER_TO_UINT(g_hash_table_lookup(totals, kind));
        if (total > MOST_EVENTS_OF_A_KIND) {
            chart_add_rule(chart, &chart->x, mark->x, chart_text(chart, "%s (first of %u)", kind, total));
            g_hash_table_remove(totals, kind);
        } else if (total > 0) {
            chart_add_rule(chart, &chart->x, mark->x, mark->text);
        }
    }
}

Chart *timeline_add(GPtrArray *charts, const char *name, const char *title, const Record *record)
{
    Chart *chart = chart_add(charts, name, title);
    chart_set_axis(chart, &chart->x, "Time", UNIT_SECONDS);
    chart->x.from = 0;
    chart->x.to = record->totals.end_s;
    mark_events(chart, record);
    return chart;
}

void timeline_add_watermarks(Chart *chart, const Record *record)
{
    double smallest = NAN, largest = NAN;
    EACH_ITEM (record->nodes, const RecordNode, node) {
        smallest = fmin(smallest, node->holds_data ? node->disk_capacity_bytes : NAN);
        largest = fmax(largest, node->holds_data ? node->disk_capacity_bytes : NAN);
    }
    EACH_ITEM (record->watermarks, const Watermark, level) {
        bool is_share = !isnan(level->share);
        double share = is_share ? level->share : 1 - level->free_bytes / smallest;
        if (!(share >= 0))
            continue;
        chart_add_rule(chart, &chart->y, share,
                       chart_text(chart, "%s %s%s", level->name,
                                  is_share ? units_percent(share).text : units_bytes(level->free_bytes).text,
                                  is_share ? "" : " free"));
        if (!is_share && smallest < largest)
            chart->remark = "A watermark given in bytes is drawn where it lies on the smallest disk.";
    }
}

void timeline_set_y_axis(Chart *chart, const Measure *measure)
{
    chart_set_axis(chart, &chart->y, measure->label, measure->unit);
    chart->y.from = measure->unit == UNIT_RATIO ? NAN : 0;
}

void timeline_add_line(Chart *chart, const char *label, unsigned colour, const Measure *measure, const Record *record)
{
    /* Lines often coincide, and a dashed one lets the other show through. */
    Plot *plot = chart_add_plot(chart, label, colour % 2 ? STYLE_DASHED_LINE : STYLE_LINE, colour);
    for (guint i = 0; i < record->samples->len; i++) {
        const Sample *sample = record_sample(record, i);
        double value = measure->measure(record, sample);
        if (measure->is_step && i > 0)
            plot_add(plot, (Point){ .x = sample[-1].time_s, .y = value });
        plot_add(plot, (Point){ .x = sample->time_s, .y = value });
    }
}

/* Whether it ever rises above its resting value. */
static bool stirs(const Measure *measure, const Record *record)
{
    for (guint i = 0; i < record->samples->len; i++)
        if (measure->measure(record, record_sample(record, i)) > (measure->unit == UNIT_RATIO ? 1 : 0))
            return true;
    return false;
}

void timeline_add_skews(GPtrArray *charts, const Record *record)
{
    Chart *chart = timeline_add(charts, "skew",
                                record->tiers->len > 1 ? "How even the least even tier is (1 is even)"
                                                       : "How even the cluster is (1 is even)",
                                record);
    timeline_set_y_axis(chart, &timeline_measures[SHARD_SKEW]);
    for (unsigned i = SHARD_SKEW; i <= LOAD_SKEW; i++)
        if (i != LOAD_SKEW || stirs(&timeline_measures[i], record))
            timeline_add_line(chart, timeline_measures[i].title, i, &timeline_measures[i], record);
}

void timeline_add_tier_skews(GPtrArray *charts, const Record *record)
{
    if (record->tiers->len < 2 || record->tiers->len > COLOUR_COUNT)
        return;
    Chart *chart = timeline_add(charts, "tier_skew", "How even each tier is (1 is even)", record);
    timeline_set_y_axis(chart, &timeline_measures[SHARD_SKEW]);
    for (uint32_t tier = 0; tier < record->tiers->len; tier++) {
        const char *name = g_array_index(record->tiers, RecordTier, tier).name;
        Plot *shards = chart_add_plot(chart, chart_text(chart, "%s: shards", name), STYLE_LINE, tier);
        Plot *disks = chart_add_plot(chart, chart_text(chart, "%s: disk", name), STYLE_DASHED_LINE, tier);
        EACH_ITEM (record->samples, const Sample, sample) {
            plot_add(shards, (Point){ .x = sample->time_s, .y = skew_in_tier(record, sample, tier, BURDEN_SHARDS) });
            plot_add(disks, (Point){ .x = sample->time_s, .y = skew_in_tier(record, sample, tier, BURDEN_DISK) });
        }
    }
}

void timeline_add_missing(GPtrArray *charts, const Record *record)
{
    Chart *chart = timeline_add(charts, timeline_measures[MISSING].name, timeline_measures[MISSING].title, record);
    timeline_set_y_axis(chart, &timeline_measures[MISSING]);
    timeline_add_line(chart, timeline_measures[MISSING].title, COLOUR_BLUE, &timeline_measures[MISSING], record);
    if (stirs(&timeline_measures[UNAVAILABLE], record))
        timeline_add_line(chart, timeline_measures[UNAVAILABLE].title, COLOUR_RED, &timeline_measures[UNAVAILABLE],
                          record);
}

/* The limit seen at either end of the interval before the sample. */
static uint32_t limit_before(const Sample *sample)
{
    return sample->limit != RECORD_NONE ? sample->limit : sample[-1].limit;
}

void timeline_add_traffic(GPtrArray *charts, const Record *record)
{
    Chart *chart = timeline_add(charts, timeline_measures[TRAFFIC].name, "Copy traffic, and what limited it", record);
    timeline_set_y_axis(chart, &timeline_measures[TRAFFIC]);
    g_autofree Plot **plots = g_new0(Plot *, record->limits->len + 1);
    unsigned colours = 0;
    for (guint i = 1; i < record->samples->len; i++) {
        const Sample *sample = record_sample(record, i);
        double rate = copy_rate(record, sample);
        if (!(rate > 0))
            continue;
        uint32_t limit = MIN(limit_before(sample), record->limits->len);
        if (!plots[limit] && limit < record->limits->len)
            plots[limit] = chart_add_plot(chart, g_array_index(record->limits, Tally, limit).name, STYLE_BLOCKS,
                                          colours++ % COLOUR_COUNT);
        else if (!plots[limit])
            plots[limit] = chart_add_plot(chart, "between samples: limit not seen", STYLE_BLOCKS, COLOUR_GREY);
        plot_add(plots[limit], (Point){ .x = sample[-1].time_s, .x_end = sample->time_s, .y = rate, .high = rate });
    }
    if (chart->plots->len == 0)
        chart->title = "Copy traffic: nothing was copied";
}

void timeline_add_slowdown(GPtrArray *charts, const Record *record)
{
    const Measure *measure = &timeline_measures[SLOWDOWN];
    if (!stirs(measure, record))
        return;
    Chart *chart = timeline_add(charts, measure->name, measure->title, record);
    timeline_set_y_axis(chart, measure);
    timeline_add_line(chart, NULL, COLOUR_BLUE, measure, record);
    if (record->totals.peak_slowdown > SLOWDOWN_SLOW)
        chart_add_rule(chart, &chart->y, SLOWDOWN_SLOW, "slow");
    chart->remark = chart_text(chart, "Each step is the highest mean over %d s, by a queueing model. 1 is no harm.",
                               SLOWDOWN_WINDOW_S);
}

static bool same_captions(const GArray *a, const GArray *b)
{
    for (guint i = 0; i < a->len && a->len == b->len; i++) {
        const Caption *one = &g_array_index(a, Caption, i), *other = &g_array_index(b, Caption, i);
        if (one->x != other->x || strcmp(one->text, other->text) != 0)
            return false;
    }
    return a->len == b->len;
}

static Chart *add_frame(GPtrArray *charts, const Measure *measure, const Record *record)
{
    Chart *chart = timeline_add(charts, measure->name, measure->title, record);
    timeline_set_y_axis(chart, measure);
    if (measure == &timeline_measures[FULLEST_DISK])
        timeline_add_watermarks(chart, record);
    return chart;
}

static bool has_load(const Record *record)
{
    EACH_ITEM (record->samples, const Sample, sample)
        for (uint32_t node = 0; node < sample->node_count; node++)
            if (node_load(record, sample, node) > 0)
                return true;
    return false;
}

static void add_overlay(GPtrArray *charts, const Measure *measure, const LabelledRun *runs, size_t count)
{
    Chart *chart = add_frame(charts, measure, runs[0].record);
    g_autoptr(GPtrArray) frames = chart_list_new();
    bool differ = false;
    for (unsigned i = 0; i < count; i++) {
        const Chart *own = add_frame(frames, measure, runs[i].record);
        differ |= !same_captions(own->x.rules, chart->x.rules) || !same_captions(own->y.rules, chart->y.rules);
        chart->x.to = fmax(chart->x.to, own->x.to);
        if (measure != &timeline_measures[LOAD_SKEW] || has_load(runs[i].record))
            timeline_add_line(chart, runs[i].label, i, measure, runs[i].record);
    }
    if (differ) {
        g_autofree char *label = text_fitted(runs[0].label, 40);
        chart->title = chart_text(chart, "%s (marks are those of %s)", measure->title, label);
    }
}

void timeline_add_comparison(GPtrArray *charts, const LabelledRun *runs, size_t count)
{
    for (const Measure *measure = timeline_measures; measure->name; measure++) {
        bool is_wanted = measure == &timeline_measures[SHARD_SKEW];
        for (size_t i = 0; i < count; i++)
            is_wanted |= stirs(measure, runs[i].record);
        if (is_wanted)
            add_overlay(charts, measure, runs, count);
    }
}
