#include "tests/support/other_kinds.h"

#include <glib.h>

#include "sim/kernel/random.h"

#define ALLOCATION "cluster.routing.allocation."
#define LABELS "labels: {zone: [a, b], _version: <1|1|[1, 2]>}"

/* In every text, <a|b> stands for one of a and b. Lists end with NULL. */
typedef struct {
    const char *system;
    const char *nodes, *data;
    const char *const *settings, *const *actions;
} Part;

static const char *const common_settings[] = {
    "model.repository.rate: <0|20mb|200mb>",        ALLOCATION "awareness.attributes: zone",
    ALLOCATION "node_concurrent_recoveries: <1|4>", ALLOCATION "total_shards_per_node: <4|12>",
    ALLOCATION "allow_rebalance: always",           NULL,
};

static const char *const common_actions[] = {
    "fail: {nodes: {random: <1|2>}<|, for: 20s|, for: 10m|, for: 5m, wipe: true>}",
    "fail: {nodes: <x-1|x-2|y-1|y-2><|, for: 30s|, for: 10m>}",
    "partition: {nodes: {random: 1}, for: <10s|5m>}",
    "drain: {nodes: <n-1|x-1|y-1>}",
    "add_nodes: {like: <n|x|y>, name: more, count: <1|2>}",
    "fill_disk: {nodes: <n-1|n-2>, to: <88%|96%>}",
    "set: {settings: {index.number_of_replicas: <0|1|2>}}",
    "set: {settings: {cluster.routing.allocation.enable: <primaries|all|all>}}",
    "set: {settings: {model.repository.rate: <5mb|0>}}",
    "delete_data: {data: <plain-1|mounted-1>}",
    NULL,
};

static const char *const elastic_settings[] = { "model.repository.max_restore_bytes_per_sec: 30mb",
                                                "xpack.searchable.snapshot.allocate_on_rolling_restart: true", NULL };

static const char *const elastic_actions[] = {
    "set: {settings: {model.shutdown.<x-1|x-2|y-1>.type: <remove|restart>}}",
    "set: {settings: {model.shutdown.x-1.type: remove, model.shutdown.x-2.type: remove}}",
    "create_data: {name: new, count: 2, shards: 3, shard_size: 3gb, settings: {index.store.type: snapshot"
    "<|, index.store.snapshot.partial: true>}}",
    "create_data: {name: aged, count: 1, shards: 2, shard_size: 1gb, lifecycle: {<hot|cold>: {searchable_snapshot: "
    "{}}, "
    "frozen: {min_age: <0|15m>, searchable_snapshot: {}}<|, delete: {min_age: 30m}>}}",
    NULL,
};

static const char *const opensearch_settings[] = { ALLOCATION "balance.prefer_primary: true",
                                                   ALLOCATION "shard_movement_strategy: <primary_first|replica_first>",
                                                   "cluster.filecache.remote_data_ratio: <1|2>",
                                                   "cluster.indices.replication.strategy: segment", NULL };

static const char *const opensearch_actions[] = {
    "create_data: {name: new, count: 2, shards: 3, shard_size: 3gb<|, settings: {index.store.type: remote_snapshot}>}",
    NULL,
};

static const char *const version_3_settings[] = { ALLOCATION "total_remote_capable_shards_per_node: 5",
                                                  "index.remote_store.auto_restore.enabled: true", NULL };

static const char *const version_3_actions[] = {
    "set: {data: searched, settings: {index.number_of_search_replicas: <0|1|3>}}",
    "set: {data: plain, settings: {index.auto_expand_search_replicas: 0-all}}",
    NULL,
};

#define MOUNTED(type)                                                                                                  \
    "  - {name: mounted, count: <1|3>, shards: <1|4>, copies: <1|1|2>, shard_size: <1gb|4gb>, settings: "              \
    "{index.store.type: " type "}}\n"
#define NODES(name, rest) "  - {name: " name ", count: <2|3|4>, disk: {capacity: <80gb|300gb>}, " LABELS ", " rest "}\n"

static const Part parts[] = {
    { "", "",
      "  - {name: plain, count: <2|4>, shards: <1|3>, copies: <1|2>, shard_size: 2gb, workload: {writes: <0|1mb>, "
      "reads: 2mb}}\n",
      common_settings, common_actions },
    { "elasticsearch",
      NODES("n", "roles: [<data|data_hot, data_content>]") NODES("x", "roles: [data_cold], memory: <8gb|64gb>")
          NODES("y", "roles: [data_frozen]"),
      MOUNTED("snapshot") "  - {name: partial, count: 3, shards: 2, shard_size: 900gb, settings: {index.store.type: "
                          "snapshot, index.store.snapshot.partial: true}}\n",
      elastic_settings, elastic_actions },
    { "opensearch", NODES("n", "roles: [data]"), MOUNTED("remote_snapshot"), opensearch_settings, opensearch_actions },
    { "opensearch-2", NODES("x", "roles: [search]") NODES("y", "roles: [data, search]"), "", NULL, NULL },
    { "opensearch-3", NODES("x", "roles: [<warm|warm|data, warm>]") NODES("y", "roles: [search]"),
      "  - {name: searched, count: 2, shards: 3, shard_size: 2gb, workload: {writes: 1mb, reads: 3mb}, settings: "
      "{index.number_of_search_replicas: <1|2>}}\n",
      version_3_settings, version_3_actions },
};

static void append_drawn(GString *text, const char *pattern, Random *random)
{
    for (const char *start = NULL; (start = strchr(pattern, '<')); pattern = strchr(start, '>') + 1) {
        g_autofree char *inside = g_strndup(start + 1, strcspn(start + 1, ">"));
        g_auto(GStrv) choices = g_strsplit(inside, "|", 0);
        g_string_append(g_string_append_len(text, pattern, start - pattern),
                        choices[random_below(random, g_strv_length(choices))]);
    }
    g_string_append(text, pattern);
}

char *other_kinds_scenario(const char *system, uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "other kinds");
    g_autoptr(GString) nodes = g_string_new(NULL);
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(GString) settings = g_string_new(NULL);
    g_autoptr(GString) events = g_string_new(NULL);
    g_autoptr(GPtrArray) actions = g_ptr_array_new();
    for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        if (!g_str_has_prefix(system, part->system))
            continue;
        append_drawn(nodes, part->nodes, random);
        append_drawn(data, part->data, random);
        for (const char *const *setting = part->settings; setting && *setting; setting++)
            if (random_below(random, 4) == 0)
                append_drawn(g_string_append(settings, "\n  "), *setting, random);
        for (const char *const *action = part->actions; action && *action; action++)
            g_ptr_array_add(actions, (char *)*action);
    }
    for (int event = 0; event < 6; event++) {
        g_string_append_printf(events, "  - {at: %us, ", 1 + random_below(random, 1200));
        append_drawn(events, actions->pdata[random_below(random, actions->len)], random);
        g_string_append(events, "}\n");
    }
    return g_strdup_printf(
        "system: %s\nduration: 1h\nnodes:\n%sdata:\n%sevents:\n%ssettings:\n  index.priority: 1%s%s\n", system,
        nodes->str, data->str, events->str,
        g_str_has_prefix(system, "opensearch") ? "\n  index.remote_store.enabled: true" : "", settings->str);
}
