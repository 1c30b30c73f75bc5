/* The table of fast/, and the observer that keeps its caches true.
 *
 * Skips: building the balancer's model for each reroute and round.
 * Safe because: the model follows every change, and its sums are exact.
 * Invalidated by: a change to a shard's size. The real model drops its sizes after each reroute.
 */
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/calm_nodes.h"
#include "models/elasticsearch/fast/desired/kept_balance.h"
#include "models/elasticsearch/fast/lazy_sorter.h"
#include "models/elasticsearch/fast/leavers.h"
#include "models/elasticsearch/fast/takers.h"
#include "models/elasticsearch/routing/observers.h"

static GArray *array_like(const GArray *original, guint item_size)
{
    GArray *array = g_array_new(FALSE, TRUE, item_size);
    return original ? g_array_append_vals(array, original->data, original->len) : array;
}

static Caches *new_caches(const Caches *original)
{
    Caches *caches = g_new(Caches, 1);
    *caches = original ? *original : (Caches){ 0 };
    count_cache_init(caches, original);
    caches->dirty_shards = original ? dirty_set_copy(&original->dirty_shards) : dirty_set_new();
    caches->dirty_nodes = original ? dirty_set_copy(&original->dirty_nodes) : dirty_set_new();
    caches->leavers = array_like(caches->leavers, sizeof(Leaver));
    caches->listing_keys = array_like(NULL, sizeof(uint32_t));
    caches->unmet_rules = array_like(caches->unmet_rules, sizeof(uint8_t));
    caches->restless = (RestlessNodes){ .nodes = dirty_set_new() };
    caches->calm_nodes = array_like(caches->calm_nodes, sizeof(Calm));
    caches->holdings = array_like(caches->holdings, sizeof(uint64_t));
    caches->sorter = lazy_sorter_new(caches->node_room);
    caches->takers = takers_new(caches->node_room);
    caches->kept = NULL;
    caches->spreads = index_spreads_new(caches->spreads);
    return caches;
}

static void free_caches(Caches *caches)
{
    g_clear_pointer(&caches->kept, kept_balance_free);
    count_cache_clear(caches);
    dirty_set_free(caches->dirty_shards);
    dirty_set_free(caches->dirty_nodes);
    dirty_set_free(caches->restless.nodes);
    GArray *lists[] = { caches->leavers, caches->listing_keys, caches->unmet_rules, caches->holdings,
                        caches->calm_nodes };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_array_unref(lists[i]);
    lazy_sorter_free(caches->sorter);
    takers_free(caches->takers);
    index_spreads_free(caches->spreads);
    g_free(caches);
}

static void resized(RoutingAllocation *allocation)
{
    Caches *caches = allocation->caches;
    g_array_set_size(caches->counts, allocation->indices->len);
    g_array_set_size(caches->unmet_rules, allocation->indices->len);
    if (caches->node_room == allocation->node_room)
        return;
    caches->node_room = allocation->node_room;
    g_array_set_size(caches->calm_nodes, caches->node_room);
    g_array_set_size(caches->holdings, caches->node_room);
    count_cache_forget_all(caches);
    lazy_sorter_free(caches->sorter);
    takers_free(caches->takers);
    caches->sorter = lazy_sorter_new(caches->node_room);
    caches->takers = takers_new(caches->node_room);
}

static void copy_counted(RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, int sign, bool simulated)
{
    Caches *caches = allocation->caches;
    const IndexCounts *counts = cached_counts(caches, copy->index);
    if (counts->copies) {
        counts->copies[node] += sign;
        counts->primaries[node] += copy->primary ? sign : 0;
        counts->routed[node] += simulated ? 0 : sign;
    }
    index_spreads_count(caches->spreads, allocation, copy->index, node, sign);
    g_array_index(caches->holdings, uint64_t, node) += (uint64_t)(int64_t)sign * random_mix(copy->index);
    if (allocation->placing && !simulated)
        dirty_set_add(&caches->dirty_nodes, node);
}

static void copy_changed(RoutingAllocation *allocation, const ShardRouting *copy)
{
    awaited_indices_forget(allocation->caches, copy->index);
    listing_keys_forget(allocation->caches, routing_id(allocation, copy));
    dirty_shards_copy_changed(allocation, copy);
}

/* NULL if none is kept for the allocation, or in it. */
static KeptBalance *kept_of(const RoutingAllocation *allocation)
{
    return (allocation->simulates ? allocation->original : allocation)->caches->kept;
}

static void shard_changing(const RoutingAllocation *allocation, ShardId shard)
{
    restless_nodes_add_shard(allocation, shard);
    if (kept_of(allocation))
        kept_balance_shard_changing(kept_of(allocation), allocation, shard);
}

static void desired_changed(RoutingAllocation *allocation, ShardId shard)
{
    strays_note_shard(&kept_of(allocation)->strays, allocation, shard);
}

static void sizes_replaced(RoutingAllocation *scratch, ShardId shard, int sign)
{
    mirror_sizes_replaced(&kept_of(scratch)->mirror, shard, sign);
    shard_changing(scratch, shard);
}

static void disk_charged(RoutingAllocation *scratch, ShardId shard, NodeId node, double bytes)
{
    kept_balance_disk_charged(kept_of(scratch), shard, node, bytes);
}

static void index_changed(RoutingAllocation *allocation, DataId index)
{
    if (allocation->caches->kept)
        kept_balance_index_changed(allocation->caches->kept, allocation, index);
    index_spreads_forget(allocation->caches->spreads, index);
    awaited_indices_forget(allocation->caches, index);
    dirty_shards_add_index(allocation, index);
    if (index_at(allocation, index)->copies == 0)
        count_cache_forget(allocation->caches, index);
}

static void disk_cleaned(RoutingAllocation *allocation, NodeId node)
{
    dirty_set_add(&allocation->caches->dirty_nodes, node);
}

/* Every index has been said to change, too. */
static void attributes_refreshed(RoutingAllocation *allocation)
{
    allocation->caches->restless.info_number = 0;
    if (allocation->caches->kept)
        mirror_drop(&allocation->caches->kept->mirror);
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        dirty_set_add(&allocation->caches->dirty_nodes, ids_at(allocation->nodes, i));
        calm_nodes_disturb(allocation->caches->calm_nodes, ids_at(allocation->nodes, i));
    }
}

static void build_model(RoutingAllocation *allocation)
{
    IndexSpreads *spreads = allocation->caches->spreads;
    if (!allocation->model->bytes) {
        model_add_sizes(allocation);
        if (allocation->model->bytes)
            index_spreads_forget_units(spreads);
    } else if (allocation->simulates) {
        Mirror *mirror = &kept_of(allocation)->mirror;
        dirty_set_add_all(&spreads->changed, mirror->unweighed_indices.ids);
        mirror_weigh_indices(mirror);
    }
}

static void balance(RoutingAllocation *allocation)
{
    if (allocation->nodes->len == 0)
        return;
    lazy_sorter_start(allocation);
    uint64_t decisions = allocation->decisions;
    g_autoptr(GArray) postponed = postponed_copies_allocate_unassigned(allocation);
    if (!balancer_ends_early(allocation, decisions)) {
        if (leavers_find(allocation) || rebalancing_may_follow(allocation))
            postponed_copies_catch_up(allocation, postponed);
        leaver_moves_make(allocation);
    }
    if (!allocation->placing && !balancer_ends_early(allocation, decisions))
        settled_indices_balance_by_weights(allocation);
    model_end_simulated_moves(allocation);
}

static void compute_desired_balance(RoutingAllocation *allocation, Layout *result)
{
    if (!allocation->caches->kept)
        allocation->caches->kept = kept_balance_new();
    kept_balance_compute(allocation->caches->kept, allocation, result);
}

static void move_strays(RoutingAllocation *allocation)
{
    if (allocation->caches->kept)
        strays_move(&allocation->caches->kept->strays, allocation);
}

static const RoutingObserver observer = {
    .resized = resized,
    .shard_changing = shard_changing,
    .copy_counted = copy_counted,
    .copy_changed = copy_changed,
    .index_changed = index_changed,
    .disk_cleaned = disk_cleaned,
    .attributes_refreshed = attributes_refreshed,
    .reordered = listing_keys_forget_all,
    .desired_changed = desired_changed,
    .sizes_replaced = sizes_replaced,
    .disk_charged = disk_charged,
};

const AllocatorOps fast_ops = {
    .new_caches = new_caches,
    .free_caches = free_caches,
    .cache_observer = &observer,
    .refresh_cluster_info = dirty_nodes_refresh_cluster_info,
    .next_refresh_ns = skipped_refreshes_next_ns,
    .is_known_to_wait = held_replicas_is_known_to_wait,
    .has_arrived = awaited_indices_has_arrived,
    .index_counts = count_cache_get,
    .build_model = build_model,
    .balance = balance,
    .compute_desired_balance = compute_desired_balance,
    .move_strays = move_strays,
};
