/* Each error in PD's settings names its line and its cause. */
#include "models/systems.h"
#include "tests/pd/scene.h"

#define HOT "schedulers.balance-hot-region-scheduler."
#define NINE_LABELS "[a, b, c, d, e, f, g, h, i]"
#define RULES(text) "placement-rules: [" text "]"

static const char *const errors[][2] = {
    { "replication.isolation-level: zone", "must be one of replication.location-labels" },
    { "replication.location-labels: " NINE_LABELS, "at most 8 location labels" },
    { "schedule.low-space-ratio: 0.6", "must be above schedule.high-space-ratio" },
    { "schedule.high-space-ratio: 0.9", "must be above schedule.high-space-ratio" },
    { "coprocessor.region-max-size: 100mb", "cannot be less than coprocessor.region-split-size" },
    { HOT "write-peer-priorities: [query, byte]", "only by byte and key" },
    { HOT "write-leader-priorities: [cpu, byte]", "cpu is measured only for reads" },
    { HOT "read-priorities: [byte, byte]", "expected two of" },
    { "schedulers.evict-leader-scheduler.stores: [1]", "names, not store ids" },
    { "schedulers.evict-leader-scheduler.stores: [n-4]", "no node is named \"n-4\"" },
    { "schedule.store-limit: 0", "schedule.store-limit" },
    { "schedule.store-limit: {1: {add-peer: 15, remove-peer: 30}}", "give one number" },
    { RULES("{role: chief, count: 1}"), "voter" },
    { RULES("{role: leader, count: 2}"), "a region has one leader" },
    { RULES("{role: learner, count: 2}"), "need a `voter` or one `leader`" },
    { RULES("{role: leader, count: 1}, {role: leader, count: 1}"), "no second `leader`" },
    { RULES("{role: voter, count: 9}, {role: voter, count: 9}"), "16 peers in all" },
    { RULES("{role: voter, count: 3, location_labels: " NINE_LABELS "}"), "at most 8 location labels" },
    { RULES("{role: voter, count: 3, isolation_level: zone}"), "not one of the rule's location_labels" },
    { RULES("{role: voter, count: 3, label_constraints: [{key: zone, op: in}]}"), "need `values`" },
};

Test(settings, each_error_names_its_line_and_cause)
{
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
        g_autofree char *yaml = g_strdup_printf(
            "system: pd\nnodes: [{name: n, count: 3}]\ndata: [{name: t, shards: 1, shard_size: 1mb}]\nsettings: {%s}\n",
            errors[i][0]);
        g_autoptr(GError) error = NULL;
        g_autoptr(Scenario) scenario =
            scenario_parse(yaml, strlen(yaml), "test.yaml", &(ScenarioOptions){ .systems = systems }, &error);
        cr_assert_null(scenario, "%s is accepted", errors[i][0]);
        cr_expect(strstr(error->message, "test.yaml:4:") && strstr(error->message, errors[i][1]), "%s", error->message);
    }
}

Test(settings, a_live_change_that_conflicts_is_refused)
{
    const Record *record = PLAY("refused=1", .events = "{at: 1m, set: {settings: {schedule.low-space-ratio: 0.5}}}");
    expect_mark(record, LOG_REFUSAL, "must be above");
}

Test(settings, data_that_would_split_into_too_many_regions_is_refused)
{
    static const char *const vast[] = {
        "data: [{name: t, shard_size: 1e19}]",
        "data: [{name: t, count: 1000, shards: 100, shard_size: {lognormal: {median: 1tb, sigma: 1}}}]",
        "events: [{at: 1s, create_data: {name: t, shards: 2, shard_size: [1mb, 1e19]}}]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(vast); i++) {
        g_autofree char *yaml = g_strconcat("system: pd\nnodes: [{name: n, count: 3}]\n", vast[i], NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(Scenario) scenario =
            scenario_parse(yaml, strlen(yaml), "test.yaml", &(ScenarioOptions){ .systems = systems }, &error);
        cr_assert_null(scenario, "%s is accepted", vast[i]);
        cr_expect(g_str_has_prefix(error->message, "test.yaml:3:") && strstr(error->message, "the limit is 20000000"),
                  "%s", error->message);
    }
}
