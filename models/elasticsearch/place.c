/* The first phase of balancer.h: unassigned copies go to the lightest node that will have them. */
#include "models/cluster/recorder.h"
#include "models/elasticsearch/balancer.h"
#include "models/elasticsearch/deciders.h"
#include "models/elasticsearch/routing.h"
#include "models/elasticsearch/sorter.h"

typedef struct {
    DataId index;
    int64_t *highest_primary; /* by node: the highest shard number among its primaries of the index, or -1 */
} Ties;

static void note_primary(Ties *ties, NodeId node, uint32_t number)
{
    ties->highest_primary[node] = MAX(ties->highest_primary[node], (int64_t)number);
}

static void prepare_ties(const Allocator *allocator, Ties *ties, DataId id)
{
    if (ties->index == id)
        return;
    ties->index = id;
    for (NodeId node = 0; node < allocator->members->len; node++)
        ties->highest_primary[node] = -1;
    const Index *index = index_at(allocator, id);
    for (uint32_t number = 0; number < index->shards; number++) {
        const Entry *primary = primary_of(allocator, index->first_shard + number);
        NodeId node = primary->state == RELOCATING ? entry_at(allocator, primary->partner)->node : primary->node;
        node = node == ID_NONE ? primary->model_node : node;
        if (node != ID_NONE)
            note_primary(ties, node, number);
    }
}

/* Upstream deals consecutive shards round the nodes by preferring the next higher primary, wrapping around. */
static bool wins_tie(int64_t challenger, int64_t holder, int64_t number)
{
    bool same_side = (challenger > number && holder > number) || (challenger < number && holder < number);
    return same_side ? challenger < holder : challenger > number && holder < number;
}

typedef struct {
    NodeId node;
    Verdict verdict;
    float weight;
} Candidate;

static Candidate lightest_node(const Allocator *allocator, const Entry *entry, const Ties *ties)
{
    Scale scale = weights_scale(allocator, entry->index, FOR_PLACING);
    Candidate best = { ID_NONE, NO, INFINITY };
    for (uint32_t i = 0; i < allocator->nodes->len; i++) {
        NodeId node = ids_at(allocator->nodes, i);
        float weight = weight_of(&scale, node);
        if (weight > best.weight)
            continue;
        bool preferred = weight < best.weight ||
                         wins_tie(ties->highest_primary[node], ties->highest_primary[best.node], entry->number);
        if (!preferred && best.verdict == YES)
            continue;
        Verdict verdict = deciders_can_allocate(allocator, entry, node, ASK_USUAL, NULL);
        if (verdict != NO && (weight < best.weight || verdict < best.verdict || (verdict == best.verdict && preferred)))
            best = (Candidate){ node, verdict, weight };
    }
    return best;
}

static const char *placement_reason(Allocator *allocator, const Entry *entry)
{
    static const char *const causes[] = {
        [INDEX_CREATED] = "the index was created",
        [REPLICA_ADDED] = "a replica was added",
        [NODE_LEFT] = "lost with ",
        [NODE_RESTARTING] = "lost in the restart of ",
        [PRIMARY_FAILED] = "its primary was lost while it recovered on ",
        [ALLOCATION_FAILED] = "its recovery failed on ",
        [REALLOCATED_REPLICA] = "its recovery was cancelled on ",
    };
    if (entry->first_copy)
        return "a first copy of a new index";
    return recorder_reason(allocator->cluster, "unassigned (%s%s): the lightest node that the deciders allow",
                           causes[entry->reason],
                           entry->reason >= NODE_LEFT ? node_name(allocator, entry->last_node) : "");
}

/* True if it is now initializing. */
static bool place(Allocator *allocator, Entry *entry, Ties *ties)
{
    if (!entry->primary && !entry_is_active(primary_of(allocator, entry->shard)))
        return false;
    prepare_ties(allocator, ties, entry->index);
    Candidate best = lightest_node(allocator, entry, ties);
    if (best.verdict == NO)
        return false;
    if (entry->primary)
        note_primary(ties, best.node, entry->number);
    if (best.verdict == THROTTLE) {
        allocator->hold = deciders_throttling_setting(allocator, entry);
        weights_pretend(allocator, entry, best.node);
        return false;
    }
    routing_initialize(allocator, entry_id(allocator, entry), best.node, placement_reason(allocator, entry));
    return true;
}

/* Tries one replica of each shard. Leaves in `round` the siblings of those that were placed. */
static void place_round(Allocator *allocator, GArray *round, Ties *ties)
{
    uint32_t kept = 0;
    ShardId tried = ID_NONE;
    bool placed = false;
    for (uint32_t i = 0; i < round->len; i++) {
        Entry *entry = entry_at(allocator, ids_at(round, i));
        if (entry->shard != tried)
            placed = place(allocator, entry, ties);
        else if (placed)
            g_array_index(round, EntryId, kept++) = ids_at(round, i);
        tried = entry->shard;
    }
    g_array_set_size(round, kept);
}

void balancer_place_unassigned(Allocator *allocator)
{
    const GArray *unassigned = routing_unassigned(allocator);
    if (unassigned->len == 0)
        return;
    g_autofree int64_t *highest_primary = g_new0(int64_t, allocator->node_room);
    Ties ties = { ID_NONE, highest_primary };
    g_autoptr(GArray) replicas = ids_new();
    for (uint32_t i = 0; i < unassigned->len; i++) {
        Entry *entry = entry_at(allocator, ids_at(unassigned, i));
        if (!entry->held_back && entry->primary)
            place(allocator, entry, &ties);
        else if (!entry->held_back)
            ids_add(replicas, ids_at(unassigned, i));
    }
    while (replicas->len > 0)
        place_round(allocator, replicas, &ties);
}

void balancer_run(Allocator *allocator)
{
    if (allocator->nodes->len == 0)
        return;
    sorter_start(allocator);
    balancer_place_unassigned(allocator);
    balancer_move_misplaced(allocator);
    if (!allocator->placing)
        balancer_rebalance(allocator);
    weights_end_pretences(allocator);
}
