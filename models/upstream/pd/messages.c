#include "models/upstream/pd/messages.h"

#include "models/cluster/cluster.h"
#include "models/upstream/setting_texts.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

static json_t *duration(SimTime ns)
{
    return json_sprintf("%" G_GINT64_FORMAT "ns", ns);
}

static const char *flag(bool on)
{
    return on ? "true" : "false";
}

static json_t *word_list(Words words)
{
    json_t *list = json_array();
    for (size_t i = 0; i < words.count; i++)
        json_array_append_new(list, json_string(words.items[i]));
    return list;
}

/* The bridge's version has no dimension of CPU, which is in proportion to queries here. */
static json_t *priorities(const Priorities *given)
{
    static const char *const names[DIMS] = { "byte", "key", "query", "query" };
    bool alike = g_str_equal(names[given->first], names[given->second]);
    return json_pack("[ss]", names[given->first], alike ? "byte" : names[given->second]);
}

/* clang-format off */
static json_t *schedule_config(const PdSettings *s)
{
    return json_pack("{so so so si si si si si si si si si si si sf sf sf ss ss ss ss ss ss ss ss ss ss ss}",
        "max-store-down-time", duration(s->store_down_ns),
        "patrol-region-interval", duration(s->patrol_ns),
        "split-merge-interval", duration(s->merge_delay_ns),
        "leader-schedule-limit", s->leader_limit,
        "region-schedule-limit", s->region_limit,
        "replica-schedule-limit", s->replica_limit,
        "merge-schedule-limit", s->merge_limit,
        "hot-region-schedule-limit", s->hot_limit,
        "scheduler-max-waiting-operator", s->most_waiting,
        "max-snapshot-count", s->most_snapshots,
        "max-pending-peer-count", s->most_pending,
        "max-merge-region-size", s->merge_size_mib,
        "max-merge-region-keys", s->merge_keys,
        "hot-region-cache-hits-threshold", s->hot.hits_threshold,
        "low-space-ratio", s->low_space_ratio,
        "high-space-ratio", s->high_space_ratio,
        "tolerant-size-ratio", s->tolerant_ratio,
        "region-score-formula-version", s->formula == FORMULA_V2 ? "v2" : "v1",
        "leader-schedule-policy", s->leader_policy == LEADERS_BY_SIZE ? "size" : "count",
        "halt-scheduling", flag(s->halted),
        "enable-joint-consensus", flag(s->joint_consensus),
        "enable-remove-down-replica", flag(s->remove_down),
        "enable-replace-offline-replica", flag(s->replace_offline),
        "enable-make-up-replica", flag(s->make_up),
        "enable-remove-extra-replica", flag(s->remove_extra),
        "enable-location-replacement", flag(s->replace_location),
        "enable-one-way-merge", flag(s->one_way_merge),
        "enable-cross-table-merge", flag(s->cross_table_merge));
}

static json_t *hot_config(const HotSettings *hot)
{
    static const char *const forbidden[] = { "none", "read", "write" };
    return json_pack("{ss ss sf sf sf sf sf sf si si so so so so so ss}",
        "rank-formula-version", "v2",
        "forbid-rw-type", forbidden[hot->forbidden],
        "src-tolerance-ratio", hot->source_tolerance,
        "dst-tolerance-ratio", hot->target_tolerance,
        "great-dec-ratio", hot->great_ratio,
        "min-hot-byte-rate", hot->least_rates[DIM_BYTE],
        "min-hot-key-rate", hot->least_rates[DIM_KEY],
        "min-hot-query-rate", hot->least_rates[DIM_QUERY],
        "max-zombie-rounds", hot->zombie_rounds,
        "max-peer-number", hot->most_peers,
        "read-priorities", priorities(hot->read_priorities),
        "write-leader-priorities", priorities(hot->write_leader_priorities),
        "write-peer-priorities", priorities(hot->write_peer_priorities),
        "history-sample-duration", duration(hot->history_ns),
        "history-sample-interval", duration(hot->history_step_ns),
        "enable-for-tiflash", hot->for_tiflash ? "true" : "false");
}
/* clang-format on */

static json_t *replication_config(const PdSettings *settings)
{
    return json_pack("{si so ss* ss}", "max-replicas", settings->max_replicas, "location-labels",
                     setting_texts_join(settings->location_labels), "isolation-level", settings->isolation_level,
                     "enable-placement-rules", flag(settings->placement_rules));
}

static json_t *coprocessor_config(const PdSettings *settings)
{
    return json_pack("{so so sI sI}", "region-max-size", json_sprintf("%.0fB", settings_max_region_bytes(settings)),
                     "region-split-size", json_sprintf("%.0fB", settings->split_bytes), "region-max-keys",
                     (json_int_t)settings_max_keys(settings), "region-split-keys",
                     (json_int_t)settings_split_keys(settings));
}

/* Evict-leader also stands in for evict-stopping-store, which the bridge's version lacks. */
static json_t *scheduler_configs(const Pd *pd)
{
    const PdSettings *settings = pd_current_settings(pd);
    json_auto_t *all_keys = json_pack("[{ss ss}]", "start-key", "", "end-key", "");
    json_auto_t *evicted = json_object();
    bool evicts_stopping = settings_run_scheduler(settings, SCHEDULER_EVICT_STOPPING);
    for (NodeId store = 0; store < pd_simulated_cluster(pd)->nodes->len; store++) {
        PdStoreState state = pd_export_store(pd, store);
        if (!(state.evicted || (state.stopping && evicts_stopping)) || state.tombstone)
            continue;
        g_autofree char *id = g_strdup_printf("%" JSON_INTEGER_FORMAT, pd_message_id(store));
        json_object_set(evicted, id, all_keys);
    }
    json_t *configs = json_pack(
        "{s{ss sO} s{sO si} so s{sI} so}", "balance-region", "name", "balance-region-scheduler", "ranges", all_keys,
        "balance-leader", "ranges", all_keys, "batch", settings->leader_batch, "hot-region", hot_config(&settings->hot),
        "evict-slow-store", "recovery-duration", (json_int_t)(settings->slow_recovery_ns / SIM_SECOND), "evict-leader",
        json_object_size(evicted) > 0 ? json_pack("{sO}", "store-id-ranges", evicted) : json_null());
    json_object_set_new(configs, "label", json_pack("{ss sO}", "name", "label-scheduler", "ranges", all_keys));
    for (SchedulerKind kind = 0; kind < SCHEDULER_KINDS; kind++)
        if (kind != SCHEDULER_EVICT_STOPPING && !settings_run_scheduler(settings, kind))
            json_object_set_new(configs, scheduler_types[kind], json_null());
    return configs;
}

static json_t *label(const char *key, const char *value)
{
    return json_pack("{ss ss}", "key", key, "value", value);
}

static json_t *rejecting_labels(const PdSettings *settings)
{
    json_t *labels = json_array();
    g_autoptr(GArray) rejecting = settings_rejecting_labels(settings);
    for (uint32_t i = 0; i < rejecting->len; i++) {
        StoreLabel one = g_array_index(rejecting, StoreLabel, i);
        json_array_append_new(labels, label(one.key, one.value));
    }
    return labels;
}

static json_t *store_setup(const Pd *pd, NodeId id)
{
    enum { UP, OFFLINE, TOMBSTONE };
    const Node *node = cluster_node(pd_simulated_cluster(pd), id);
    PdStoreState store = pd_export_store(pd, id);
    json_t *labels = json_array();
    for (uint32_t i = 0; i < node->labels->len; i++) {
        const char *key = g_array_index(node->labels, Label, i).key;
        json_array_append_new(labels, label(key, node_label(node, key)));
    }
    if (!node_label(node, "host"))
        json_array_append_new(labels, label("host", node_host(node)));
    int state = store.tombstone ? TOMBSTONE : store.offline ? OFFLINE : UP;
    return json_pack("{sI so si sf sf sf sf}", "ID", pd_message_id(id), "Labels", labels, "State", state, "Limit",
                     store.settings.limit_per_minute, "RemoveLimit", store.settings.remove_limit_per_minute,
                     "LeaderWeight", store.settings.leader_weight, "RegionWeight", store.settings.region_weight);
}

static json_t *rule(const RuleSpec *spec)
{
    static const char *const roles[] = { "voter", "leader", "follower", "learner" };
    static const char *const tests[] = { "in", "notIn", "exists", "notExists" };
    json_t *constraints = json_array();
    for (size_t i = 0; i < spec->constraints.count; i++) {
        const Constraint *one = &spec->constraints.items[i];
        json_array_append_new(constraints, json_pack("{ss ss so}", "key", one->key, "op", tests[one->op], "values",
                                                     word_list(one->values)));
    }
    return json_pack("{ss si so so ss*}", "role", roles[spec->role], "count", spec->count, "label_constraints",
                     constraints, "location_labels", word_list(spec->location_labels), "isolation_level",
                     spec->isolation_level);
}

static json_t *table_setup(const Pd *pd, DataId table)
{
    if (cluster_data(pd_simulated_cluster(pd), table)->deleted)
        return json_object();
    PdTableRules given = pd_export_rules(pd, table);
    json_t *rules = json_array();
    for (uint32_t i = 0; i < given.count; i++)
        json_array_append_new(rules, rule(&given.items[i]));
    return json_pack("{sb sb ss* so}", "Own", given.own, "DeniesMerges", given.denies_merges, "Keyspace",
                     given.keyspace, "Rules", rules);
}

json_t *pd_message_setup(const Pd *pd)
{
    const PdSettings *settings = pd_current_settings(pd);
    json_t *stores = json_array();
    for (NodeId store = 0; store < pd_simulated_cluster(pd)->nodes->len; store++)
        json_array_append_new(stores, store_setup(pd, store));
    json_t *tables = json_array();
    for (DataId table = 0; table < pd_simulated_cluster(pd)->data->len; table++)
        json_array_append_new(tables, table_setup(pd, table));
    return json_pack("{so so so so so so so}", "Schedule", schedule_config(settings), "Replication",
                     replication_config(settings), "Coprocessor", coprocessor_config(settings), "Schedulers",
                     scheduler_configs(pd), "RejectLeader", rejecting_labels(settings), "Stores", stores, "Tables",
                     tables);
}

static json_t *load_of(const Cluster *cluster, ShardId region)
{
    const Shard *shard = cluster_shard(cluster, region);
    return json_pack("{sf sf sf}", "Reads", shard_load(shard).read_bytes_s, "Writes", shard_load(shard).write_bytes_s,
                     "Request", cluster_data(cluster, shard->data)->request_bytes);
}

json_t *pd_message_store(const Pd *pd, NodeId id)
{
    const Cluster *cluster = pd_simulated_cluster(pd);
    PdStoreState store = pd_export_store(pd, id);
    g_autoptr(GArray) regions = pd_export_regions_on(pd, id);
    json_t *loads = json_array();
    for (uint32_t i = 0; i < regions->len; i++) {
        ShardId region = ids_at(regions, i);
        Load load = shard_load(cluster_shard(cluster, region));
        if (load.read_bytes_s + load.write_bytes_s > 0)
            json_array_append_new(loads, json_pack("{sI sb so}", "Region", pd_message_id(region), "Leads",
                                                   i < store.leaders, "Load", load_of(cluster, region)));
    }
    return json_pack("{sI sI sI sI sI sI si sb so}", "ID", pd_message_id(id), "Capacity",
                     (json_int_t)store.space.capacity_bytes, "Available",
                     (json_int_t)fmax(0, store.space.available_bytes), "Used", (json_int_t)store.space.used_bytes,
                     "Seconds", (json_int_t)(pd_current_settings(pd)->store_heartbeat_ns / SIM_SECOND), "SlowScore",
                     (json_int_t)store.slow_score, "Snapshots", store.snapshots, "Busy", store.busy, "Loads", loads);
}

json_t *pd_message_region(const Pd *pd, ShardId region)
{
    json_t *peers = json_array();
    PdRegionState state = pd_export_region(pd, region);
    for (const PdPeerState *peer = state.peers; peer < state.peers + state.peer_count; peer++)
        json_array_append_new(peers, json_pack("{sI sb sb sb}", "Store", pd_message_id(peer->store), "Learner",
                                               peer->learner, "Pending", peer->pending, "Down", peer->down));
    return json_pack("{sI sI sI so so}", "ID", pd_message_id(region), "Leader",
                     pd_message_id(cluster_shard(pd_simulated_cluster(pd), region)->leader), "Bytes",
                     (json_int_t)(state.size_mib * MIB), "Load", load_of(pd_simulated_cluster(pd), region), "Peers",
                     peers);
}
