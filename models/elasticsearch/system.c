#include "models/elasticsearch/system.h"

#include "models/cluster/policy.h"
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/external_allocator.h"
#include "models/elasticsearch/hooks.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/master/admission.h"
#include "models/elasticsearch/master/explain.h"
#include "models/elasticsearch/master/indices.h"
#include "models/elasticsearch/master/membership.h"
#include "models/elasticsearch/master/monitor.h"
#include "models/elasticsearch/master/reroute.h"
#include "models/elasticsearch/master/shard_state.h"
#include "models/elasticsearch/master/stuck.h"
#include "models/elasticsearch/master/warm_up.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

static const RoutingObserver observers[] = {
    { .shard_changing = cluster_info_note_sizes },
    { .copy_counted = weights_count, .attributes_refreshed = weights_reset },
    { .removals_changed = desired_reset },
};

static void clear_node(void *item)
{
    g_array_unref(((RoutingNode *)item)->routings);
    g_array_unref(((RoutingNode *)item)->busy);
}

Allocator *allocator_new(Cluster *cluster, const Hooks *hooks)
{
    Allocator *allocator = g_new(Allocator, 1);
    *allocator = (Allocator){ .cluster = cluster,
                              .profile = cluster->policy_type->profile,
                              .hooks = hooks,
                              .observers = observers,
                              .observer_count = G_N_ELEMENTS(observers),
                              .random = random_new(cluster->seed, "allocator"),
                              .balancer = weights_new(),
                              .counts = counts_new(),
                              .desired = desired_new(),
                              .routing_nodes = g_array_new(FALSE, FALSE, sizeof(RoutingNode)),
                              .indices = g_array_new(FALSE, TRUE, sizeof(IndexMetadata)),
                              .shard_tables = g_array_new(FALSE, FALSE, sizeof(ShardRoutingTable)),
                              .routings = g_array_new(FALSE, TRUE, sizeof(ShardRouting)),
                              .free_routings = ids_new(),
                              .nodes = ids_new(),
                              .dirty_nodes = ids_new(),
                              .index_order = ids_new(),
                              .unassigned = ids_new(),
                              .dirty_shards = ids_new(),
                              .recovered = ids_new(),
                              .ignored_nodes = g_array_new(FALSE, FALSE, sizeof(IgnoredNode)),
                              .awareness = g_array_new(FALSE, FALSE, sizeof(Awareness)),
                              .monitor.last_action_ns = SIM_NEVER };
    g_array_set_clear_func(allocator->routing_nodes, clear_node);
    g_array_set_clear_func(allocator->indices, index_clear);
    settings_apply(cluster->scenario->cluster_settings, &allocator->settings);
    cluster_info_follow_settings(allocator, cluster->scenario->cluster_settings);
    for (NodeId node = 0; node < cluster->nodes->len; node++)
        membership_node_added(allocator, node);
    warm_up(allocator);
    admission_review_start(admission_by(allocator));
    for (DataId index = 0; index < cluster->data->len; index++)
        indices_start_blocked(allocator, index);
    allocator->monitor.blocks_creation |= allocator->settings.create_block;
    return allocator;
}

static void *create(Cluster *cluster)
{
    return allocator_new(cluster, NULL);
}

static void destroy(void *policy)
{
    Allocator *allocator = policy;
    node_attributes_clear(allocator);
    GArray *lists[] = { allocator->routing_nodes, allocator->indices,   allocator->shard_tables,  allocator->routings,
                        allocator->free_routings, allocator->nodes,     allocator->index_order,   allocator->unassigned,
                        allocator->dirty_shards,  allocator->recovered, allocator->ignored_nodes, allocator->awareness,
                        allocator->dirty_nodes };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_array_unref(lists[i]);
    settings_clear(cluster_setting_table, &allocator->settings);
    weights_free(allocator->balancer);
    counts_free(allocator->counts);
    desired_free(allocator->desired);
    random_free(allocator->random);
    g_free(allocator);
}

static void node_relabelled(void *policy, G_GNUC_UNUSED NodeId node)
{
    Allocator *allocator = policy;
    allocator->attributes_stale = true;
    reroute_soon(allocator);
}

static void load_changing(void *policy, ShardId shard)
{
    cluster_info_note_sizes(policy, shard);
}

/* The command goes through on a THROTTLE. */
static void try_move(Allocator *allocator, const AllocationRequest *move)
{
    const ShardRouting *copy = routing_on_node(allocator, move->shard, move->node);
    if (deciders_can_allocate(allocator, copy, move->to, ASK_COMMAND, move->refusal) == NO)
        return;
    g_string_truncate(move->refusal, 0);
    routing_relocate(allocator, routing_id(allocator, copy), move->to, "manual move");
    if (allocator->settings.allocator_type == TYPE_DESIRED)
        g_array_append_vals(allocator->desired->commands, &(MoveCommand){ move->shard, move->node, move->to }, 1);
}

static bool move(void *policy, ShardId shard, NodeId from, NodeId to, GString *refusal)
{
    Allocator *allocator = policy;
    node_attributes_refresh(allocator);
    const ShardRouting *copy = routing_on_node(allocator, shard, from);
    if (!copy || copy->state != STARTED)
        g_string_printf(refusal, "%s has no started copy of the shard", node_name(allocator, from));
    else if (!routing_node_at(allocator, to)->present)
        g_string_printf(refusal, "%s is not a data node of the cluster", node_name(allocator, to));
    else
        external_allocator_decide(allocator, &(AllocationRequest){ REQUEST_MOVE, try_move, .node = from, .to = to,
                                                                   .shard = shard, .refusal = refusal });
    if (refusal->len == 0)
        reroute_soon(allocator);
    return refusal->len == 0;
}

static bool set_cluster(void *policy, SettingList values, GString *refusal)
{
    Allocator *allocator = policy;
    const SettingValue *culprit = NULL;
    const char *conflict = cluster_settings_conflict(&allocator->settings, values, &culprit);
    if (conflict) {
        g_string_assign(refusal, conflict);
        return false;
    }
    settings_apply(values, &allocator->settings);
    cluster_info_follow_settings(allocator, values);
    if (settings_find(values, CREATE_BLOCK_KEY))
        allocator->monitor.blocks_creation = allocator->settings.create_block;
    /* A drain is a name in this list, so a new list calls it off. */
    bool ends_drains = settings_find(values, ALLOCATION "exclude._name") != NULL;
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++) {
        recovery_set_limiters(allocator, node);
        routing_node_at(allocator, node)->drained &= !ends_drains;
        routing_node_at(allocator, node)->leaves_when_empty &= !ends_drains;
    }
    for (uint32_t i = 0; i < allocator->index_order->len; i++)
        indices_set_storage(allocator, ids_at(allocator->index_order, i));
    /* The watermarks may have moved: the next refresh counts. */
    allocator->monitor.disk_changes = UINT64_MAX;
    allocator->attributes_stale = true;
    reroute_soon(allocator);
    return true;
}

static bool will_act(void *policy)
{
    return reroute_is_pending(policy) || monitor_will_act(policy) || membership_in_doubt(policy);
}

static const char *const watermark_names[] = { "low", "high", "flood_stage", NULL };

static ShareOrBytes watermark(void *policy, uint32_t index, NodeId node)
{
    const Allocator *allocator = policy;
    return cluster_info_watermark(allocator, (int)index,
                                  cluster_node(allocator->cluster, node)->spec->disk_capacity_bytes);
}

static double copy_rate(void *policy, NodeId node)
{
    const Allocator *allocator = policy;
    return bandwidth_capacity(allocator->cluster->bandwidth, routing_node_at(allocator, node)->limiter);
}

static void balance(Allocator *allocator)
{
    if (allocator->settings.allocator_type == TYPE_DESIRED) {
        desired_run(allocator);
        return;
    }
    weights_add_sizes(allocator);
    balancer_run(allocator);
    weights_drop_sizes(allocator->balancer);
}

#define POLICY(...)                                                                                                    \
    (&(const PolicyType){ .profile = &(const Profile){ .balance = balance, __VA_ARGS__ },                              \
                          .watermark_names = watermark_names,                                                          \
                          .watermark = watermark,                                                                      \
                          .copy_rate = copy_rate,                                                                      \
                          .create = create,                                                                            \
                          .destroy = destroy,                                                                          \
                          .node_added = membership_node_added,                                                         \
                          .node_lost = membership_node_lost,                                                           \
                          .node_back = membership_node_back,                                                           \
                          .node_relabelled = node_relabelled,                                                          \
                          .may_create_data = indices_may_create,                                                       \
                          .data_created = indices_created,                                                             \
                          .data_deleting = indices_deleting,                                                           \
                          .load_changing = load_changing,                                                              \
                          .drain = membership_drain,                                                                   \
                          .move = move,                                                                                \
                          .set_cluster = set_cluster,                                                                  \
                          .may_set_data = indices_may_set,                                                             \
                          .set_data = indices_set,                                                                     \
                          .stage_done = shard_state_stage_done,                                                        \
                          .transfer_failed = shard_state_failed,                                                       \
                          .look_ahead = monitor_look_ahead,                                                            \
                          .will_act = will_act,                                                                        \
                          .explainer = &allocator_explainer,                                                           \
                          .is_stuck = stuck_explain })

#define SYSTEM(name, bit, ...)                                                                                         \
    {                                                                                                                  \
        name, bit, &cluster_setting_table, &index_setting_table, elasticsearch_check_scenario, POLICY(__VA_ARGS__)     \
    }

const System opensearch_2_system =
    SYSTEM("opensearch-2", PROFILE_OS2, .is_opensearch = true, .primary_penalty = INDEX_PENALTY);
const System opensearch_3_system = SYSTEM("opensearch-3", PROFILE_OS3, .is_opensearch = true,
                                          .counts_missing_label = true, .low_mark_on_raw_free = true);
const System elasticsearch_7_system = SYSTEM("elasticsearch-7", PROFILE_E7, .has_tier_filters = true);
const System elasticsearch_8_system =
    SYSTEM("elasticsearch-8", PROFILE_E8, .parallel_relocations = true, .caps_headroom = true,
           .always_expects_relocations = true, .expects_rebuilds = true, .replica_size_from_primary = true,
           .info_outlives_role = true, .least_threshold = 1, .weighs_load_and_bytes = true,
           .throttled_move_is_progress = true, .gateway_keeps_order = true, .counts_failed_relocations = true,
           .join_resets_failures = true, .tells_restart_from_removal = true, .always_expands_to_least = true,
           .default_tier_despite_filters = true, .forecasts_at_rollover = true);
