/* Requests that the master refuses. What OpenSearch does was seen on a running 3.5. */
#include "tests/elasticsearch/claims.h"
#include "tests/support/claims.h"

/* Room for 20 copies, of which 16 are taken. */
#define NEARLY_FULL                                                                                                    \
    "nodes: [{name: n, count: 2}]\n"                                                                                   \
    "data: [{name: a, count: 2, shards: 4}]\n"                                                                         \
    "settings: {" SHARD_LIMIT_KEY ": 10}\n"
#define ZONES                                                                                                          \
    "nodes: [{name: n, count: 3, labels: {zone: [a, b, c]}}]\n"                                                        \
    "settings: {" ALLOCATION "awareness: {attributes: zone, force.zone.values: [a, b, c], balance: true}}\n"

static double copies_wanted(const Record *record)
{
    double copies = (double)record->totals.unassigned_copies;
    for (uint32_t node = 0; node < record->nodes->len; node++)
        copies += final_node(record, g_array_index(record->nodes, RecordNode, node).name)->copies;
    return copies;
}

Test(admission, each_request_is_judged_against_the_nodes_that_are_there)
{
    static const struct {
        const char *events;
        uint32_t refused, copies;
    } rows[] = {
        { "{at: 1m, create_data: {name: b, shards: 2}}", 0, 20 },
        { "{at: 1m, create_data: {name: b, shards: 5, copies: 1}}", 1, 16 },
        { "{at: 1m, create_data: {name: b, count: 3}}", 1, 20 },
        { "{at: 1m, create_data: {name: b, shards: 3, settings: {auto_expand_replicas: 0-0}}}", 1, 16 },
        { "{at: 1m, fail: {nodes: n-1}}, {at: 2m, create_data: {name: b}}", 1, 16 },
        { "{at: 1m, add_nodes: {name: m}}, {at: 2m, create_data: {name: b, shards: 7}}", 0, 30 },
        { "{at: 1m, add_nodes: {name: m, roles: [master]}}, {at: 2m, create_data: {name: b, shards: 7}}", 1, 16 },
        { "{at: 1m, delete_data: {data: a-1}}, {at: 2m, create_data: {name: b, shards: 6}}", 0, 20 },
        { "{at: 1m, set: {settings: {" SHARD_LIMIT_KEY ": 11}}}, {at: 2m, create_data: {name: b, shards: 3}}", 0, 22 },
        { "{at: 1m, set: {data: a-1, settings: {number_of_replicas: 2}}}", 0, 20 },
        { "{at: 1m, set: {settings: {number_of_replicas: 2}}}", 1, 16 },
        { "{at: 1m, fail: {nodes: n-1}}, {at: 2m, set: {data: a-1, settings: {number_of_replicas: 0}}}", 0, 12 },
    };
    const char *const each[] = { "system=opensearch-2", OS3, E7, "system=elasticsearch-8", "system=elasticsearch-9" };
    for (size_t i = 0; i < G_N_ELEMENTS(rows) * G_N_ELEMENTS(each); i++) {
        size_t row = i / G_N_ELEMENTS(each);
        g_autofree char *yaml = g_strdup_printf(NEARLY_FULL "events: [%s]", rows[row].events);
        const Record *record = RUN(yaml, each[i % G_N_ELEMENTS(each)]);
        cr_expect(record->totals.refused == rows[row].refused && copies_wanted(record) == rows[row].copies,
                  "%s: %g refused, %g copies", rows[row].events, (double)record->totals.refused, copies_wanted(record));
    }
}

Test(admission, after_a_refused_rollover_the_old_index_takes_the_writes)
{
    static const char *const ways[] = {
        "data: [{name: a, workload: {writes: 1mb/s}, lifecycle: {rollover: {max_age: 1h}}}]",
        "events: [{at: 0s, every: 1h, create_data: {name: a, workload: {writes: 1mb/s}}}]",
        "events: [{at: 0s, every: 1h, create_data: {name: a, count: 2, workload: {writes: 0.5mb/s}}}]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *yaml = g_strconcat("duration: 10h\nnodes: [{name: n, count: 2}]\nsettings: {" SHARD_LIMIT_KEY
                                            ": 3, model.segments.overhead: 0}\n",
                                            ways[i], NULL);
        const Record *record = RUN(yaml);
        assert_says(refusal(record), "past the 6 that cluster.max_shards_per_node (3) allows on 2 data nodes");
        assert_count(copies_wanted(record), 6);
        assert_near(final_node(record, "n-1")->disk_used_bytes, 36000 * GB / 1024, GB / 100);
    }
}

Test(admission, a_refused_phase_holds_back_the_later_ones_until_there_is_room)
{
#define AGEING                                                                                                         \
    "nodes: [{name: n, count: 2}]\nsettings: {" SHARD_LIMIT_KEY ": 2}\n"                                               \
    "data: [{name: a, shards: 2, lifecycle: {warm: {min_age: 1h, settings: {number_of_replicas: 2}}, "                 \
    "delete: {min_age: 2h}}}]\n"
    const Record *record = RUN(AGEING);
    assert_says(refusal(record), "the warm phase of a is refused");
    assert_count(copies_wanted(record), 4);
    record = RUN(AGEING "events: [{at: 305m, add_nodes: {name: m}}]");
    expect_marks_at(record, "enters the", "18600 18600");
    expect_claims(record, "refused=1");
}

Test(admission, data_at_time_0_is_refused_unless_it_has_a_placement)
{
    assert_says(refusal(RUN(NEARLY_FULL, "data.a.count=3")), "at time 0, though this run has it: it has 24 shard");
    expect_run_with(NEARLY_FULL, "data.a.shards=5", "refused=0");
    expect_run("nodes: [{name: n}]\nsettings: {" SHARD_LIMIT_KEY ": 1}\n"
               "data: [{name: a, copies: 1, placement: [[n], [n]]}]",
               "refused=0 outcome=settled");
    expect_run_with(NEARLY_FULL, "data.a.settings.auto_expand_replicas=0-all", "refused=0");
}

Test(admission, the_frozen_tier_is_counted_apart)
{
#define TIERS                                                                                                          \
    "system: elasticsearch-8\nnodes: [{name: n, roles: [data_hot]}, {name: f, roles: [data_frozen]}]\n"                \
    "settings: {" SHARD_LIMIT_KEY ": 2, " SHARD_LIMIT_KEY ".frozen: 5}\n"                                              \
    "data: [{name: old, shards: 5, copies: 1, settings: {" TIER_PREFERENCE_KEY ": data_frozen}}]\n"                    \
    "events: [{at: 1m, every: 1m, times: 3, create_data: {name: b, copies: 1}}]"
    expect_run(TIERS, "refused=1 n.copies=2 f.copies=5");
    assert_says(refusal(RUN(TIERS, "data.old.shards=6")), "cluster.max_shards_per_node.frozen (5)");
}

Test(admission, opensearch_has_further_rules)
{
    assert_says(refusal(RUN(NEARLY_FULL, TOTAL_SHARD_LIMIT_KEY "=15")), "total_shards_limit (15)");
#define DOTTED(name) NEARLY_FULL "events: [{at: 1m, create_data: {name: " name ", shards: 3}}]"
    expect_run(DOTTED(".b"), "refused=1");
    expect_run_with(DOTTED(".b"), "cluster.ignore_dot_indexes=true", "refused=0");
    expect_run_with(DOTTED(".ds-b"), "cluster.ignore_dot_indexes=true", "refused=1");

    assert_says(refusal(RUN(ZONES "data: [{name: a}]")), "a multiple of 3 copies, not 2");
    expect_run_with(ZONES "data: [{name: a}]", DEFAULT_REPLICAS_KEY "=2",
                    "refused=0 n-1.copies=1 n-2.copies=1 n-3.copies=1");
    expect_run(ZONES "events: [{at: 1m, create_data: {name: a, settings: {auto_expand_replicas: 0-2}}}]", "refused=0");
    expect_run(ZONES "data: [{name: a, copies: 3}]\nevents: [{at: 1m, set: {settings: {number_of_replicas: 1}}}]",
               "refused=1");
}

Test(admission, a_block_that_the_user_sets_lasts_until_the_monitor_lifts_it)
{
#define BLOCKED                                                                                                        \
    "nodes: [{name: n, count: 2}]\nevents: [{at: 61s, set: {settings: {" CREATE_BLOCK_KEY ": true}}},"                 \
    "{at: 62s, every: 1m, times: 2, create_data: {name: b}}]"
    expect_run(BLOCKED, "refused=1");
    expect_run_with(BLOCKED, CREATE_BLOCK_KEY ".auto_release=false", "refused=2");

#define FLOODED                                                                                                        \
    "duration: 1h\nnodes: [{name: n, count: 2, disk: {capacity: 1000gb, used: 920gb}}]\n"                              \
    "data: [{name: a, placement: [[n-1, n-2]], workload: {writes: 1kb/s}, settings: {" FLOOD_BLOCK_KEY ": true}}]"
    expect_run(FLOODED, "write_blocked_time=1h");
    expect_run_with(FLOODED, "nodes.n.disk.used=800gb", "write_blocked_time=0");
}

Test(admission, a_read_only_index_does_not_grow)
{
    expect_run("duration: 3h\nnodes: [{name: n}]\nsettings: {model.segments.overhead: 0}\n"
               "data: [{name: a, copies: 1, workload: {writes: 1mb/s}, settings: {blocks.write: true}}]\n"
               "events: [{at: 2h, set: {settings: {blocks.write: false}}}]",
               "n.disk_used=3600mb write_blocked_time=0");
}
