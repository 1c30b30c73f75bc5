#include <criterion/criterion.h>

#include "analysis/metrics/summary.h"
#include "analysis/metrics/verdict.h"
#include "tests/results/fixture.h"

static void assert_member(const json_t *object, const char *key, const char *json)
{
    g_autoptr(json_t) wanted = json_loads(json, JSON_DECODE_ANY, NULL);
    g_autofree char *got = json_dumps(json_object_get(object, key), JSON_ENCODE_ANY);
    cr_assert(json_equal(json_object_get(object, key), wanted), "%s is %s, not %s", key, got ? got : "missing", json);
}

Test(summary, has_every_figure_in_bytes_and_seconds)
{
    static const char *const members[][2] = {
        { "name", "\"small\"" },
        { "system", "\"opensearch-2\"" },
        { "seed", "9007199254740993" },
        { "outcome", "\"stuck\"" },
        { "end_time", "5400.0" },
        { "recovery_time", "null" },
        { "settle_time", "100.0" },
        { "moves", "1" },
        { "moved_bytes", "1073741824" },
        { "rebuilds", "2" },
        { "rebuilt_bytes", "2147483648" },
        { "wasted_moves", "3" },
        { "cancelled_bytes", "1024" },
        { "leader_transfers", "4" },
        { "splits", "5" },
        { "merges", "6" },
        { "refused", "7" },
        { "lost_shards", "8" },
        { "unassigned_copies", "9" },
        { "peak_disk", "0.99" },
        { "unavailable_time", "1.5" },
        { "write_blocked_time", "60.0" },
        { "bottleneck", "\"nic\"" },
        { "peak_disk_io", "1.0" },
        { "peak_nic", "0.25" },
        { "disk_busy_time", "11.0" },
        { "nic_busy_time", "12.0" },
        { "unserved_bytes", "1048576" },
        { "peak_slowdown", "2.5" },
        { "slow_time", "18.0" },
        { "copysets", "19" },
        { "faults", "13" },
        { "data_loss", "1" },
        { "shards_ever_lost", "14" },
        { "longest_recovery", "15.0" },
        { "degraded_time", "16.0" },
        { "watermarks", "{\"low\": 120.0, \"high\": null}" },
        { "least_moves", "1" },
        { "least_recovery_time", "null" },
        { "crossing_bytes", "{\"zone\": 3221225472}" },
        { "limits", "{\"disk\": 10.0, \"nic\": 90.0}" },
        { "holds", "{\"index.unassigned.node_left.delayed_timeout\": 60.0}" },
    };
    g_autoptr(Record) record = small_record();
    g_autofree char *text = summary_text(record);
    g_autoptr(json_t) summary = json_loads(text, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        assert_member(summary, members[i][0], members[i][1]);

    const json_t *nodes = json_object_get(summary, "nodes");
    cr_assert_eq(json_array_size(nodes), 5);
    g_autoptr(json_t) first = json_loads("{\"name\": \"a\", \"alive\": true, \"copies\": 6, \"leaders\": 2,"
                                         "\"disk_used\": 64424509440, \"disk_capacity\": 107374182400,"
                                         "\"read_rate\": 31457280.0, \"write_rate\": 10485760.0}",
                                         0, NULL);
    cr_assert(json_equal(json_array_get(nodes, 0), first));
    assert_member(json_array_get(nodes, 2), "alive", "false");
}

Test(summary, skews_count_live_data_nodes_only_and_disks_by_fraction)
{
    g_autoptr(Record) record = small_record();
    g_autoptr(json_t) summary = summary_new(record);
    assert_member(summary, "shard_skew", "2.0");  /* 6, 3, 0 */
    assert_member(summary, "disk_skew", "2.0");   /* 60%, 30%, 0 */
    assert_member(summary, "leader_skew", "2.0"); /* 2, 1, 0 */
    assert_member(summary, "load_skew", "2.5");   /* 40, 8, 0 */
}

Test(summary, an_idle_cluster_is_even_and_a_dead_one_has_no_skew)
{
    g_autoptr(Record) record = small_record();
    g_array_set_size(record->samples, 1);
    g_array_set_size(record->limits, 0);
    g_autoptr(json_t) idle = summary_new(record);
    assert_member(idle, "load_skew", "1.0");
    assert_member(idle, "bottleneck", "null");

    for (int i = 0; i < 3; i++)
        sample_at(record, 0)->nodes[i].presence = PRESENCE_DOWN;
    g_autoptr(json_t) dead = summary_new(record);
    assert_member(dead, "shard_skew", "null");
}

Test(summary, a_name_from_a_latin1_file_name_still_gives_json)
{
    g_autoptr(Record) record = small_record();
    record->name = "caf\xe9";
    g_autoptr(json_t) summary = summary_new(record);
    assert_member(summary, "name", "\"caf\\ufffd\"");
}

Test(summary, the_largest_seed_keeps_its_digits)
{
    g_autoptr(Record) record = small_record();
    record->seed = UINT64_MAX;
    g_autoptr(json_t) summary = summary_new(record);
    assert_member(summary, "seed", "\"18446744073709551615\"");
}

Test(verdict, names_the_outcome_the_bottleneck_and_the_cause_in_human_units)
{
    g_autoptr(Record) record = small_record();
    g_autofree char *text = verdict_text(record);
    assert_contains(text, "stuck at 1h 30m");
    assert_contains(text, "not completed");
    assert_contains(text, "2, 2 GiB sent");
    assert_contains(text, "nic set the pace of copying for 1m 30s");
    assert_contains(text, "delayed_timeout kept copies waiting for 1m");
    assert_contains(text, "logs/0 fits on no node");
    assert_contains(text, "low (85%) first reached at 2m, on dead");
    assert_contains(text, "13; longest recovery 15s");
    assert_contains(text, "lost shards 14, counting those deleted since");
    cr_assert_null(strstr(text, "dead fails"));
}

Test(verdict, leaves_out_what_did_not_happen_and_cuts_a_long_list_of_findings)
{
    g_autoptr(Record) record = small_record();
    record->totals = (Totals){ .outcome = OUTCOME_SETTLED };
    for (int i = 0; i < 20; i++)
        g_array_append_vals(record->log, &(LogEntry){ 0, LOG_FINDING, "another" }, 1);
    g_autofree char *text = verdict_text(record);
    cr_assert(!strstr(text, "Recovery") && !strstr(text, "lost"), "%s", text);
    assert_contains(text, "and 16 more");
}
