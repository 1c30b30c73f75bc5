#include "models/elasticsearch/system.h"

#include "models/cluster/policy.h"
#include "models/elasticsearch/advice/advisor.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/lifecycle/managers.h"
#include "models/elasticsearch/lifecycle/placement.h"
#include "models/elasticsearch/master/explain.h"
#include "models/elasticsearch/master/indices.h"
#include "models/elasticsearch/master/membership.h"
#include "models/elasticsearch/master/monitor.h"
#include "models/elasticsearch/master/reroute.h"
#include "models/elasticsearch/master/shard_state.h"
#include "models/elasticsearch/master/stuck.h"
#include "models/elasticsearch/master/transfer_model.h"
#include "models/elasticsearch/requests/requests.h"
#include "models/elasticsearch/routing/commits.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

static void *create(Cluster *cluster)
{
    return allocator_new(cluster, (Extension){ 0 });
}

static void node_relabelled(void *policy, G_GNUC_UNUSED NodeId node)
{
    Allocator *allocator = policy;
    allocator->allocation.attributes_stale = true;
    reroute_soon(allocator);
}

static void load_changing(void *policy, ShardId shard)
{
    const RoutingAllocation *allocation = allocation_of(policy);
    if (shard >= allocation->shard_tables->len)
        return;
    NOTIFY(shard_changing, allocation, shard);
    commits_catch_up(allocation, shard);
}

static void force_merged(void *policy, ShardId shard)
{
    commits_flush(allocation_of(policy), shard);
}

static double limited_share(void *policy, ShardId shard)
{
    return commits_last(allocation_of(policy), shard).share;
}

/* The command goes through on a THROTTLE. */
static void try_move(Allocator *allocator, const AllocationRequest *move)
{
    RoutingAllocation *allocation = &allocator->allocation;
    const ShardRouting *copy = routing_on_node(allocation, move->shard, move->node);
    if (deciders_can_allocate(allocation, copy, move->to, ASK_COMMAND, move->refusal) == NO)
        return;
    g_string_truncate(move->refusal, 0);
    routing_relocate(allocation, routing_id(allocation, copy), move->to, "manual move");
    if (allocation->settings.allocator_type == TYPE_DESIRED)
        g_array_append_vals(allocation->desired->commands, &(MoveCommand){ move->shard, move->node, move->to }, 1);
}

static bool move(void *policy, ShardId shard, NodeId from, NodeId to, GString *refusal)
{
    Allocator *allocator = policy;
    RoutingAllocation *allocation = &allocator->allocation;
    node_attributes_refresh(allocation);
    const ShardRouting *copy = routing_on_node(allocation, shard, from);
    if (!copy || copy->state != STARTED)
        g_string_printf(refusal, "%s has no started copy of the shard", node_name(allocation, from));
    else if (!routing_node_at(allocation, to)->present)
        g_string_printf(refusal, "%s is not a data node of the cluster", node_name(allocation, to));
    else
        allocator_decide(allocator, &(AllocationRequest){ REQUEST_MOVE, try_move, .node = from, .to = to,
                                                          .shard = shard, .refusal = refusal });
    if (refusal->len == 0)
        reroute_soon(allocator);
    return refusal->len == 0;
}

static bool set_cluster(void *policy, SettingList values, GString *refusal)
{
    Allocator *allocator = policy;
    RoutingAllocation *allocation = &allocator->allocation;
    const SettingValue *culprit = NULL;
    const char *conflict = cluster_settings_conflict(&allocation->settings, values, &culprit);
    if (conflict) {
        g_string_assign(refusal, conflict);
        return false;
    }
    settings_apply(values, &allocation->settings);
    cluster_info_follow_settings(allocation, values);
    if (settings_find(values, CREATE_BLOCK_KEY))
        allocator->monitor.blocks_creation = allocation->settings.create_block;
    /* A drain is a name in this list, so a new list calls it off. */
    bool ends_drains = settings_find(values, ALLOCATION "exclude._name") != NULL;
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++) {
        recovery_set_limiters(allocation, node);
        routing_node_mut(allocation, node)->drained &= !ends_drains;
        routing_node_mut(allocation, node)->leaves_when_empty &= !ends_drains;
    }
    for (uint32_t i = 0; i < allocation->index_order->len; i++)
        indices_set_storage(allocation, ids_at(allocation->index_order, i));
    /* The watermarks may have moved: the next refresh counts. */
    allocator->monitor.disk_changes = UINT64_MAX;
    allocation->attributes_stale = true;
    reroute_soon(allocator);
    return true;
}

static void adopt_pace(void *policy, SettingList values)
{
    RoutingAllocation *allocation = allocation_of(policy);
    settings_apply(values, &allocation->settings);
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        recovery_set_limiters(allocation, node);
}

static void list_aware_labels(void *policy, GPtrArray *labels)
{
    Words attributes = allocation_of(policy)->settings.awareness;
    for (size_t i = 0; i < attributes.count; i++)
        g_ptr_array_add(labels, (char *)attributes.items[i]);
}

static bool will_act(void *policy)
{
    return reroute_is_pending(policy) || monitor_will_act(policy) || membership_in_doubt(allocation_of(policy));
}

static const char *const watermark_names[] = { "low", "high", "flood_stage", NULL };

static ShareOrBytes watermark(void *policy, uint32_t index, NodeId node)
{
    const RoutingAllocation *allocation = allocation_of(policy);
    if (routing_node_at(allocation, node)->disk.is_cache)
        return (ShareOrBytes){ true, INFINITY };
    return cluster_info_watermark(allocation, (int)index,
                                  cluster_node(allocation->cluster, node)->spec->disk_capacity_bytes);
}

static double copy_rate(void *policy, NodeId node)
{
    const RoutingAllocation *allocation = allocation_of(policy);
    return bandwidth_capacity(allocation->cluster->bandwidth, routing_node_at(allocation, node)->limiter);
}

#define POLICY(...)                                                                                                    \
    (&(const PolicyType){ .profile = &(const Profile){ .ops = &fast_ops, __VA_ARGS__ },                                \
                          .watermark_names = watermark_names,                                                          \
                          .high_watermark = "high",                                                                    \
                          .watermark = watermark,                                                                      \
                          .copy_rate = copy_rate,                                                                      \
                          .limited_share = limited_share,                                                              \
                          .create = create,                                                                            \
                          .destroy = allocator_free,                                                                   \
                          .node_added = membership_node_added,                                                         \
                          .node_lost = membership_node_lost,                                                           \
                          .node_back = membership_node_back,                                                           \
                          .node_relabelled = node_relabelled,                                                          \
                          .may_create_data = indices_may_create,                                                       \
                          .data_created = indices_created,                                                             \
                          .data_deleting = indices_deleting,                                                           \
                          .load_changing = load_changing,                                                              \
                          .force_merged = force_merged,                                                                \
                          .drain = membership_drain,                                                                   \
                          .move = move,                                                                                \
                          .set_cluster = set_cluster,                                                                  \
                          .adopt_pace = adopt_pace,                                                                    \
                          .may_set_data = indices_may_set,                                                             \
                          .set_data = indices_set,                                                                     \
                          .has_arrived = placement_has_arrived,                                                        \
                          .may_mount = placement_may_mount,                                                            \
                          .gathering_node = placement_gathering_node,                                                  \
                          .stage_done = shard_state_stage_done,                                                        \
                          .transfer_failed = shard_state_failed,                                                       \
                          .look_ahead = monitor_look_ahead,                                                            \
                          .will_act = will_act,                                                                        \
                          .explainer = &allocator_explainer,                                                           \
                          .advisor = &allocator_advisor,                                                               \
                          .is_barred = stuck_is_barred,                                                                \
                          .list_aware_labels = list_aware_labels,                                                      \
                          .is_stuck = stuck_explain })

#define SYSTEM(name, bit, first_major, first_minor, before, ...)                                                       \
    {                                                                                                                  \
        name, bit, &cluster_setting_table, &index_setting_table, elasticsearch_check_scenario, POLICY(__VA_ARGS__),    \
            &elasticsearch_transfer_model, .accepts_deciders = true, .requests = &elasticsearch_requests,              \
                                           .major = (first_major), .since_minor = (first_minor), .older = (before),    \
                                           .lifecycle = LIFECYCLE_MANAGER(bit)                                         \
    }
#define OPENSEARCH_3(minor, older, ...) SYSTEM("opensearch-3", PROFILE_OS3, 3, minor, older, __VA_ARGS__)
#define ELASTICSEARCH_8(minor, older, ...) SYSTEM("elasticsearch-8", PROFILE_E8, 8, minor, older, __VA_ARGS__)
#define ELASTICSEARCH_9(minor, older, ...) SYSTEM("elasticsearch-9", PROFILE_E9, 9, minor, older, __VA_ARGS__)

/* Each version has the traits of the one before. */
#define OPENSEARCH_3_0                                                                                                 \
    .is_opensearch = true, .counts_missing_label = true, .low_mark_on_raw_free = true, .limits_by_pool = true,         \
    .watermarks_on_warm_nodes = true, .flushes_by_timer = true
#define OPENSEARCH_3_7 OPENSEARCH_3_0, .awareness_spares_expanded = true
#define OPENSEARCH_3_8 OPENSEARCH_3_7, .has_default_delay = true
#define OPENSEARCH_3_9 OPENSEARCH_3_8, .promotes_oldest_version = true

#define ELASTICSEARCH_8_0                                                                                              \
    .awareness_spares_expanded = true, .parallel_relocations = true, .caps_headroom = true,                            \
    .always_expects_relocations = true, .expects_rebuilds = true, .replica_size_from_primary = true,                   \
    .info_outlives_role = true, .least_threshold = 1, .weighs_load_and_bytes = true,                                   \
    .throttled_move_is_progress = true, .gateway_keeps_order = true, .counts_failed_relocations = true,                \
    .join_resets_failures = true, .tells_restart_from_removal = true, .always_expands_to_least = true,                 \
    .default_tier_despite_filters = true, .forecasts_at_rollover = true, .tiers_skip_removed = true,                   \
    .caps_translog_by_disk = true
#define ELASTICSEARCH_8_18 ELASTICSEARCH_8_0, .resumed_copy_is_empty = true
#define ELASTICSEARCH_9_0                                                                                              \
    ELASTICSEARCH_8_18, .watermarks_on_single_node = true, .adds_index_term_last = true,                               \
                        .marker_resets_failures = true, .resets_failed_moves_alone = true
#define ELASTICSEARCH_9_2 ELASTICSEARCH_9_0, .one_change_per_round = true
#define ELASTICSEARCH_9_3                                                                                              \
    ELASTICSEARCH_9_2, .rebalances_frozen_apart = true, .charges_finished_moves = true, .commands_end_at_once = true
#define ELASTICSEARCH_9_5 ELASTICSEARCH_9_3, .replacement_ends_when_empty = true

const System opensearch_2_system =
    SYSTEM("opensearch-2", PROFILE_OS2, 2, 19, NULL, .is_opensearch = true, .primary_penalty = INDEX_PENALTY);

static const System opensearch_3_0 = OPENSEARCH_3(0, NULL, OPENSEARCH_3_0);
static const System opensearch_3_7 = OPENSEARCH_3(7, &opensearch_3_0, OPENSEARCH_3_7);
static const System opensearch_3_8 = OPENSEARCH_3(8, &opensearch_3_7, OPENSEARCH_3_8);
const System opensearch_3_system = OPENSEARCH_3(9, &opensearch_3_8, OPENSEARCH_3_9);

const System elasticsearch_7_system =
    SYSTEM("elasticsearch-7", PROFILE_E7, 7, 17, NULL, .has_tier_filters = true, .awareness_spares_expanded = true);

static const System elasticsearch_8_0 = ELASTICSEARCH_8(0, NULL, ELASTICSEARCH_8_0);
const System elasticsearch_8_system = ELASTICSEARCH_8(18, &elasticsearch_8_0, ELASTICSEARCH_8_18);

static const System elasticsearch_9_0 = ELASTICSEARCH_9(0, NULL, ELASTICSEARCH_9_0);
static const System elasticsearch_9_2 = ELASTICSEARCH_9(2, &elasticsearch_9_0, ELASTICSEARCH_9_2);
static const System elasticsearch_9_3 = ELASTICSEARCH_9(3, &elasticsearch_9_2, ELASTICSEARCH_9_3);
const System elasticsearch_9_system = ELASTICSEARCH_9(5, &elasticsearch_9_3, ELASTICSEARCH_9_5);
