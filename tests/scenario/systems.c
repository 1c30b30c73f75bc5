#include "tests/scenario/systems.h"

enum { SEARCH_2 = 1, SEARCH_3 = 2, STORE = 4 };

#define CLUSTER(row_kind, member) .kind = SETTING_##row_kind, .offset = offsetof(ClusterValues, member)
#define DATA(row_kind, member) .kind = SETTING_##row_kind, .offset = offsetof(DataValues, member)

static const char *const enable_choices[] = { "all", "primaries", "none", NULL };

static const Setting search_rows[] = {
    { .key = "cluster.same_host", CLUSTER(BOOL, same_host), .fallback = "false" },
    { .key = "cluster.concurrent", CLUSTER(COUNT, concurrent), .fallback = "2", .least = -1, .most = 100 },
    { .key = "cluster.enable", CLUSTER(CHOICE, enable), .fallback = "all", .choices = enable_choices },
    { .key = "cluster.limit", CLUSTER(COUNT, limit), .fallback = "20", .profiles = SEARCH_2 },
    { .key = "cluster.limit", CLUSTER(COUNT, limit), .fallback = "30", .profiles = SEARCH_3 },
    { .key = "cluster.workers", CLUSTER(COUNT, workers), .fallback = "1", .profiles = SEARCH_3 },
    { .key = "cluster.unset_count", CLUSTER(COUNT, unset_count) },
    { .key = "cluster.unset_number", CLUSTER(NUMBER, unset_number) },
    { .key = "cluster.balance.threshold", CLUSTER(NUMBER, threshold), .fallback = "1.0", .above_least = true },
    { .key = "cluster.buffer", CLUSTER(BYTES, buffer_bytes), .fallback = "1mb", .least = -1, .fixed = true },
    { .key = "cluster.interval", CLUSTER(TIME, interval_ns), .fallback = "30s", .least = -1, .most = 3600 },
    { .key = "cluster.owner", CLUSTER(TEXT, owner) },
    { .key = "cluster.attributes", CLUSTER(WORDS, attributes) },
    { .key = "cluster.high", CLUSTER(SHARE_OR_BYTES, high), .fallback = "90%" },
    { .key = "cluster.exclude.*", CLUSTER(WORDS, exclude) },
    { .key = "cluster.exclude._tier", CLUSTER(WORDS, exclude_tier) },
    { .key = "cluster.force.*.values", CLUSTER(WORDS, forced) },
    { .key = "recovery.rate", CLUSTER(RATE, recovery_bytes_s), .fallback = "40mb", .reach = SETTING_ALSO_PER_NODE },
    { .key = "weight", CLUSTER(NUMBER, weight), .fallback = "1", .reach = SETTING_ONLY_PER_NODE },
    { .key = "logger.*", .kind = SETTING_UNMODELLED },
    { .key = "cluster.metadata", .kind = SETTING_UNMODELLED },
};

/* Keeps the tree as it is. */
static bool parse_rules(const Tree *value, Arena *arena G_GNUC_UNUSED, const void **parsed, GError **error)
{
    *parsed = value;
    return value->kind != TREE_TEXT || source_location_fail(value->location, error, "rules are a list or a map");
}

static const Setting index_rows[] = {
    { .key = "index.replicas", DATA(COUNT, replicas), .fallback = "1" },
    { .key = "index.routing_shards", DATA(COUNT, routing_shards), .fixed = true },
    { .key = "index.delay", DATA(TIME, delay_ns), .fallback = "1m" },
    { .key = "index.require.*", DATA(WORDS, require) },
    { .key = "rules", DATA(CUSTOM, rules), .parse = parse_rules },
    { .key = "index.codec", .kind = SETTING_UNMODELLED },
};

static const Setting store_rows[] = { { .key = "schedule.store-limit", CLUSTER(COUNT, limit), .fallback = "15" } };

static bool check_store(const Scenario *scenario, GError **error)
{
    const SettingValue *limit = settings_find(scenario->cluster_settings, "schedule.store-limit");
    return limit->count != 13 || source_location_fail(limit->location, error, "13 is unlucky");
}

static const SettingTable search_table = { search_rows, G_N_ELEMENTS(search_rows), NULL };
static const SettingTable index_table = { index_rows, G_N_ELEMENTS(index_rows), NULL };
static const SettingTable store_table = { store_rows, G_N_ELEMENTS(store_rows), NULL };

const System *const test_systems[] = {
    &(const System){ "search-2", SEARCH_2, &search_table, &index_table, .check = NULL },
    &(const System){ "search-3", SEARCH_3, &search_table, &index_table, .check = NULL },
    &(const System){ "store", STORE, &store_table, .check = check_store },
    NULL,
};
