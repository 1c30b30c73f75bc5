#include "models/elasticsearch/allocator/simulation.h"

#include "models/elasticsearch/allocator/model.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/routing/departures.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/routing.h"

enum { MOST_CONCURRENT_MOVES = 2 };

static GArray *copy_list(const GArray *list)
{
    guint item_size = g_array_get_element_size((GArray *)list);
    return g_array_append_vals(g_array_sized_new(FALSE, TRUE, item_size, list->len + 8), list->data, list->len);
}

static void each_list(RoutingAllocation *scratch, GArray *(*replace)(const GArray *))
{
    GArray **lists[] = { &scratch->routing_nodes, &scratch->shard_tables, &scratch->routings,
                         &scratch->free_routings, &scratch->unassigned,   &scratch->recovered,
                         &scratch->ignored_nodes, &scratch->arrived,      &scratch->info.sizes };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = replace(*lists[i]);
}

RoutingAllocation *scratch_new(const RoutingAllocation *allocation)
{
    RoutingAllocation *scratch = g_memdup2(allocation, sizeof *allocation);
    scratch->is_scratch = true;
    scratch->original = allocation;
    each_list(scratch, copy_list);
    for (NodeId node = 0; node < scratch->routing_nodes->len; node++) {
        RoutingNode *routing_node = routing_node_mut(scratch, node);
        routing_node->routings = copy_list(routing_node->routings);
        routing_node->busy = copy_list(routing_node->busy);
    }
    for (RoutingId id = 0; id < scratch->routings->len; id++)
        routing_mut(scratch, id)->transfer = ID_NONE;
    scratch->model = model_new(scratch);
    scratch->caches = allocation->caches ? allocation->ops->new_caches(allocation->caches) : NULL;
    return scratch;
}

static GArray *drop_list(const GArray *list)
{
    g_array_unref((GArray *)list);
    return NULL;
}

void scratch_free(RoutingAllocation *scratch)
{
    for (NodeId node = 0; node < scratch->routing_nodes->len; node++) {
        g_array_unref(routing_node_at(scratch, node)->routings);
        g_array_unref(routing_node_at(scratch, node)->busy);
    }
    if (scratch->caches)
        scratch->ops->free_caches(scratch->caches);
    each_list(scratch, drop_list);
    model_free(scratch->model);
    g_free(scratch);
}

static void add_free(RoutingAllocation *scratch, NodeId node, double bytes)
{
    DiskUsage *disk = &routing_node_mut(scratch, node)->disk;
    disk->next_free_bytes = CLAMP(disk->next_free_bytes + bytes, 0, disk->total_bytes);
}

int simulation_compare_in_table(const void *left, const void *right, void *scratch)
{
    const ShardRouting *a = routing_at(scratch, *(const RoutingId *)left);
    const ShardRouting *b = routing_at(scratch, *(const RoutingId *)right);
    int order = ORDER_OF(index_at(scratch, a->index)->hash, index_at(scratch, b->index)->hash);
    order = order ? order : ORDER_OF(a->shard, b->shard);
    return order ? order : ORDER_OF(*(const RoutingId *)left, *(const RoutingId *)right);
}

static int compare_by_node(const void *left, const void *right, void *scratch)
{
    const ShardRouting *a = routing_at(scratch, *(const RoutingId *)left);
    const ShardRouting *b = routing_at(scratch, *(const RoutingId *)right);
    int order = ORDER_OF(routing_node_at(scratch, a->node)->hash, routing_node_at(scratch, b->node)->hash);
    order = order ? order : ORDER_OF(a->arrival, b->arrival);
    return order ? order : simulation_compare_in_table(left, right, scratch);
}

/* A copy that the computation left alone is listed by its node, and one under way by the node that it leaves. */
static uint64_t listed_hash(const RoutingAllocation *real, RoutingId id)
{
    const ShardRouting *copy = routing_at(real, id);
    NodeId node = routing_is_relocation_target(copy) ? routing_at(real, copy->partner)->node : copy->node;
    return routing_node_at(real, node)->hash;
}

int simulation_compare_arrivals(const void *left, const void *right, void *context)
{
    const RoutingAllocation *scratch = context;
    RoutingId a = *(const RoutingId *)left;
    RoutingId b = *(const RoutingId *)right;
    int order = ORDER_OF(routing_at(scratch, a)->arrival, routing_at(scratch, b)->arrival);
    return order ? order : ORDER_OF(listed_hash(scratch->original, a), listed_hash(scratch->original, b));
}

/* Once a primary has moved, those of its replicas that are still on their way set out again, and so arrive last. */
static void restart_followers(RoutingAllocation *scratch, ShardId shard, uint32_t next)
{
    GArray *recovered = scratch->recovered;
    g_autoptr(GArray) followers = ids_new();
    for (uint32_t i = next; i < recovered->len; i++) {
        const ShardRouting *copy = routing_at(scratch, ids_at(recovered, i));
        if (copy->shard == shard && copy->partner != ID_NONE)
            ids_add(followers, ids_at(recovered, i));
    }
    g_array_sort_with_data(followers, simulation_compare_arrivals, scratch);
    for (uint32_t i = 0; i < followers->len; i++)
        routing_mut(scratch, ids_at(followers, i))->arrival = ++scratch->arrivals;
}

void simulation_note_empty(RoutingAllocation *scratch, const ShardRouting *copy)
{
    if (cluster_info_size(scratch, copy) > 0)
        return;
    ShardSizes *sizes = &g_array_index(scratch->info.sizes, ShardSizes, copy->shard);
    *(copy->primary ? &sizes->primary_is_empty : &sizes->replica_is_empty) = true;
    model_drop_sizes(scratch);
}

/* `source` is the node that the copy has left, or ID_NONE. */
static void charge_disks(RoutingAllocation *scratch, const ShardRouting *copy, NodeId source)
{
    double bytes = cluster_info_size(scratch, copy);
    ShardSizes *sizes = &g_array_index(scratch->info.sizes, ShardSizes, copy->shard);
    if (source != ID_NONE) {
        add_free(scratch, source, bytes);
    } else if (!copy->primary && sizes->replica_bytes != bytes) {
        /* Replicas had no size, and weighed nothing, until now. */
        sizes->replica_bytes = bytes;
        model_drop_sizes(scratch);
    } else if (!copy->primary && sizes->primary_is_empty) {
        simulation_note_empty(scratch, copy);
    }
    if (copy->state == STARTED ? source != ID_NONE || !copy->primary || copy->mounted : routing_brings_files(copy))
        add_free(scratch, copy->node, -bytes);
}

/* A node that has lost a copy of the shard since the refresh, and is not yet `taken`; or ID_NONE. */
static NodeId take_source(const RoutingAllocation *scratch, ShardId shard, bool *taken)
{
    const Departure *first = NULL;
    const Departure *all = (const Departure *)(void *)scratch->info.departures->data;
    for (const Departure *gone = NULL; (gone = departures_next(scratch, shard, gone));) {
        const RoutingNode *node = routing_node_at(scratch, gone->node);
        if (!taken[gone - all] && node->present && !routing_on_node(scratch, shard, gone->node) &&
            (!first || node->hash < routing_node_at(scratch, first->node)->hash))
            first = gone;
    }
    if (first)
        taken[first - all] = true;
    return first ? first->node : ID_NONE;
}

/* maybeSimulateAlreadyStartedShards */
static void charge_finished_moves(RoutingAllocation *scratch)
{
    g_autoptr(GArray) unseen = ids_new();
    for (RoutingId id = 0; id < scratch->routings->len; id++)
        if (routing_at(scratch, id)->state == STARTED && !cluster_info_saw(scratch, routing_at(scratch, id)))
            ids_add(unseen, id);
    g_array_sort_with_data(unseen, compare_by_node, scratch);
    g_autofree bool *taken = g_new0(bool, scratch->info.departures->len + 1);
    for (uint32_t i = 0; i < unseen->len; i++) {
        const ShardRouting *copy = routing_at(scratch, ids_at(unseen, i));
        charge_disks(scratch, copy, take_source(scratch, copy->shard, taken));
    }
}

bool simulation_complete(RoutingAllocation *scratch)
{
    if (scratch->recovered->len == 0)
        return false;
    g_array_sort_with_data(scratch->recovered, compare_by_node, scratch);
    for (uint32_t i = 0; i < scratch->recovered->len; i++) {
        ShardRouting *copy = routing_mut(scratch, ids_at(scratch->recovered, i));
        charge_disks(scratch, copy, copy->partner == ID_NONE ? ID_NONE : routing_at(scratch, copy->partner)->node);
        if (copy->primary && copy->partner != ID_NONE)
            restart_followers(scratch, copy->shard, i + 1);
        /* The cluster info knows a copy that is back where it began. */
        const ShardRouting *before = routing_on_node(scratch->original, copy->shard, copy->node);
        copy->info_number = before ? before->info_number : copy->info_number;
    }
    routing_start_recovered(scratch, scratch->recovered->len);
    return true;
}

/* A recovery is charged in full when it ends, so what it had written by the last refresh is given back first. */
static void drop_reservations(RoutingAllocation *scratch, NodeId node)
{
    RoutingNode *routing_node = routing_node_mut(scratch, node);
    double bytes = -routing_node->disk.reserved_bytes;
    for (uint32_t i = 0; routing_node->disk.reserved_bytes > 0 && i < routing_node->routings->len; i++) {
        const ShardRouting *copy = routing_at(scratch, ids_at(routing_node->routings, i));
        bytes += copy->reserved_in == scratch->info.number ? cluster_info_size(scratch, copy) : 0;
    }
    routing_node->disk.next_free_bytes = routing_node->disk.free_bytes;
    add_free(scratch, node, bytes);
}

RoutingAllocation *simulation_new(const RoutingAllocation *allocation)
{
    RoutingAllocation *scratch = scratch_new(allocation);
    int *moves = &scratch->settings.concurrent_rebalance;
    *moves = *moves < 0 ? MOST_CONCURRENT_MOVES : MIN(*moves, MOST_CONCURRENT_MOVES);
    scratch->settings.initial_primaries = INT_MAX;
    scratch->simulates = true;
    scratch->arrivals = 1;
    g_array_set_size(scratch->ignored_nodes, 0);
    g_array_set_size(scratch->recovered, 0);
    for (RoutingId id = 0; id < scratch->routings->len; id++) {
        ShardRouting *copy = routing_mut(scratch, id);
        copy->recovered = copy->state == INITIALIZING;
        if (copy->recovered)
            ids_add(scratch->recovered, id);
    }
    for (uint32_t i = 0; i < scratch->nodes->len; i++)
        drop_reservations(scratch, ids_at(scratch->nodes, i));
    if (scratch->profile->charges_finished_moves)
        charge_finished_moves(scratch);
    return scratch;
}

bool simulation_run_round(RoutingAllocation *scratch)
{
    for (uint32_t i = 0; i < scratch->nodes->len; i++) {
        DiskUsage *disk = &routing_node_mut(scratch, ids_at(scratch->nodes, i))->disk;
        disk->free_bytes = disk->next_free_bytes;
        disk->reserved_bytes = 0;
    }
    cluster_info_refresh_mean(scratch);
    scratch->ops->build_model(scratch);
    scratch->ops->balance(scratch);
    return simulation_complete(scratch);
}
