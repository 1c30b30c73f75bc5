#include "analysis/store/fields.h"

#include <stdlib.h>

#include "analysis/metrics/metrics.h"
#include "analysis/metrics/skew.h"
#include "sim/util/ids.h"

G_STATIC_ASSERT(sizeof(MoveKind) == sizeof(uint32_t) && sizeof(bool) == 1);

#define REAL(row, member, in) .type = FIELD_REAL, .offset = offsetof(row, member), .unit = (in)
#define UINT32(row, member) .type = FIELD_UINT32, .offset = offsetof(row, member), .unit = UNIT_COUNT
#define UINT64(row, member) .type = FIELD_UINT64, .offset = offsetof(row, member), .unit = UNIT_COUNT
#define FLAG(row, member) .type = FIELD_FLAG, .offset = offsetof(row, member), .unit = UNIT_FLAG
#define TEXT(row, member) .type = FIELD_TEXT, .offset = offsetof(row, member), .unit = UNIT_WORD
#define CHOICE(row, member, names)                                                                                     \
    .type = FIELD_CHOICE, .offset = offsetof(row, member), .unit = UNIT_WORD, .choices = (names)
#define INDEX(row, member, table)                                                                                      \
    .type = FIELD_INDEX, .offset = offsetof(row, member), .unit = UNIT_WORD, .target = &(table)
#define SKEW(function) .type = FIELD_DERIVED, .unit = UNIT_RATIO, .derive = (function)
#define LIST(row, member) sizeof(row), offsetof(Record, member), ROWS_ARRAY

static const char *const move_kinds[] = {
    [MOVE_RELOCATION] = "move",
    [MOVE_REBUILD] = "rebuild",
    [MOVE_LEADER] = "leader",
    [MOVE_CANCELLED] = "cancelled",
    NULL,
};
static const char *const entry_kinds[] = {
    [LOG_EVENT] = "event",     [LOG_NOTICE] = "notice", [LOG_REFUSAL] = "refusal",
    [LOG_FINDING] = "finding", [LOG_LOSS] = "loss",     NULL,
};
static const char *const presences[] = {
    [PRESENCE_ABSENT] = "absent",
    [PRESENCE_UP] = "up",
    [PRESENCE_DOWN] = "down",
    NULL,
};

static const RecordField run_fields[] = {
    { "name", TEXT(Record, name) },
    { "description", TEXT(Record, description) },
    { "system", TEXT(Record, system) },
    { "seed", UINT64(Record, seed) },
    { "scenario", TEXT(Record, scenario_yaml) },
    { "plugin", TEXT(Record, policy) },
    { "upstream", TEXT(Record, upstream) },
    { "start_date", REAL(Record, start_date_s, UNIT_SECONDS), .optional = true, .sparse = true },
    { .name = NULL },
};
static const RecordTable run_table = { "run", run_fields, sizeof(Record), 0, ROWS_ONE };

/* Filled from `metrics` by record_tables. No member of Totals is smaller than an enum. */
static RecordField totals_fields[sizeof(Totals) / sizeof(Outcome) + 1];
static const RecordTable totals_table = { "totals", totals_fields, sizeof(Totals), offsetof(Record, totals), ROWS_ONE };

static const RecordField crossing_fields[] = {
    { "label", TEXT(Tally, name) },
    { "bytes", REAL(Tally, amount, UNIT_BYTES) },
    { .name = NULL },
};
static const RecordTable crossing_table = { "crossing_bytes", crossing_fields, LIST(Tally, crossing_bytes) };

static const RecordField limit_fields[] = {
    { "name", TEXT(Tally, name) },
    { "time", REAL(Tally, amount, UNIT_SECONDS) },
    { .name = NULL },
};
static const RecordTable limits_table = { "limits", limit_fields, LIST(Tally, limits) };
static const RecordTable holds_table = { "holds", limit_fields, LIST(Tally, holds) };

static const char *const own_units[] = {
    [OWN_NUMBER] = "number",   [OWN_COUNT] = "count", [OWN_BYTES] = "bytes",
    [OWN_SECONDS] = "seconds", [OWN_RATE] = "rate",   [OWN_SHARE] = "share",
    [OWN_FLAG] = "flag",       [OWN_TEXT] = "text",   NULL,
};
static const RecordField parameter_fields[] = {
    { "name", TEXT(OwnValue, name), .optional = true, .sparse = true },
    { "value", REAL(OwnValue, number, UNIT_NUMBER) },
    { "unit", CHOICE(OwnValue, unit, own_units) },
    { "text", TEXT(OwnValue, text) },
    { .name = NULL },
};
static const RecordTable parameters_table = { "parameters", parameter_fields, LIST(OwnValue, parameters) };
static const RecordField figure_fields[] = {
    { "name", TEXT(OwnValue, name), .optional = true, .sparse = true },
    { "value", REAL(OwnValue, number, UNIT_NUMBER) },
    { "unit", CHOICE(OwnValue, unit, own_units) },
    { .name = NULL },
};
const RecordTable figures_table = { "figures", figure_fields, LIST(OwnValue, figures) };

static const RecordField tier_fields[] = {
    { "name", TEXT(RecordTier, name), .optional = true },
    { "peak_disk", REAL(RecordTier, peak_disk, UNIT_SHARE) },
    { "peak_disk_io", REAL(RecordTier, peak_disk_io, UNIT_SHARE) },
    { .name = NULL },
};
static const RecordTable tiers_table = { "tiers", tier_fields, LIST(RecordTier, tiers) };

static const RecordField node_fields[] = {
    { "name", TEXT(RecordNode, name) },
    { "holds_data", FLAG(RecordNode, holds_data) },
    { "disk_capacity", REAL(RecordNode, disk_capacity_bytes, UNIT_BYTES) },
    { "tier", INDEX(RecordNode, tier, tiers_table), .optional = true },
    { .name = NULL },
};
const RecordTable nodes_table = { "nodes", node_fields, LIST(RecordNode, nodes) };

static const RecordField watermark_fields[] = {
    { "name", TEXT(Watermark, name) },
    { "share", REAL(Watermark, share, UNIT_SHARE) },
    { "free_bytes", REAL(Watermark, free_bytes, UNIT_BYTES) },
    { "first_reached", REAL(Watermark, first_reached_s, UNIT_SECONDS) },
    { "first_node", INDEX(Watermark, first_node, nodes_table) },
    { .name = NULL },
};
static const RecordTable watermarks_table = { "watermarks", watermark_fields, LIST(Watermark, watermarks) };

static const RecordField tier_watermark_fields[] = {
    { "tier", INDEX(TierWatermark, tier, tiers_table), .optional = true, .sparse = true },
    { "watermark", INDEX(TierWatermark, watermark, watermarks_table) },
    { "share", REAL(TierWatermark, share, UNIT_SHARE) },
    { "free_bytes", REAL(TierWatermark, free_bytes, UNIT_BYTES) },
    { "first_reached", REAL(TierWatermark, first_reached_s, UNIT_SECONDS) },
    { "first_node", INDEX(TierWatermark, first_node, nodes_table) },
    { .name = NULL },
};
static const RecordTable tier_watermarks_table = { "tier_watermarks", tier_watermark_fields,
                                                   LIST(TierWatermark, tier_watermarks) };

static const RecordField label_fields[] = {
    { "node", INDEX(NodeLabel, node, nodes_table) },
    { "key", TEXT(NodeLabel, label.key) },
    { "value", TEXT(NodeLabel, label.value) },
    { .name = NULL },
};
const RecordTable labels_table = { "labels", label_fields, sizeof(NodeLabel), 0, ROWS_NESTED };

static const RecordField data_fields[] = {
    { "name", .type = FIELD_TEXT, .offset = 0, .unit = UNIT_WORD },
    { .name = NULL },
};
static const RecordTable data_table = { "data", data_fields, sizeof(char *), offsetof(Record, data_names),
                                        ROWS_POINTERS };

static const RecordField move_fields[] = {
    { "start", REAL(RecordMove, start_s, UNIT_SECONDS) },
    { "end", REAL(RecordMove, end_s, UNIT_SECONDS) },
    { "data", INDEX(RecordMove, data, data_table) },
    { "shard", UINT32(RecordMove, shard) },
    { "from", INDEX(RecordMove, from, nodes_table) },
    { "to", INDEX(RecordMove, to, nodes_table) },
    { "sender", INDEX(RecordMove, sender, nodes_table), .unexported = true },
    { "bytes", REAL(RecordMove, bytes, UNIT_BYTES) },
    { "kind", CHOICE(RecordMove, kind, move_kinds) },
    { "reason", TEXT(RecordMove, reason) },
    { .name = NULL },
};
const RecordTable moves_table = { "moves", move_fields, LIST(RecordMove, moves) };

static const RecordField copy_fields[] = {
    { "data", INDEX(RecordCopy, data, data_table) },
    { "shard", UINT32(RecordCopy, shard) },
    { "node", INDEX(RecordCopy, node, nodes_table) },
    { "leader", FLAG(RecordCopy, leader) },
    { .name = NULL },
};
const RecordTable placement_table = { "placement", copy_fields, LIST(RecordCopy, placement) };

static const RecordField entry_fields[] = {
    { "time", REAL(LogEntry, time_s, UNIT_SECONDS) },
    { "kind", CHOICE(LogEntry, kind, entry_kinds) },
    { "text", TEXT(LogEntry, text) },
    { .name = NULL },
};
const RecordTable events_table = { "events", entry_fields, LIST(LogEntry, log) };

static const RecordField presence_change_fields[] = {
    { "time", REAL(PresenceChange, time_s, UNIT_SECONDS), .optional = true, .sparse = true },
    { "node", INDEX(PresenceChange, node, nodes_table) },
    { "state", CHOICE(PresenceChange, presence, presences) },
    { .name = NULL },
};
static const RecordTable presence_changes_table = { "node_changes", presence_change_fields,
                                                    LIST(PresenceChange, presence_changes) };

static const RecordField sample_fields[] = {
    { "time", REAL(Sample, time_s, UNIT_SECONDS) },
    { "copied_bytes", REAL(Sample, copied_bytes, UNIT_BYTES) },
    { "missing_copies", UINT32(Sample, missing_copies) },
    { "unavailable_shards", UINT32(Sample, unavailable_shards) },
    { "transfers", UINT32(Sample, transfers) },
    { "limit", INDEX(Sample, limit, limits_table) },
    { "node_count", UINT32(Sample, node_count), .unexported = true },
    { "shard_skew", SKEW(skew_of_shards) },
    { "disk_skew", SKEW(skew_of_disks) },
    { "leader_skew", SKEW(skew_of_leaders) },
    { "load_skew", SKEW(skew_of_load) },
    { "slowdown", REAL(Sample, slowdown, UNIT_RATIO), .optional = true },
    { .name = NULL },
};
const RecordTable cluster_series_table = { "cluster_series", sample_fields, LIST(Sample, samples) };

static const RecordField node_sample_fields[] = {
    { "state", CHOICE(NodeSample, presence, presences) },
    { "copies", UINT32(NodeSample, copies) },
    { "leaders", UINT32(NodeSample, leaders) },
    { "disk_used", REAL(NodeSample, disk_used_bytes, UNIT_BYTES) },
    { "read_rate", REAL(NodeSample, read_bytes_s, UNIT_RATE) },
    { "write_rate", REAL(NodeSample, write_bytes_s, UNIT_RATE) },
    { "sent_bytes", REAL(NodeSample, sent_bytes, UNIT_BYTES) },
    { "received_bytes", REAL(NodeSample, received_bytes, UNIT_BYTES) },
    { .name = NULL },
};
const RecordTable node_series_table = { "node_series", node_sample_fields, sizeof(NodeSample), 0, ROWS_NESTED };

static int compare_offsets(const void *left, const void *right)
{
    return ORDER_OF(((const RecordField *)left)->offset, ((const RecordField *)right)->offset);
}

/* A column for each metric that is a member of Totals, in the order of the members. */
static void *fill_totals_fields(G_GNUC_UNUSED void *unused)
{
    static const FieldType types[] = {
        [SOURCE_REAL] = FIELD_REAL, [SOURCE_COUNT] = FIELD_UINT64, [SOURCE_CHOICE] = FIELD_CHOICE
    };
    size_t count = 0;
    for (const Metric *metric = metrics; metric->key; metric++) {
        if (metric->source >= G_N_ELEMENTS(types))
            continue;
        bool optional = metric->offset > offsetof(Totals, degraded_s); /* the last that 0.3.0 saved */
        g_assert(!optional || metric->source == SOURCE_REAL);
        totals_fields[count++] = (RecordField){ metric->key,    types[metric->source],    metric->unit,
                                                metric->offset, .choices = metric->words, .optional = optional };
    }
    qsort(totals_fields, count, sizeof *totals_fields, compare_offsets);
    return NULL;
}

const RecordTable *const *record_tables(void)
{
    static const RecordTable *const tables[] = {
        &run_table,
        &totals_table,
        &crossing_table,
        &limits_table,
        &holds_table,
        &tiers_table,
        &nodes_table,
        &data_table,
        &moves_table,
        &placement_table,
        &events_table,
        &cluster_series_table,
        &watermarks_table,
        &tier_watermarks_table,
        &parameters_table,
        &figures_table,
        &presence_changes_table,
        NULL,
    };
    static GOnce filled = G_ONCE_INIT;
    g_once(&filled, fill_totals_fields, NULL);
    return tables;
}

RecordRows table_rows(const RecordTable *table, const Record *record)
{
    g_assert(table->storage != ROWS_NESTED);
    if (table->storage == ROWS_ONE)
        return (RecordRows){ G_STRUCT_MEMBER_P(record, table->offset), 1 };
    if (table->storage == ROWS_POINTERS) {
        const GPtrArray *list = G_STRUCT_MEMBER(GPtrArray *, record, table->offset);
        return (RecordRows){ (char *)list->pdata, list->len };
    }
    const GArray *list = G_STRUCT_MEMBER(GArray *, record, table->offset);
    return (RecordRows){ list->data, list->len };
}

RecordRows table_make_rows(const RecordTable *table, Record *record, size_t count)
{
    if (table->storage == ROWS_POINTERS)
        g_ptr_array_set_size(G_STRUCT_MEMBER(GPtrArray *, record, table->offset), (gint)count);
    else if (table->storage == ROWS_ARRAY)
        g_array_set_size(G_STRUCT_MEMBER(GArray *, record, table->offset), (guint)count);
    return table_rows(table, record);
}

static MetricValue name_of_row(const RecordTable *table, const Record *record, uint32_t index)
{
    if (index == RECORD_NONE)
        return metric_value_of_word(NULL);
    const char *row = table_rows(table, record).first + index * table->row_size;
    return metric_value_of_word(G_STRUCT_MEMBER(const char *, row, table->fields[0].offset));
}

MetricValue field_value(const RecordField *field, const Record *record, const void *row)
{
    const void *member = (const char *)row + field->offset;
    switch (field->type) {
    case FIELD_REAL:
        return metric_value_of(field->unit, *(const double *)member);
    case FIELD_UINT32:
        return metric_value_of(field->unit, *(const uint32_t *)member);
    case FIELD_UINT64:
        return metric_value_of(field->unit, (double)*(const uint64_t *)member);
    case FIELD_FLAG:
        return metric_value_of(field->unit, *(const bool *)member);
    case FIELD_CHOICE:
        return metric_value_of_word(field->choices[*(const uint32_t *)member]);
    case FIELD_TEXT:
        return metric_value_of_word(*(const char *const *)member);
    case FIELD_INDEX:
        return name_of_row(field->target, record, *(const uint32_t *)member);
    case FIELD_DERIVED:
        break;
    }
    return metric_value_of(field->unit, field->derive(record, row));
}
