#include "models/elasticsearch/allocator/simulation.h"

#include "models/elasticsearch/allocator/model.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/routing/departures.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/routing.h"
#include "sim/util/resort.h"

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
    resort(followers, sizeof(RoutingId), simulation_compare_arrivals, scratch);
    for (uint32_t i = 0; i < followers->len; i++)
        routing_mut(scratch, ids_at(followers, i))->arrival = ++scratch->arrivals;
}

static void replace_sizes(RoutingAllocation *scratch, ShardId shard, ShardSizes sizes)
{
    NOTIFY(sizes_replaced, scratch, shard, -1);
    g_array_index(scratch->info.sizes, ShardSizes, shard) = sizes;
    NOTIFY(sizes_replaced, scratch, shard, 1);
}

static void charge(RoutingAllocation *scratch, ShardId shard, NodeId node, double bytes)
{
    add_free(scratch, node, bytes);
    NOTIFY(disk_charged, scratch, shard, node, bytes);
}

void simulation_note_empty(RoutingAllocation *scratch, const ShardRouting *copy)
{
    if (cluster_info_size(scratch, copy) > 0)
        return;
    ShardSizes sizes = *cluster_info_sizes(scratch, copy->shard);
    *(copy->primary ? &sizes.primary_is_empty : &sizes.replica_is_empty) = true;
    replace_sizes(scratch, copy->shard, sizes);
}

/* `source` is the node that the copy has left, or ID_NONE. */
static void charge_disks(RoutingAllocation *scratch, const ShardRouting *copy, NodeId source)
{
    double bytes = cluster_info_size(scratch, copy);
    ShardSizes sizes = *cluster_info_sizes(scratch, copy->shard);
    if (source != ID_NONE) {
        charge(scratch, copy->shard, source, bytes);
    } else if (!copy->primary && sizes.replica_bytes != bytes) {
        /* Replicas had no size, and weighed nothing, until now. */
        sizes.replica_bytes = bytes;
        replace_sizes(scratch, copy->shard, sizes);
    } else if (!copy->primary && sizes.primary_is_empty) {
        simulation_note_empty(scratch, copy);
    }
    if (copy->state == STARTED ? source != ID_NONE || !copy->primary || copy->mounted : routing_brings_files(copy))
        charge(scratch, copy->shard, copy->node, -bytes);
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
static void charge_finished_moves(RoutingAllocation *scratch, const GArray *shards)
{
    g_autoptr(GArray) unseen = ids_new();
    for (uint32_t i = 0; i < shards->len; i++)
        EACH_ROUTING (scratch, ids_at(shards, i), copy)
            if (copy->state == STARTED && !cluster_info_saw(scratch, copy))
                ids_add(unseen, routing_id(scratch, copy));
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
    resort(scratch->recovered, sizeof(RoutingId), compare_by_node, scratch);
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

void simulation_set_up(RoutingAllocation *scratch)
{
    int *moves = &scratch->settings.concurrent_rebalance;
    *moves = *moves < 0 ? MOST_CONCURRENT_MOVES : MIN(*moves, MOST_CONCURRENT_MOVES);
    scratch->settings.initial_primaries = INT_MAX;
    scratch->simulates = true;
    scratch->arrivals = 1;
    g_array_set_size(scratch->ignored_nodes, 0);
    g_array_set_size(scratch->recovered, 0);
}

double simulation_reserved_for(const RoutingAllocation *scratch, const ShardRouting *copy)
{
    return copy->state != UNASSIGNED && copy->reserved_in == scratch->info.number &&
                   routing_node_at(scratch, copy->node)->disk.reserved_bytes > 0
               ? cluster_info_size(scratch, copy)
               : 0;
}

void simulation_drop_reservations(RoutingAllocation *scratch, NodeId node, double reserved_for_bytes)
{
    DiskUsage *disk = &routing_node_mut(scratch, node)->disk;
    disk->next_free_bytes = disk->free_bytes;
    add_free(scratch, node, reserved_for_bytes - disk->reserved_bytes);
}

void simulation_catch_up(RoutingAllocation *scratch, const GArray *shards)
{
    for (uint32_t i = 0; i < shards->len; i++) {
        EACH_ROUTING (scratch, ids_at(shards, i), copy) {
            routing_for_writing(scratch, copy)->recovered = copy->state == INITIALIZING;
            if (copy->recovered)
                ids_add(scratch->recovered, routing_id(scratch, copy));
        }
    }
    if (scratch->profile->charges_finished_moves)
        charge_finished_moves(scratch, shards);
    simulation_complete(scratch);
}

RoutingAllocation *simulation_new(const RoutingAllocation *allocation)
{
    RoutingAllocation *scratch = scratch_new(allocation);
    simulation_set_up(scratch);
    for (uint32_t i = 0; i < scratch->nodes->len; i++) {
        const GArray *routings = routing_node_at(scratch, ids_at(scratch->nodes, i))->routings;
        double bytes = 0;
        for (uint32_t k = 0; k < routings->len; k++)
            bytes += simulation_reserved_for(scratch, routing_at(scratch, ids_at(routings, k)));
        simulation_drop_reservations(scratch, ids_at(scratch->nodes, i), bytes);
    }
    g_autoptr(GArray) shards = ids_new();
    for (ShardId shard = 0; shard < scratch->shard_tables->len; shard++)
        ids_add(shards, shard);
    simulation_catch_up(scratch, shards);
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
