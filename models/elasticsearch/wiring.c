/* Puts an Allocator together, with the plain rule's table and observer. */
#include "models/cluster/policy.h"
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/reconcile.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/lifecycle/placement.h"
#include "models/elasticsearch/master/admission.h"
#include "models/elasticsearch/master/indices.h"
#include "models/elasticsearch/master/membership.h"
#include "models/elasticsearch/master/monitor.h"
#include "models/elasticsearch/master/reroute.h"
#include "models/elasticsearch/master/warm_up.h"
#include "models/elasticsearch/routing/commits.h"
#include "models/elasticsearch/routing/observers.h"

static SimTime every_refresh(const Allocator *allocator, G_GNUC_UNUSED SimTime next_event_ns)
{
    return monitor_next_tick_ns(allocator);
}

static bool none_is_known(G_GNUC_UNUSED const RoutingAllocation *allocation, G_GNUC_UNUSED RoutingId replica)
{
    return false;
}

const AllocatorOps rule_ops = {
    .cache_observer = &(const RoutingObserver){ 0 },
    .refresh_cluster_info = cluster_info_refresh,
    .next_refresh_ns = every_refresh,
    .is_known_to_wait = none_is_known,
    .has_arrived = placement_is_complete,
    .index_counts = model_count_index,
    .build_model = model_build,
    .balance = balancer_allocate,
    .compute_desired_balance = desired_balance_compute,
    .move_strays = reconcile_move_strays,
};

static void resized(RoutingAllocation *allocation)
{
    g_array_set_size(allocation->info.sizes, allocation->shard_tables->len);
    g_ptr_array_set_size(allocation->admitted.by_index, (int)allocation->indices->len);
    if (allocation->model->node_room != allocation->node_room) {
        model_free(allocation->model);
        allocation->model = model_new(allocation);
    }
}

static const RoutingObserver observer = {
    .resized = resized,
    .shard_changing = cluster_info_note_sizes,
    .copy_counted = model_count,
    .removals_changed = desired_reset,
};

static void clear_node(void *item)
{
    g_array_unref(((RoutingNode *)item)->routings);
    g_array_unref(((RoutingNode *)item)->busy);
}

static void allocation_init(RoutingAllocation *allocation, Cluster *cluster, Extension extension)
{
    const Profile *profile = cluster->policy_type->profile;
    *allocation =
        (RoutingAllocation){ .cluster = cluster,
                             .profile = profile,
                             .ops = profile->ops,
                             .extension = extension,
                             .rule_observer = &observer,
                             .cache_observer = profile->ops->cache_observer,
                             .random = random_new(cluster->seed, "allocator"),
                             .info.sizes = g_array_new(FALSE, TRUE, sizeof(ShardSizes)),
                             .info.departures = g_array_new(FALSE, FALSE, sizeof(Departure)),
                             .repository = LINK_NONE,
                             .desired = desired_new(),
                             .commits = commits_new(),
                             .caches = profile->ops->new_caches ? profile->ops->new_caches(NULL) : NULL,
                             .routing_nodes = g_array_new(FALSE, FALSE, sizeof(RoutingNode)),
                             .indices = g_array_new(FALSE, TRUE, sizeof(IndexMetadata)),
                             .shard_tables = g_array_new(FALSE, FALSE, sizeof(ShardRoutingTable)),
                             .routings = g_array_new(FALSE, TRUE, sizeof(ShardRouting)),
                             .free_routings = ids_new(),
                             .nodes = ids_new(),
                             .index_order = ids_new(),
                             .unassigned = ids_new(),
                             .recovered = ids_new(),
                             .ignored_nodes = g_array_new(FALSE, FALSE, sizeof(IgnoredNode)),
                             .awareness = g_array_new(FALSE, FALSE, sizeof(Awareness)),
                             .admitted.by_index = g_ptr_array_new(),
                             .admitted.by_description = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                             .arrived = ids_new() };
    allocation->model = model_new(allocation);
    g_array_set_clear_func(allocation->routing_nodes, clear_node);
    g_array_set_clear_func(allocation->indices, index_clear);
    settings_apply(cluster->scenario->cluster_settings, &allocation->settings);
    cluster_info_follow_settings(allocation, cluster->scenario->cluster_settings);
}

Allocator *allocator_new(Cluster *cluster, Extension extension)
{
    Allocator *allocator = g_new(Allocator, 1);
    *allocator = (Allocator){ .monitor.last_action_ns = SIM_NEVER, .run_task = reroute_task };
    allocation_init(&allocator->allocation, cluster, extension);
    for (NodeId node = 0; node < cluster->nodes->len; node++)
        membership_node_added(allocator, node);
    warm_up(allocator);
    admission_review_start(admission_by(allocator));
    for (DataId index = 0; index < cluster->data->len; index++)
        indices_start_blocked(allocator, index);
    allocator->monitor.blocks_creation |= allocator->allocation.settings.create_block;
    return allocator;
}

void allocator_free(void *policy)
{
    RoutingAllocation *allocation = allocation_of(policy);
    node_attributes_clear(allocation);
    GArray *lists[] = { allocation->info.sizes,    allocation->info.departures, allocation->routing_nodes,
                        allocation->indices,       allocation->shard_tables,    allocation->routings,
                        allocation->free_routings, allocation->nodes,           allocation->index_order,
                        allocation->unassigned,    allocation->recovered,       allocation->ignored_nodes,
                        allocation->awareness,     allocation->arrived };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_array_unref(lists[i]);
    g_ptr_array_unref(allocation->admitted.by_index);
    g_hash_table_unref(allocation->admitted.by_description);
    g_free(allocation->admitted.by_cluster);
    settings_clear(cluster_setting_table, &allocation->settings);
    if (allocation->caches)
        allocation->ops->free_caches(allocation->caches);
    model_free(allocation->model);
    desired_free(allocation->desired);
    commits_free(allocation->commits);
    random_free(allocation->random);
    g_free(policy);
}
