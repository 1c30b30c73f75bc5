/* Sequences and mistakes that an operator would try, and what the run says about them. */
#include "analysis/metrics/verdict.h"
#include "tests/pd/scene.h"

Test(after_recovery, a_second_failure_finds_the_replacement_voting)
{
    PLAY("outcome=settled rebuilds=2", .stores = 5,
         .events = "{at: 1m, fail: {nodes: n-3}}, {after: recovered, fail: {nodes: n-2}}");
}

Test(after_recovery, a_failure_finds_an_added_peer_voting)
{
    PLAY("outcome=settled rebuilds=2", .row = "n-1, n-2, null", .events = "{after: recovered, fail: {nodes: n-2}}");
}

Test(after_recovery, a_rolling_restart_keeps_the_quorum)
{
    PLAY("unavailable_time=0",
         .events = "{at: 1m, rolling_restart: {nodes: [n-3, n-2], down: 1m}}, {at: 90s, fail: {nodes: n-3}}");
}

Test(findings, name_a_location_label_that_no_store_has)
{
    const Record *record = PLAY("outcome=settled", .node = "labels: {zone: [a, b, c]}",
                                .set = "replication.location-labels=[zone, rakc, host]");
    expect_mark(record, LOG_FINDING, "location label \"rakc\"");
    cr_expect_null(find_mark(record, LOG_FINDING, "\"zone\""));
    cr_expect_null(find_mark(record, LOG_FINDING, "\"host\""));
}

#define LEADER_IN_THE_EAST(followers)                                                                                  \
    "system: pd\n"                                                                                                     \
    "nodes: [{name: n, count: 6, labels: {zone: [east, west, north]}}]\n"                                              \
    "events: [{at: 1m, fail: {nodes: n-2}}]\n"                                                                         \
    "data: [{name: t, shards: 12, shard_size: 200mb, settings: {placement-rules: [\n"                                  \
    "  {role: leader, count: 1, label_constraints: [{key: zone, op: in, values: [east]}]},\n"                          \
    "  {role: follower, count: 2, location_labels: [zone, host], isolation_level: host, " followers "}]}}]\n"

Test(findings, name_both_sides_of_a_cycle)
{
    g_autoptr(Record) record = simulate(LEADER_IN_THE_EAST(""));
    expect_claims(record, "outcome=cycling");
    RecordMove its_lead = g_array_index(record->moves, RecordMove, record->moves->len - 1);
    its_lead.kind = MOVE_LEADER;
    g_array_append_val(record->moves, its_lead);
    g_autofree char *verdict = verdict_text(record);
    cr_expect(strstr(verdict, ": balance-region: ") && strstr(verdict, ": rule-checker: "), "%s", verdict);
    g_autoptr(Record) apart =
        simulate(LEADER_IN_THE_EAST("label_constraints: [{key: zone, op: notIn, values: [east]}]"));
    expect_claims(apart, "outcome=settled");
}
