#include "models/elasticsearch/fast/desired/mirror.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/allocator/model.h"
#include "models/elasticsearch/allocator/simulation.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/info/forecast.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/shard_routing.h"

enum { SPARE_ROUTINGS = 64 };

typedef struct {
    ShardSizes sizes;
    SimTime unweighed_until_ns; /* while it is smaller than its index's forecast, the model goes by that */
} Copied;

Mirror mirror_new(void)
{
    return (Mirror){ .stale = dirty_set_new(),
                     .changed_indices = dirty_set_new(),
                     .unweighed_indices = dirty_set_new(),
                     .growing = dirty_set_new(),
                     .grown = ids_new(),
                     .copied = g_array_new(FALSE, TRUE, sizeof(Copied)) };
}

void mirror_drop(Mirror *mirror)
{
    g_clear_pointer(&mirror->scratch, scratch_free);
}

void mirror_free(Mirror *mirror)
{
    mirror_drop(mirror);
    dirty_set_free(mirror->stale);
    dirty_set_free(mirror->changed_indices);
    dirty_set_free(mirror->unweighed_indices);
    dirty_set_free(mirror->growing);
    g_array_unref(mirror->grown);
    g_array_unref(mirror->copied);
}

static bool can_follow(const Mirror *mirror, const RoutingAllocation *allocation)
{
    const RoutingAllocation *scratch = mirror->scratch;
    if (!scratch || mirror->begun != allocation->cluster->begun || scratch->placing != allocation->placing ||
        allocation->routings->len > scratch->first_own_routing ||
        allocation->routing_nodes->len != scratch->routing_nodes->len)
        return false;
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        if (routing_node_at(allocation, node)->disk.known != routing_node_at(scratch, node)->disk.known)
            return false;
    return true;
}

/* A copy has the same slot on both sides, as slots break ties. Those that only the computation makes come after. */
static void start_anew(Mirror *mirror, const RoutingAllocation *allocation)
{
    mirror_drop(mirror);
    RoutingAllocation *scratch = mirror->scratch = scratch_new(allocation);
    scratch->simulates = true;
    scratch->first_own_routing = allocation->routings->len + allocation->routings->len / 4 + SPARE_ROUTINGS;
    g_array_set_size(scratch->free_routings, 0);
    g_array_set_size(scratch->routings, scratch->first_own_routing);
    for (RoutingId id = allocation->routings->len; id < scratch->first_own_routing; id++)
        routing_mut(scratch, id)->state = FREE_ROUTING;
    mirror->begun = allocation->cluster->begun;
    for (ShardId shard = 0; shard < allocation->shard_tables->len; shard++)
        dirty_set_add(&mirror->stale, shard);
}

static void find_grown(Mirror *mirror, const RoutingAllocation *allocation)
{
    SimTime now_ns = cluster_now(allocation->cluster);
    for (uint32_t i = mirror->growing.ids->len; i-- > 0;) {
        ShardId shard = ids_at(mirror->growing.ids, i);
        Copied *copied = &g_array_index(mirror->copied, Copied, shard);
        ShardSizes *had = &g_array_index(mirror->scratch->info.sizes, ShardSizes, shard);
        /* It is listed again when it is copied, if it still grows. */
        if (dirty_set_has(&mirror->stale, shard) || shard_table_at(allocation, shard)->first == ID_NONE) {
            dirty_set_remove_at(&mirror->growing, i);
        } else if (now_ns < copied->unweighed_until_ns) {
            /* The scratch copy works them out, should it need them. */
            had->info_number = allocation->info.number - 1;
            copied->sizes.primary_bytes = NAN;
        } else {
            ShardSizes sizes = cluster_info_peek_sizes(allocation, shard);
            if (sizes.primary_bytes != copied->sizes.primary_bytes ||
                sizes.replica_bytes != copied->sizes.replica_bytes) {
                copied->sizes = sizes;
                ids_add(mirror->grown, shard);
            }
            had->info_number = allocation->info.number;
        }
    }
}

void mirror_watch_size(Mirror *mirror, ShardId shard)
{
    g_array_index(mirror->copied, Copied, shard).unweighed_until_ns = 0;
}

void mirror_find_stale(Mirror *mirror, const RoutingAllocation *allocation)
{
    if (!can_follow(mirror, allocation))
        start_anew(mirror, allocation);
    else if (mirror->sized_ns != cluster_now(allocation->cluster) ||
             mirror->scratch->info.taken_ns != allocation->info.taken_ns)
        find_grown(mirror, allocation);
    mirror->sized_ns = cluster_now(allocation->cluster);
}

/* What the copy borrows may have moved, and what it has not counted for itself may have changed. */
static void copy_outline(RoutingAllocation *scratch, const RoutingAllocation *allocation)
{
    GArray *sizes = scratch->info.sizes;
    scratch->info = allocation->info;
    scratch->info.sizes = sizes;
    scratch->settings = allocation->settings;
    scratch->admitted = allocation->admitted;
    scratch->wanted_copies = allocation->wanted_copies;
    scratch->wanted_primaries = allocation->wanted_primaries;
    scratch->has_other_kinds = allocation->has_other_kinds;
    scratch->unassigned_drained = allocation->unassigned_drained;
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        routing_node_mut(scratch, node)->disk = routing_node_at(allocation, node)->disk;
    g_array_set_size(scratch->arrived, 0);
    simulation_set_up(scratch);
}

static void make_room(Mirror *mirror, const RoutingAllocation *allocation)
{
    RoutingAllocation *scratch = mirror->scratch;
    const ShardRoutingTable empty = { .first = ID_NONE };
    while (scratch->shard_tables->len < allocation->shard_tables->len)
        g_array_append_val(scratch->shard_tables, empty);
    g_array_set_size(mirror->copied, allocation->shard_tables->len);
    NOTIFY(resized, scratch);
    BalancerModel *model = scratch->model;
    if (model->bytes)
        model->sizes = g_renew(IndexSizes, model->sizes, allocation->indices->len + 1);
    for (; mirror->sized_indices < allocation->indices->len; mirror->sized_indices++)
        if (model->bytes)
            model->sizes[mirror->sized_indices] = (IndexSizes){ 0 };
}

/* Whether nothing that counts the copy can tell it from the real one in its slot. */
static bool stands(const Mirror *mirror, const ShardRouting *copy)
{
    const RoutingAllocation *allocation = mirror->scratch->original;
    RoutingId id = routing_id(mirror->scratch, copy);
    if (copy->state != STARTED || copy->arrival > 0 || id >= allocation->routings->len ||
        dirty_set_has(&mirror->changed_indices, copy->index))
        return false;
    const ShardRouting *real = routing_at(allocation, id);
    return real->state == STARTED && real->shard == copy->shard && real->node == copy->node &&
           real->primary == copy->primary && real->search_only == copy->search_only;
}

/* They leave the model with the sizes that they came with, which are therefore marked as current. */
static void remove_changed_copies(const Mirror *mirror, ShardId shard)
{
    RoutingAllocation *scratch = mirror->scratch;
    g_array_index(scratch->info.sizes, ShardSizes, shard).info_number = scratch->info.number;
    for (RoutingId id = shard_table_at(scratch, shard)->first; id != ID_NONE;) {
        ShardRouting *copy = routing_mut(scratch, id);
        id = copy->next;
        if (!stands(mirror, copy))
            shard_routing_remove(scratch, copy);
    }
}

static void take_sizes(Mirror *mirror, ShardId shard)
{
    const ShardSizes *sizes = &g_array_index(mirror->copied, Copied, shard).sizes;
    ShardSizes *had = &g_array_index(mirror->scratch->info.sizes, ShardSizes, shard);
    if (sizes->primary_bytes == had->primary_bytes && sizes->replica_bytes == had->replica_bytes &&
        !had->primary_is_empty && !had->replica_is_empty)
        return;
    mirror_sizes_replaced(mirror, shard, -1);
    *had = *sizes;
    mirror_sizes_replaced(mirror, shard, 1);
}

/* The whole list is linked before any copy is added, as an observer may count the shard's copies. */
static void copy_routings(RoutingAllocation *scratch, ShardId shard)
{
    *shard_table_mut(scratch, shard) = *shard_table_at(scratch->original, shard);
    EACH_ROUTING (scratch->original, shard, real) {
        ShardRouting *copy = routing_mut(scratch, routing_id(scratch->original, real));
        uint32_t position = copy->position;
        uint8_t state = copy->state;
        *copy = *real;
        copy->transfer = ID_NONE;
        copy->position = position;
        copy->state = state;
    }
    EACH_ROUTING (scratch->original, shard, real) {
        ShardRouting *copy = routing_mut(scratch, routing_id(scratch->original, real));
        if (copy->state == FREE_ROUTING) {
            copy->state = real->state;
            shard_routing_end_change(scratch, copy);
        }
    }
}

/* A little sooner, for rounding. */
static SimTime under_forecast_until_ns(const RoutingAllocation *allocation, ShardId shard, const ShardSizes *seen)
{
    const Cluster *cluster = allocation->cluster;
    double growth_bytes_s = shard_disk_growth(cluster_shard(cluster, shard));
    double room_bytes = 0.999 * index_at(allocation, cluster_shard(cluster, shard)->data)->size_forecast -
                        MAX(shard_disk_bytes(cluster, shard), MAX(seen->primary_bytes, seen->replica_bytes));
    return growth_bytes_s > 0 && room_bytes > 0 ? sim_after_seconds(cluster_now(cluster), room_bytes / growth_bytes_s)
                                                : 0;
}

static void copy_shard(Mirror *mirror, const RoutingAllocation *allocation, ShardId shard)
{
    if (shard_table_at(allocation, shard)->first != ID_NONE) {
        Copied *copied = &g_array_index(mirror->copied, Copied, shard);
        copied->sizes = cluster_info_peek_sizes(allocation, shard);
        take_sizes(mirror, shard);
        if (shard_disk_growth(cluster_shard(allocation->cluster, shard)) != 0) {
            dirty_set_add(&mirror->growing, shard);
            copied->unweighed_until_ns = under_forecast_until_ns(allocation, shard, &copied->sizes);
        }
    }
    copy_routings(mirror->scratch, shard);
}

/* None of its copies is in the model. */
static void follow_index(Mirror *mirror, DataId id)
{
    RoutingAllocation *scratch = mirror->scratch;
    if (scratch->model->bytes) {
        scratch->model->sizes[id].write_load = forecast_write_load(scratch, index_at(scratch, id));
        scratch->model->sizes[id].size_forecast = index_at(scratch, id)->size_forecast;
    }
    dirty_set_add(&mirror->unweighed_indices, id);
    NOTIFY(index_changed, scratch, id);
}

void mirror_refresh(Mirror *mirror, const RoutingAllocation *allocation)
{
    const GArray *stale = mirror->stale.ids;
    const GArray *indices = mirror->changed_indices.ids;
    copy_outline(mirror->scratch, allocation);
    if (indices->len > 0 || mirror->copied->len < allocation->shard_tables->len)
        make_room(mirror, allocation);
    for (uint32_t i = 0; i < mirror->grown->len; i++)
        take_sizes(mirror, ids_at(mirror->grown, i));
    g_array_set_size(mirror->grown, 0);
    for (uint32_t i = 0; i < stale->len; i++)
        remove_changed_copies(mirror, ids_at(stale, i));
    for (uint32_t i = 0; i < indices->len; i++)
        follow_index(mirror, ids_at(indices, i));
    dirty_set_empty(&mirror->changed_indices);
    for (uint32_t i = 0; i < stale->len; i++)
        copy_shard(mirror, allocation, ids_at(stale, i));
    g_array_set_size(mirror->scratch->unassigned, 0);
}

void mirror_sizes_replaced(Mirror *mirror, ShardId shard, int sign)
{
    if (mirror->scratch->model->bytes)
        model_add_shard_sizes(mirror->scratch, shard, sign);
    dirty_set_add(&mirror->unweighed_indices, cluster_shard(mirror->scratch->cluster, shard)->data);
}

void mirror_weigh_indices(Mirror *mirror)
{
    BalancerModel *model = mirror->scratch->model;
    for (uint32_t i = 0; i < mirror->unweighed_indices.ids->len; i++) {
        DataId index = ids_at(mirror->unweighed_indices.ids, i);
        IndexSizes sizes = model_index_sizes(mirror->scratch, index);
        model->total_load += sizes.total_load - model->sizes[index].total_load;
        model->total_bytes += sizes.total_bytes - model->sizes[index].total_bytes;
        model->sizes[index] = sizes;
    }
    dirty_set_empty(&mirror->unweighed_indices);
    model->mean_load = model->total_load / mirror->scratch->nodes->len;
    model->mean_bytes = model->total_bytes / mirror->scratch->nodes->len;
}
