#include "tests/results/fixture.h"

#include <criterion/criterion.h>
#include <unistd.h>

#include "sim/util/units.h"

#define APPEND(list, type, ...) g_array_append_vals(list, &(type){ __VA_ARGS__ }, 1)

static void add_node(Record *record, const char *name, const char *zone, double capacity_bytes)
{
    GArray *labels = g_array_new(FALSE, FALSE, sizeof(Label));
    if (zone)
        APPEND(labels, Label, "zone", zone);
    APPEND(record->nodes, RecordNode, name, labels, zone != NULL, capacity_bytes, zone ? 0 : RECORD_NONE);
    if (record->tiers->len == 0)
        APPEND(record->tiers, RecordTier, "data", 0.99, 1);
}

static void add_samples(Record *record)
{
    const NodeSample first[] = {
        { .disk_used_bytes = 30 * GIB, .copies = 3, .leaders = 1, .presence = PRESENCE_UP },
        { .disk_used_bytes = 30 * GIB, .copies = 3, .leaders = 1, .presence = PRESENCE_UP },
        { .disk_used_bytes = 30 * GIB, .copies = 3, .leaders = 1, .presence = PRESENCE_UP },
        { .presence = PRESENCE_UP },
    };
    const NodeSample last[] = {
        { 60 * GIB, 30 * MIB, 10 * MIB, 3 * GIB, 0, 6, 2, PRESENCE_UP },
        { 60 * GIB, 0, 8 * MIB, 0, 2 * GIB, 3, 1, PRESENCE_UP },
        { 99 * GIB, 0, 0, 0, 0, 50, 0, PRESENCE_DOWN },
        { .presence = PRESENCE_UP },
        { .received_bytes = GIB, .presence = PRESENCE_UP },
    };
    APPEND(record->samples, Sample, .limit = RECORD_NONE, .slowdown = 1, .node_count = 4,
           .nodes = g_memdup2(first, sizeof first));
    APPEND(record->samples, Sample, 5400, 3 * GIB, 4, 1, 2, .limit = 1, .slowdown = 2.5, .node_count = 5,
           .nodes = g_memdup2(last, sizeof last));
}

Record *small_record(void)
{
    Record *record = record_new();
    record->name = "small";
    record->description = "Ein Knoten fällt aus.";
    record->system = "opensearch-2";
    record->scenario_yaml = "name: small\n";
    record->seed = 9007199254740993; /* no double holds it */
    record->totals = (Totals){
        .outcome = OUTCOME_STUCK,
        .end_s = 5400,
        .recovery_s = NAN,
        .settle_s = 100.000000001,
        .unavailable_s = 1.5,
        .write_blocked_s = 60,
        .moved_bytes = GIB + 0.25,
        .rebuilt_bytes = 2 * GIB,
        .cancelled_bytes = KIB,
        .peak_disk = 0.99,
        .moves = 1,
        .rebuilds = 2,
        .wasted_moves = 3,
        .leader_transfers = 4,
        .splits = 5,
        .merges = 6,
        .refused = 7,
        .lost_shards = 8,
        .unassigned_copies = 9,
        .peak_disk_io = 1,
        .peak_nic = 0.25,
        .disk_busy_s = 11,
        .nic_busy_s = 12,
        .unserved_bytes = MIB,
        .least_moves = 1,
        .least_recovery_s = NAN,
        .faults = 13,
        .shards_ever_lost = 14,
        .longest_recovery_s = 15,
        .degraded_s = 16,
        .finish_s = NAN,
        .first_loss_s = 17,
        .barred_copies = 1,
        .last_recovery_s = 3,
        .last_rebuild_s = 2,
        .peak_slowdown = 2.5,
        .slow_s = 18,
        .copysets = 19,
    };
    APPEND(record->watermarks, Watermark, "low", 0.85, NAN, 120, 2);
    APPEND(record->watermarks, Watermark, "high", NAN, GIB, NAN, RECORD_NONE);
    APPEND(record->crossing_bytes, Tally, "zone", 3 * GIB);
    APPEND(record->limits, Tally, "disk", 10);
    APPEND(record->limits, Tally, "nic", 90);
    APPEND(record->holds, Tally, "index.unassigned.node_left.delayed_timeout", 60);
    add_node(record, "a", "east", 100 * GIB);
    add_node(record, "b", "west", 200 * GIB);
    add_node(record, "dead", "west", 100 * GIB);
    add_node(record, "master", NULL, 100 * GIB);
    add_node(record, "late", "east", 100 * GIB);
    g_ptr_array_add(record->data_names, "logs");
    g_ptr_array_add(record->data_names, "日志");
    APPEND(record->moves, RecordMove, 0.5, 60.25, GIB, 1, 7, 1, 4, 0, MOVE_RELOCATION, "weight 2.5, \"even\"");
    APPEND(record->moves, RecordMove, 70, 70, 0, 0, 0, RECORD_NONE, 0, RECORD_NONE, MOVE_LEADER, "promoted");
    APPEND(record->placement, RecordCopy, 0, 0, 0, true);
    APPEND(record->placement, RecordCopy, 1, 7, 4, false);
    APPEND(record->log, LogEntry, 10, LOG_EVENT, "dead fails");
    APPEND(record->log, LogEntry, 5400, LOG_FINDING, "logs/0 fits on no node");
    add_samples(record);
    return record;
}

Sample *sample_at(const Record *record, guint index)
{
    return &g_array_index(record->samples, Sample, index);
}

char *exported(const Record *record, ExportTable table, ExportFormat format)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    export_write(record, table, format, stream);
    fclose(stream);
    return text;
}

void enter_scratch(void)
{
    g_autofree char *folder = g_dir_make_tmp("shardsim-test-XXXXXX", NULL);
    g_assert(folder && chdir(folder) == 0);
}

void leave_scratch(void)
{
    g_autofree char *folder = g_get_current_dir();
    g_assert(strstr(folder, "shardsim-test-"));
    g_spawn_sync("/", (char *[]){ "rm", "-rf", folder, NULL }, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                 NULL);
}

void put_file(const char *path, const char *text)
{
    g_autofree char *parent = g_path_get_dirname(path);
    cr_assert_eq(g_mkdir_with_parents(parent, 0777), 0);
    cr_assert(g_file_set_contents(path, text, -1, NULL));
}

bool file_holds(const char *path, const char *text)
{
    g_autofree char *found = NULL;
    g_file_get_contents(path, &found, NULL, NULL);
    return g_strcmp0(found, text) == 0;
}
