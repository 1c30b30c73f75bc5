#include "models/pd/system.h"

#include "models/cluster/actions.h"
#include "models/cluster/policy.h"
#include "models/pd/advice/advisor.h"
#include "models/pd/config/transfer_model.h"
#include "models/pd/coordinator/diagnosis.h"
#include "models/pd/coordinator/explain.h"
#include "models/pd/coordinator/initial_placement.h"
#include "models/pd/coordinator/owner.h"
#include "models/pd/coordinator/wiring.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/fast/fast_ops.h"
#include "models/pd/operator/influence.h"
#include "models/pd/operator/operator.h"
#include "models/pd/requests/requests.h"
#include "models/pd/statistics/hot_cache.h"
#include "models/pd/tikv/heartbeat.h"
#include "models/pd/tikv/raft.h"
#include "models/pd/tikv/snapshot.h"
#include "sim/util/huge_pages.h"

static void tell_schedulers(PdCluster *pd, News news)
{
    schedulers_notice(owner_of(pd)->schedulers, news, 0, 0);
}

static void reconsider(PdCluster *pd, News news)
{
    rules_assign_all(pd);
    tell_schedulers(pd, news);
    patrol_start_lap(owner_of(pd)->patrol);
    heartbeats_note_change(pd);
}

/* Labels, rules or settings have changed. */
static void reconsider_all(PdCluster *pd)
{
    reconsider(pd, NEWS_RECONFIGURED);
}

static void register_store(PdCluster *pd, NodeId node)
{
    store_add(pd, node);
    hot_cache_add_store(pd->hot_cache);
    schedulers_add_store(owner_of(pd)->schedulers);
    g_array_set_size(owner_of(pd)->score_per_mib, pd->stores->len);
    store_configure(pd, node);
}

static void set_storage(PdCluster *pd, DataId table)
{
    data_set_storage(pd->cluster, table, (Storage){ .merge_amplification = pd->settings.compaction_amplification });
}

static void register_table(PdCluster *pd, DataId id)
{
    TableSettings settings = { 0 };
    settings_apply(pd->cluster->scenario->data_settings, &settings);
    settings_apply(cluster_data(pd->cluster, id)->spec->settings, &settings);
    PdTable table = { .settings = settings };
    g_array_append_val(pd->tables, table);
    set_storage(pd, id);
    rules_assign(pd, id);
}

static void start_ticking(void *policy, G_GNUC_UNUSED uint32_t argument)
{
    reconsider_all(policy);
}

static void *create(Cluster *cluster)
{
    const PdProfile *profile = cluster->policy_type->profile;
    Pd *owner = g_new(Pd, 1);
    PdCluster *pd = &owner->state;
    size_t regions = cluster->shards->len;
    *pd = (PdCluster){ .cluster = cluster,
                       .observers = &pd_observers,
                       .stores = g_array_new(FALSE, FALSE, sizeof(Store)),
                       .tables = g_array_new(FALSE, FALSE, sizeof(PdTable)),
                       .regions = huge_pages_array_new(TRUE, sizeof(Region), regions),
                       .peers = huge_pages_array_new(FALSE, sizeof(Peer), USUAL_COPIES * regions),
                       .free_peers = ids_new(),
                       .rule_sets = g_ptr_array_new_with_free_func(rule_set_free),
                       .last_region = ID_NONE,
                       .snapshots = snapshots_new(),
                       .hot_cache = hot_cache_new(),
                       .operators = operators_new(),
                       .fast_influence = fast_op_influence_new(),
                       .changed_loads = ids_new(),
                       .is_scheduled_outside = profile->authority != NULL };
    owner->authority = profile->authority;
    owner->patrol = patrol_new(pd, profile->patrol, initial_placement_of_region);
    owner->schedulers = schedulers_new(pd, profile->schedulers);
    owner->score_per_mib = g_array_new(FALSE, TRUE, sizeof(double));
    g_array_set_clear_func(pd->stores, store_clear);
    settings_apply(cluster->scenario->cluster_settings, &pd->settings);
    for (NodeId node = 0; node < cluster->nodes->len; node++)
        register_store(pd, node);
    tell_schedulers(pd, NEWS_RECONFIGURED);
    for (DataId table = 0; table < cluster->data->len; table++)
        register_table(pd, table);
    initial_placement_at_start(pd);
    for (NodeId node = 0; node < cluster->nodes->len; node++)
        heartbeat_send(pd, node);
    queue_schedule(cluster->queue, 0, start_ticking, pd, 0);
    return owner;
}

static void destroy(void *policy)
{
    PdCluster *pd = policy;
    GArray *lists[] = {
        pd->stores, pd->tables, pd->regions, pd->peers, pd->free_peers, pd->changed_loads, owner_of(pd)->score_per_mib
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_array_unref(lists[i]);
    g_ptr_array_unref(pd->rule_sets);
    for (ScoreKind kind = 0; kind < SCORE_KINDS; kind++)
        g_free(pd->changed_stores[kind]);
    operators_free(pd->operators);
    fast_op_influence_free(pd->fast_influence);
    snapshots_free(pd->snapshots);
    hot_cache_free(pd->hot_cache);
    patrol_free(owner_of(pd)->patrol);
    schedulers_free(owner_of(pd)->schedulers);
    settings_clear(pd_setting_table, &pd->settings);
    g_free(pd);
}

static void node_added(void *policy, NodeId node)
{
    register_store(policy, node);
    reconsider(policy, NEWS_STORE_JOINED);
    heartbeat_send(policy, node);
}

static SimTime node_stopping(void *policy, NodeId node)
{
    PdCluster *pd = policy;
    if (pd->settings.graceful_stop_ns == 0 || store_at(pd, node)->peers[LEADERS].len == 0 ||
        !node_is_up(pd->cluster, node))
        return 0;
    store_flag(pd, node, STORE_STOPPING, true);
    return pd->settings.graceful_stop_ns;
}

static void node_lost(void *policy, NodeId node)
{
    PdCluster *pd = policy;
    Store *store = store_mut(pd, node);
    if (store->gone_ns == SIM_NEVER) {
        store->gone_ns = pd_now(pd);
        heartbeats_cease(pd, node);
    }
    store->restarts |= cluster_node(pd->cluster, node)->state == NODE_DOWN;
    tell_schedulers(pd, NEWS_NODE_LOST_OR_BACK);
    raft_review_store(pd, node);
}

static void node_back(void *policy, NodeId node)
{
    PdCluster *pd = policy;
    Store *store = store_mut(pd, node);
    store->gone_ns = SIM_NEVER;
    if (store->restarts)
        store->started_ns = pd_now(pd);
    store->restarts = false;
    heartbeats_note_change(pd);
    tell_schedulers(pd, NEWS_NODE_LOST_OR_BACK);
    store_flag(pd, node, STORE_STOPPING, false);
    raft_review_store(pd, node);
    heartbeat_send(pd, node);
}

static void node_relabelled(void *policy, NodeId node)
{
    store_configure(policy, node);
    reconsider_all(policy);
}

static void node_changed(void *policy, G_GNUC_UNUSED NodeId node)
{
    heartbeats_note_change(policy);
}

static void data_created(void *policy, DataId table)
{
    register_table(policy, table);
    initial_placement_of_table(policy, table);
    patrol_start_lap(owner_of(policy)->patrol);
    heartbeats_note_change(policy);
}

static void data_deleting(void *policy, DataId table)
{
    PdCluster *pd = policy;
    const GArray *shards = cluster_data(pd->cluster, table)->shards;
    for (uint32_t number = 0; number < shards->len; number++) {
        ShardId region = ids_at(shards, number);
        if (region == ID_NONE)
            continue;
        operator_cancel(pd, region);
        snapshots_cancel(pd, region, ID_NONE);
        region_erase(pd, region);
    }
    tell_schedulers(pd, NEWS_TABLE_DELETED);
}

static void loads_changing(void *policy, const ShardId *shards, uint32_t count)
{
    if (region_loads_changed(policy, shards, count))
        heartbeats_note_change(policy);
}

static void load_changing(void *policy, ShardId shard)
{
    loads_changing(policy, &shard, 1);
}

/* Dead stores count as up here, and neither labels nor space are looked at. */
static bool drain(void *policy, NodeId node, bool remove, GString *refusal)
{
    PdCluster *pd = policy;
    int remaining = 0;
    int may_lead = 0;
    for (NodeId other = 0; other < pd->stores->len; other++) {
        unsigned flags = store_at(pd, other)->flags;
        remaining += other != node && !(flags & (STORE_ABSENT | STORE_OFFLINE));
        may_lead += other != node && !(flags & (STORE_ABSENT | STORE_OFFLINE | STORE_EVICTED));
    }
    if (store_at(pd, node)->flags & STORE_ABSENT)
        g_string_printf(refusal, "%s is not a store", store_name(pd, node));
    else if (remaining < pd->settings.max_replicas)
        g_string_printf(refusal, "without %s there would be %d stores, and replication.max-replicas is %d",
                        store_name(pd, node), remaining, pd->settings.max_replicas);
    else if (may_lead == 0)
        g_string_printf(refusal, "every store but %s is under evict-leader", store_name(pd, node));
    if (refusal->len > 0)
        return false;
    store_mut(pd, node)->leaves_when_empty = remove;
    store_flag(pd, node, STORE_OFFLINE, true);
    store_configure(pd, node);
    return true;
}

static bool move(void *policy, ShardId region, NodeId from, NodeId to, GString *refusal)
{
    PdCluster *pd = policy;
    OperatorBuilder builder;
    builder_start(&builder, region, KIND_ADMIN, PRIORITY_URGENT);
    if (!region_peer_on(pd, region, from))
        g_string_printf(refusal, "the region has no peer on %s", store_name(pd, from));
    else if (region_peer_on(pd, region, to))
        g_string_printf(refusal, "the region already has a peer on %s", store_name(pd, to));
    else if (store_at(pd, to)->flags & (STORE_ABSENT | STORE_OFFLINE | STORE_UNHEALTHY))
        g_string_printf(refusal, "%s is not a store that is up", store_name(pd, to));
    else if (!builder_move(pd, &builder, from, to, ID_NONE))
        g_string_assign(refusal, "the region has no leader, or no peer that could take the lead");
    else if (!operator_submit(pd, &builder, "manual move"))
        g_string_assign(refusal, "the region already has an urgent operator");
    return refusal->len == 0;
}

static bool set_cluster(void *policy, SettingList values, GString *refusal)
{
    PdCluster *pd = policy;
    const char *key = NULL;
    const char *conflict = pd_settings_conflict(&pd->settings, values, &key);
    if (conflict) {
        g_string_assign(refusal, conflict);
        return false;
    }
    tell_schedulers(pd, NEWS_SETTINGS_CHANGING);
    const PdSettings old = pd->settings;
    settings_apply(values, &pd->settings);
    for (NodeId store = 0; store < pd->stores->len; store++)
        store_configure(pd, store);
    schedulers_follow_settings(owner_of(pd)->schedulers, &old);
    if (settings_run_scheduler(&old, SCHEDULER_EVICT_SLOW) !=
        settings_run_scheduler(&pd->settings, SCHEDULER_EVICT_SLOW))
        heartbeats_watch_slow_stores(pd);
    bool concerns_regions = false;
    for (size_t i = 0; i < values.count; i++)
        concerns_regions |=
            !g_str_has_prefix(values.items[i].key, "schedule") && !g_str_has_prefix(values.items[i].key, "replication");
    for (DataId table = 0; concerns_regions && table < pd->tables->len; table++)
        set_storage(pd, table);
    pd->awaits_a_store = true;
    reconsider_all(pd);
    return true;
}

static bool may_set_node(SettingList values)
{
    static const char *const keys[] = { LEADER_WEIGHT_KEY, REGION_WEIGHT_KEY, STORE_LIMIT_KEY, REMOVE_LIMIT_KEY, NULL };
    for (size_t i = 0; i < values.count; i++)
        if (!g_strv_contains(keys, values.items[i].row->key))
            return false;
    return values.count > 0;
}

static void node_reconfigured(void *policy, NodeId node)
{
    tell_schedulers(policy, NEWS_SETTINGS_CHANGING);
    store_configure(policy, node);
    reconsider_all(policy);
}

static void adopt_pace(void *policy, SettingList values)
{
    PdCluster *pd = policy;
    settings_apply(values, &pd->settings);
    for (NodeId store = 0; store < pd->stores->len; store++)
        store_configure(pd, store);
}

static void set_data(void *policy, DataId table, SettingList values)
{
    settings_apply(values, &table_mut(policy, table)->settings);
    reconsider_all(policy);
}

static void look_ahead(void *policy, SimTime next_ns)
{
    schedulers_look_ahead(owner_of(policy)->schedulers, next_ns);
}

static bool will_act(void *policy)
{
    const PdCluster *pd = policy;
    return operators_any(pd) || pd->raft_timers > 0 || heartbeats_unsettled(pd) ||
           patrol_will_act(owner_of(policy)->patrol) || schedulers_will_act(owner_of(policy)->schedulers);
}

static bool is_finishing_repair(void *policy)
{
    return operators_mend_quorum(policy);
}

static ShareOrBytes watermark(void *policy, uint32_t index, NodeId node)
{
    const PdCluster *pd = policy;
    return index == 0 ? (ShareOrBytes){ true, pd->settings.low_space_ratio }
                      : (ShareOrBytes){ false, cluster_node(pd->cluster, node)->reserve_bytes };
}

static const PolicyType policy_type = {
    .profile = &(const PdProfile){ .schedulers = &fast_scheduler_ops, .patrol = &fast_patrol_ops },
    .orders_keys = true,
    .reads_at_leader = true,
    .watermark_names = (const char *const[]){ "low_space", "reserve", NULL },
    .high_watermark = "low_space",
    .watermark = watermark,
    .copy_rate = snapshots_copy_rate,
    .create = create,
    .destroy = destroy,
    .node_added = node_added,
    .node_stopping = node_stopping,
    .node_lost = node_lost,
    .node_back = node_back,
    .node_relabelled = node_relabelled,
    .node_changed = node_changed,
    .data_created = data_created,
    .data_deleting = data_deleting,
    .load_changing = load_changing,
    .loads_changing = loads_changing,
    .drain = drain,
    .move = move,
    .set_cluster = set_cluster,
    .may_set_node = may_set_node,
    .node_reconfigured = node_reconfigured,
    .adopt_pace = adopt_pace,
    .set_data = set_data,
    .stage_done = snapshots_stage_done,
    .transfer_failed = snapshots_failed,
    .look_ahead = look_ahead,
    .will_act = will_act,
    .is_finishing_repair = is_finishing_repair,
    .has_lost_quorum = diagnosis_has_lost_quorum,
    .is_barred = diagnosis_is_barred,
    .list_aware_labels = diagnosis_list_location_labels,
    .is_stuck = diagnosis_is_stuck,
    .conclude = diagnosis_conclude,
    .explainer = &pd_explainer,
    .advisor = &pd_advisor,
};

const System pd_system = { "pd",
                           PROFILE_PD,
                           &pd_setting_table,
                           &table_setting_table,
                           pd_check_scenario,
                           &policy_type,
                           .transfer_model = &pd_transfer_model,
                           .requests = &pd_requests,
                           .plans_to_the_end = true };
