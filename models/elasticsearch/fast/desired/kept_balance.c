#include "models/elasticsearch/fast/desired/kept_balance.h"

#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/resume.h"
#include "models/elasticsearch/allocator/simulation.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"

/* A resumed copy's arrival is stamped with its index's place, its shard's number and a count, so that the copies of
 * different computations are in the rule's order. All later arrivals follow. */
enum { PLACE_SHIFT = 40, NUMBER_SHIFT = 16 };
#define AFTER_RESUMED (UINT64_C(1) << 63)

KeptBalance *kept_balance_new(void)
{
    KeptBalance *kept = g_new(KeptBalance, 1);
    *kept = (KeptBalance){ .mirror = mirror_new(),
                           .strays = strays_new(),
                           .ledger = disk_ledger_new(),
                           .jumped = dirty_set_new(),
                           .resumed = dirty_set_new(),
                           .redone = dirty_set_new() };
    return kept;
}

void kept_balance_free(KeptBalance *kept)
{
    mirror_free(&kept->mirror);
    strays_free(&kept->strays);
    dirty_set_free(kept->resumed);
    dirty_set_free(kept->redone);
    dirty_set_free(kept->jumped);
    disk_ledger_free(&kept->ledger);
    g_free(kept);
}

void kept_balance_index_changed(KeptBalance *kept, const RoutingAllocation *allocation, DataId id)
{
    const IndexMetadata *index = index_at(allocation, id);
    dirty_set_add(&kept->mirror.changed_indices, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        kept_balance_shard_changing(kept, allocation, shard);
}

void kept_balance_disk_charged(KeptBalance *kept, ShardId shard, NodeId node, double bytes)
{
    dirty_set_add(kept->noting, shard);
    if (kept->noting != &kept->redone)
        disk_ledger_charge(&kept->ledger, shard, node, bytes);
}

/* The unassigned copies that the computation may place, in the order in which they are served. */
static GArray *list_waiting(RoutingAllocation *allocation)
{
    const GArray *unassigned = listing_unassigned(allocation);
    GArray *waiting = ids_new();
    for (uint32_t i = 0; i < unassigned->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(unassigned, i));
        if (!copy->held_back || resume_has_home(allocation, copy))
            ids_add(waiting, ids_at(unassigned, i));
    }
    return waiting;
}

/* False if a decider may read other indices' copies, or the shards are not resumed in the table's order. */
static bool indices_resume_apart(const RoutingAllocation *allocation, const GArray *waiting)
{
    for (uint32_t i = 0; i < waiting->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(waiting, i));
        if (copy->empty_store && index_at(allocation, copy->index)->settings.resize_source)
            return false;
    }
    const ClusterSettings *settings = &allocation->settings;
    return settings->shards_per_node <= 0 && settings->primaries_per_node <= 0 && settings->provisioned_nodes <= 0 &&
           !allocation->has_shutdowns && !allocation->extension.can_allocate && !allocation->desired->forgotten &&
           allocation->desired->first_shards->len == 0;
}

/* Not under its index's limits, nor with a size from the repository, nor if a follower of its primary set out again:
 * those arrive in an order of their own. */
static bool shard_resumes_apart(const RoutingAllocation *scratch, ShardId shard)
{
    EACH_ROUTING (scratch, shard, copy)
        if (copy->arrival > 0 || copy->mounted)
            return false;
    const IndexSettings *own = &index_at(scratch, primary_of(scratch, shard)->index)->settings;
    return own->shards_per_node <= 0 && own->primaries_per_node <= 0;
}

static void forget(KeptBalance *kept, const DirtySet *shards)
{
    dirty_set_add_all(&kept->mirror.stale, shards->ids);
    dirty_set_empty(shards);
}

static void note_stale_shard(KeptBalance *kept, ShardId shard)
{
    const RoutingAllocation *scratch = kept->mirror.scratch;
    /* Sizes that were noted before a change are not those that the next cluster info will see. */
    if (g_array_index(scratch->original->info.sizes, ShardSizes, shard).info_number == scratch->info.number)
        dirty_set_add(&kept->resumed, shard);
    disk_ledger_strike(&kept->ledger, shard);
    EACH_ROUTING (scratch, shard, copy)
        disk_ledger_reserve(&kept->ledger, shard, copy->node, simulation_reserved_for(scratch, copy));
}

static bool is_at_rest(const RoutingAllocation *scratch, ShardId shard)
{
    EACH_ROUTING (scratch, shard, copy)
        if (copy->state != STARTED || !desired_includes(scratch->desired, shard, copy->node))
            return false;
    return true;
}

typedef struct {
    uint64_t stamp;
    ShardId shard;
} Turn;

static int compare_turns(const void *left, const void *right)
{
    return ORDER_OF(((const Turn *)left)->stamp, ((const Turn *)right)->stamp);
}

/* No later cluster info sees a copy where it has only jumped to. */
static void hide_jumps(RoutingAllocation *scratch, ShardId shard)
{
    EACH_ROUTING (scratch, shard, copy)
        if (copy->arrival >> PLACE_SHIFT > 0 && copy->info_number == scratch->info.number)
            routing_for_writing(scratch, copy)->info_number = UINT32_MAX;
}

static void resume_in_turn(RoutingAllocation *scratch, const GArray *shards)
{
    g_autoptr(GArray) turns = g_array_sized_new(FALSE, FALSE, sizeof(Turn), shards->len);
    for (uint32_t i = 0; i < shards->len; i++) {
        if (is_at_rest(scratch, ids_at(shards, i)))
            continue;
        const ShardRouting *primary = primary_of(scratch, ids_at(shards, i));
        uint64_t place = listing_place_of_index(scratch, primary->index) + 1;
        Turn turn = { place << PLACE_SHIFT | (uint64_t)primary->number << NUMBER_SHIFT, primary->shard };
        g_array_append_val(turns, turn);
    }
    g_array_sort(turns, compare_turns);
    Resumption resumption = resume_begin(scratch);
    for (uint32_t i = 0; i < turns->len; i++) {
        scratch->arrivals = g_array_index(turns, Turn, i).stamp;
        resume_shard(&resumption, g_array_index(turns, Turn, i).shard);
        hide_jumps(scratch, g_array_index(turns, Turn, i).shard);
    }
    scratch->arrivals = AFTER_RESUMED;
    resume_end(&resumption);
}

/* What resuming has done to a shard follows from its size. */
static bool depends_on_size(const KeptBalance *kept, ShardId shard)
{
    return dirty_set_has(&kept->resumed, shard) || dirty_set_has(&kept->jumped, shard);
}

/* Brings the stale shards to where the rounds begin. False if that depended on the order of the charges. */
static bool resume_stale(KeptBalance *kept, RoutingAllocation *allocation, const GArray *waiting, GArray **released)
{
    const GArray *stale = kept->mirror.stale.ids;
    RoutingAllocation *scratch = kept->mirror.scratch;
    kept->noting = NULL;
    mirror_refresh(&kept->mirror, allocation);
    g_array_append_vals(scratch->unassigned, waiting->data, waiting->len);
    scratch->unassigned_in_order = true;
    for (uint32_t i = 0; i < stale->len; i++)
        note_stale_shard(kept, ids_at(stale, i));
    disk_ledger_open(&kept->ledger, scratch);

    kept->noting = &kept->resumed;
    simulation_catch_up(scratch, stale);
    for (uint32_t i = 0; i < stale->len; i++) {
        ShardId shard = ids_at(stale, i);
        if (shard_table_at(scratch, shard)->first != ID_NONE && !shard_resumes_apart(scratch, shard) &&
            (dirty_set_has(&kept->resumed, shard) || !is_at_rest(scratch, shard)))
            dirty_set_add(&kept->redone, shard);
    }
    kept->noting = &kept->jumped;
    g_clear_pointer(released, g_array_unref);
    *released = resume_release_held(scratch);
    if (scratch->desired->first_shards->len > 0)
        resume_last_result(scratch);
    else
        resume_in_turn(scratch, stale);
    for (uint32_t i = 0; i < stale->len; i++)
        if (depends_on_size(kept, ids_at(stale, i)))
            mirror_watch_size(&kept->mirror, ids_at(stale, i));
    return disk_ledger_commutes(&kept->ledger, scratch);
}

static bool has_same_nodes(const Desired *desired, const Layout *result, const DesiredShard *read)
{
    const NodeId *nodes = NULL;
    bool same = desired_nodes(desired, read->shard, &nodes) == read->count;
    for (uint32_t i = 0; same && i < read->count; i++)
        same = desired_includes(desired, read->shard, ids_at(result->nodes, read->first + i));
    return same;
}

/* Leaves stale what the next computation must do again. */
static void read_result(KeptBalance *kept, Layout *result)
{
    const DirtySet *stale = &kept->mirror.stale;
    dirty_set_add_all(stale, kept->redone.ids);
    for (uint32_t i = 0; i < stale->ids->len; i++) {
        desired_balance_read_shard(kept->mirror.scratch, ids_at(stale->ids, i), result);
        if (!has_same_nodes(kept->mirror.scratch->desired, result, &g_array_index(result->shards, DesiredShard, i)))
            dirty_set_add(&kept->redone, ids_at(stale->ids, i));
    }
    dirty_set_empty(stale);
    dirty_set_add_all(stale, kept->redone.ids);
    dirty_set_empty(&kept->redone);
}

void kept_balance_compute(KeptBalance *kept, RoutingAllocation *allocation, Layout *result)
{
    Mirror *mirror = &kept->mirror;
    if (allocation->desired->forgotten)
        mirror_drop(mirror);
    g_autoptr(GArray) waiting = list_waiting(allocation);
    bool apart = indices_resume_apart(allocation, waiting);
    bool keeps = apart && kept->resumed_apart && mirror->scratch && mirror->changed_indices.ids->len == 0;
    bool refreshed = !keeps || mirror->scratch->info.number != allocation->info.number;
    if (refreshed)
        forget(kept, &kept->resumed);
    if (!keeps || (refreshed && !disk_ledger_fits(&kept->ledger, allocation)))
        forget(kept, &kept->jumped);
    mirror_find_stale(mirror, allocation);
    for (uint32_t i = 0; i < mirror->grown->len; i++)
        if (depends_on_size(kept, ids_at(mirror->grown, i)))
            dirty_set_add(&mirror->stale, ids_at(mirror->grown, i));
    for (uint32_t i = 0; i < waiting->len; i++)
        dirty_set_add(&kept->redone, routing_at(allocation, ids_at(waiting, i))->shard);
    dirty_set_add_all(&mirror->stale, kept->redone.ids);

    g_autoptr(GArray) released = NULL;
    bool commute = resume_stale(kept, allocation, waiting, &released);
    if (keeps && !commute) {
        forget(kept, &kept->resumed);
        forget(kept, &kept->jumped);
        resume_stale(kept, allocation, waiting, &released);
    }
    kept->resumed_apart = apart && commute;
    kept->noting = &kept->redone;
    desired_balance_converge(mirror->scratch, released);
    read_result(kept, result);
}
