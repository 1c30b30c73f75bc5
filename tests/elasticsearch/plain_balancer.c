#include "tests/elasticsearch/plain.h"

#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/hooks.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/routing.h"

typedef struct {
    RoutingId copy;
    NodeId node;
    bool moved;
} Held;

typedef struct {
    NodeId node;
    float weight;
} Weighed;

/* Made anew in each reroute. Every count is a scan of `held`. */
typedef struct {
    Allocator *allocator;
    const ClusterSettings *settings;
    GArray *held;
    Weighed *order;
    uint32_t nodes;
} Model;

typedef struct {
    int copies, primaries, index_copies, index_primaries;
    int64_t highest_primary;
} Counts;

static Counts count(const Model *model, NodeId node, DataId index)
{
    Counts counts = { .highest_primary = -1 };
    for (uint32_t i = 0; i < model->held->len; i++) {
        Held held = g_array_index(model->held, Held, i);
        if (held.node != node)
            continue;
        const ShardRouting *copy = routing_at(model->allocator, held.copy);
        counts.copies++;
        counts.primaries += copy->primary;
        counts.index_copies += copy->index == index;
        if (copy->index == index && copy->primary) {
            counts.index_primaries++;
            counts.highest_primary = MAX(counts.highest_primary, (int64_t)copy->number);
        }
    }
    return counts;
}

static void hold(Model *model, RoutingId copy, NodeId node)
{
    Held held = { copy, node, false };
    g_array_append_val(model->held, held);
}

static Held *find_held(const Model *model, RoutingId copy)
{
    Held *held = (Held *)model->held->data;
    while (held->copy != copy)
        held++;
    return held;
}

static float weigh(const Model *model, NodeId node, DataId id, bool placing)
{
    const Allocator *allocator = model->allocator;
    const ClusterSettings *settings = model->settings;
    const IndexMetadata *index = index_at(allocator, id);
    uint32_t all_shards = 0;
    uint32_t all_copies = 0;
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        const IndexMetadata *other = index_at(allocator, ids_at(allocator->index_order, i));
        all_shards += other->shards;
        all_copies += other->shards * other->copies;
    }
    Counts counts = count(model, node, id);
    float nodes = (float)model->nodes;
    uint32_t whole_mean = model->held->len / model->nodes;
    float mean = allocator->profile->is_opensearch ? (float)whole_mean : (float)all_copies / nodes;
    float index_mean = (float)(index->shards * index->copies) / nodes;
    float sum = (float)settings->balance_shard + (float)settings->balance_index;
    float weight = (float)settings->balance_shard / sum * ((float)counts.copies - mean) +
                   (float)settings->balance_index / sum * ((float)counts.index_copies - index_mean);

    int64_t penalty = 0;
    int primary_penalty = allocator->profile->primary_penalty ? 1000000 : settings->primary_penalty;
    float mean_primaries = (float)all_shards / nodes;
    if (placing && allocator->profile->is_opensearch && (float)counts.index_copies >= ceilf(index_mean))
        penalty += 1000000;
    if (settings->prefer_primary && (float)counts.index_primaries >= ceilf((float)index->shards / nodes))
        penalty += 1000000;
    if (placing && settings->prefer_primary && (float)counts.primaries >= ceilf(mean_primaries))
        penalty += primary_penalty;
    if (!placing && settings->rebalance_primaries &&
        (float)counts.primaries >= ceilf(mean_primaries * (1 + (float)settings->primary_buffer)))
        penalty += primary_penalty;
    NodeWeight own = { node, id, counts.copies, counts.index_copies, weight + (float)penalty };
    return hooks_weigh(allocator) ? allocator->hooks->weigh(allocator, own) : own.weight;
}

static void swap(Weighed *a, Weighed *b)
{
    Weighed kept = *a;
    *a = *b;
    *b = kept;
}

static void resort(Model *model, uint32_t length)
{
    for (uint32_t next = 1; next < length; next++)
        for (uint32_t i = next; i > 0 && model->order[i - 1].weight > model->order[i].weight; i--)
            swap(&model->order[i - 1], &model->order[i]);
}

static void sort(Model *model, DataId index, uint32_t length)
{
    for (uint32_t i = 0; i < length; i++)
        model->order[i].weight = weigh(model, model->order[i].node, index, false);
    resort(model, length);
}

static bool wins_tie(const Model *model, const ShardRouting *copy, NodeId challenger, NodeId holder)
{
    int64_t number = copy->number;
    int64_t new_highest = count(model, challenger, copy->index).highest_primary;
    int64_t old_highest = count(model, holder, copy->index).highest_primary;
    if (new_highest == number || old_highest == number)
        return false;
    return (new_highest > number) != (old_highest > number) ? new_highest > number : new_highest < old_highest;
}

static bool allocate(Model *model, RoutingId id)
{
    const ShardRouting *copy = routing_at(model->allocator, id);
    Weighed best = { ID_NONE, INFINITY };
    Decision best_verdict = NO;
    for (uint32_t i = 0; i < model->nodes; i++) {
        NodeId node = ids_at(model->allocator->nodes, i);
        Decision decision = deciders_can_allocate(model->allocator, copy, node, ASK_USUAL, NULL);
        float weight = weigh(model, node, copy->index, true);
        if (decision == NO || weight > best.weight)
            continue;
        if (weight == best.weight &&
            (decision == best_verdict ? !wins_tie(model, copy, node, best.node) : decision != YES))
            continue;
        best = (Weighed){ node, weight };
        best_verdict = decision;
    }
    if (best_verdict != NO)
        hold(model, id, best.node);
    if (best_verdict == YES)
        routing_initialize(model->allocator, id, best.node, "");
    return best_verdict == YES;
}

/* Primaries first; then rounds of one replica of each shard. */
static void place_unassigned(Model *model)
{
    Allocator *allocator = model->allocator;
    g_autoptr(GArray) waiting = g_array_copy((GArray *)listing_unassigned(allocator));
    g_autofree uint32_t *placed = g_new0(uint32_t, allocator->shard_tables->len + 1);
    for (uint32_t round = 0, tries = 1; tries > 0 || round == 1; round++) {
        ShardId tried = ID_NONE;
        tries = 0;
        for (uint32_t i = 0; i < waiting->len; i++) {
            const ShardRouting *copy = routing_at(allocator, ids_at(waiting, i));
            bool has_turn = copy->primary ? round == 0 : round == placed[copy->shard] + 1;
            if (copy->state != UNASSIGNED || copy->held_back || !has_turn || copy->shard == tried)
                continue;
            tried = copy->shard;
            tries++;
            if (allocate(model, ids_at(waiting, i)) && round > 0)
                placed[tried]++;
        }
    }
}

static void move_in_model(Model *model, RoutingId copy, NodeId node)
{
    *find_held(model, copy) = (Held){ copy, node, true };
}

static bool move_to_lightest(Model *model, RoutingId id, AllocationMode mode)
{
    const ShardRouting *copy = routing_at(model->allocator, id);
    for (uint32_t i = 0; i < model->nodes; i++) {
        NodeId node = model->order[i].node;
        if (node != copy->node && deciders_can_allocate(model->allocator, copy, node, mode, NULL) == YES) {
            move_in_model(model, id, node);
            routing_relocate(model->allocator, id, node, "");
            return true;
        }
    }
    return false;
}

static void move_if_misplaced(Model *model, RoutingId id)
{
    const Allocator *allocator = model->allocator;
    const ShardRouting *copy = routing_at(allocator, id);
    if (copy->state != STARTED || deciders_can_remain(allocator, copy, NULL) != NO ||
        (allocator->profile->is_opensearch &&
         !deciders_node_can_send(allocator, primary_of(allocator, copy->shard)->node)))
        return;
    sort(model, copy->index, model->nodes);
    if (index_at(allocator, copy->index)->frozen)
        return;
    bool replaced = routing_node_at(allocator, copy->node)->shutdown == SHUTDOWN_REPLACE;
    if (!move_to_lightest(model, id, ASK_USUAL) && replaced)
        move_to_lightest(model, id, ASK_REPLACEMENT);
}

static int compare_turns(const void *left, const void *right, void *allocator)
{
    return ORDER_OF(balancer_node_turn(allocator, *(const NodeId *)left),
                    balancer_node_turn(allocator, *(const NodeId *)right));
}

typedef enum { ALL_COPIES, PRIMARIES, REPLICAS } Role;

static int compare_arrivals(const void *left, const void *right, void *allocator)
{
    return ORDER_OF(routing_at(allocator, *(const RoutingId *)left)->arrival,
                    routing_at(allocator, *(const RoutingId *)right)->arrival);
}

/* Those placed in this reroute come last. */
static void list_copies(const Allocator *allocator, NodeId node, Role role, GArray *list)
{
    g_autoptr(GArray) own = ids_new();
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        const IndexMetadata *index = index_at(allocator, ids_at(allocator->index_order, i));
        for (uint32_t number = 0; number < index->shards; number++) {
            const ShardRouting *copy = routing_on_node(allocator, index->first_shard + number, node);
            if (copy && (role == ALL_COPIES || copy->primary == (role == PRIMARIES)))
                ids_add(own, routing_id(allocator, copy));
        }
    }
    g_array_sort_with_data(own, compare_arrivals, (void *)allocator); /* stable */
    g_array_append_vals(list, own->data, own->len);
}

static void visit_round_robin(const Allocator *allocator, const GArray *nodes, Role role, GArray *visits)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    uint32_t longest = 0;
    for (uint32_t i = 0; i < nodes->len; i++) {
        GArray *list = ids_new();
        bool primaries_lead = role == ALL_COPIES && allocator->profile->is_opensearch;
        if (primaries_lead)
            list_copies(allocator, ids_at(nodes, i), PRIMARIES, list);
        list_copies(allocator, ids_at(nodes, i), primaries_lead ? REPLICAS : role, list);
        g_ptr_array_add(lists, list);
        longest = MAX(longest, list->len);
    }
    for (uint32_t round = 0; round < longest; round++)
        for (uint32_t i = 0; i < lists->len; i++)
            if (round < ((GArray *)lists->pdata[i])->len)
                ids_add(visits, ids_at(lists->pdata[i], round));
}

static void move_misplaced(Model *model)
{
    Allocator *allocator = model->allocator;
    g_autoptr(GArray) nodes = g_array_copy(allocator->nodes);
    g_array_sort_with_data(nodes, compare_turns, allocator);
    g_autoptr(GArray) visits = ids_new();
    int strategy = balancer_movement_strategy(allocator);
    if (strategy == MOVE_PRIMARIES_FIRST)
        visit_round_robin(allocator, nodes, PRIMARIES, visits);
    visit_round_robin(allocator, nodes, strategy == MOVE_ANY_FIRST ? ALL_COPIES : REPLICAS, visits);
    for (uint32_t i = 0; strategy == MOVE_REPLICAS_FIRST && i < nodes->len; i++)
        list_copies(allocator, ids_at(nodes, i), PRIMARIES, visits);

    bool primary_throttled = false;
    for (uint32_t i = 0; i < visits->len; i++) {
        const ShardRouting *copy = routing_at(allocator, ids_at(visits, i));
        if (strategy == MOVE_PRIMARIES_FIRST && primary_throttled && !copy->primary)
            return;
        primary_throttled |= copy->primary && !deciders_node_can_send(allocator, copy->node);
        move_if_misplaced(model, ids_at(visits, i));
    }
}

static bool keeps_primary(const Model *model, DataId index, NodeId heavy, NodeId light)
{
    Counts from = count(model, heavy, index);
    Counts to = count(model, light, index);
    if (model->settings->rebalance_primaries)
        return from.primaries - to.primaries < 2;
    return model->settings->prefer_primary && from.index_primaries - to.index_primaries < 2;
}

/* True if a copy really moves. */
static bool try_move(Model *model, DataId id, NodeId heavy, NodeId light)
{
    Allocator *allocator = model->allocator;
    const IndexMetadata *index = index_at(allocator, id);
    for (int primaries_only = model->settings->prefer_primary; primaries_only >= 0; primaries_only--) {
        for (uint32_t number = index->shards; number-- > 0;) {
            const ShardRouting *copy = routing_on_node(allocator, index->first_shard + number, heavy);
            if (!copy || copy->state != STARTED || (primaries_only && !copy->primary) ||
                find_held(model, routing_id(allocator, copy))->moved)
                continue;
            Decision may_leave = deciders_can_rebalance(allocator, copy, NULL);
            Decision may_arrive = deciders_can_allocate(allocator, copy, light, ASK_USUAL, NULL);
            if (may_leave == NO || may_arrive == NO || (copy->primary && keeps_primary(model, id, heavy, light)))
                continue;
            move_in_model(model, routing_id(allocator, copy), light);
            if (may_leave == THROTTLE || may_arrive == THROTTLE)
                return false;
            routing_relocate(allocator, routing_id(allocator, copy), light, "");
            return true;
        }
    }
    return false;
}

/* Goes through the pairs until a copy really moves. False if the index is finished. */
static bool move_one(Model *model, DataId index, uint32_t eligible)
{
    Weighed *order = model->order;
    float threshold = (float)model->settings->threshold;
    for (uint32_t high = eligible - 1; high > 0; high--) {
        for (uint32_t low = 0; low < high; low++) {
            float difference = order[high].weight - order[low].weight;
            bool close = difference <= threshold + 0.001F;
            if (count(model, order[high].node, index).index_copies == 0 ||
                (close && low > 0 && high > 1 && order[high - 1].weight - order[0].weight > threshold))
                continue;
            if (close)
                return false;
            if (difference > 1.0F && try_move(model, index, order[high].node, order[low].node)) {
                order[low].weight = weigh(model, order[low].node, index, false);
                order[high].weight = weigh(model, order[high].node, index, false);
                return true;
            }
        }
    }
    return false;
}

static void balance_index(Model *model, DataId index)
{
    const Allocator *allocator = model->allocator;
    uint32_t eligible = 0;
    for (uint32_t i = 0; i < model->nodes; i++) {
        NodeId node = model->order[i].node;
        if (count(model, node, index).index_copies > 0 ||
            (filter_cluster_admits(allocator, node, NULL) && filter_index_admits(allocator, index, node, NULL) &&
             filter_tier_admits(allocator, index, node, NULL)))
            swap(&model->order[i], &model->order[eligible++]);
    }
    if (eligible < 2)
        return;
    sort(model, index, eligible);
    while (!index_at(allocator, index)->frozen && move_one(model, index, eligible))
        resort(model, eligible);
}

typedef struct {
    DataId index;
    float delta;
} Rank;

static int compare_ranks(const void *left, const void *right)
{
    return ORDER_OF(((const Rank *)right)->delta, ((const Rank *)left)->delta);
}

static void rebalance(Model *model)
{
    const Allocator *allocator = model->allocator;
    if (allocator->placing || model->nodes < 2 || deciders_can_rebalance_any(allocator) != YES)
        return;
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(Rank));
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        DataId index = ids_at(allocator->index_order, i);
        sort(model, index, model->nodes);
        Rank rank = { index, model->order[model->nodes - 1].weight - model->order[0].weight };
        g_array_append_val(ranks, rank);
    }
    g_array_sort(ranks, compare_ranks); /* stable */
    for (uint32_t i = 0; i < ranks->len; i++)
        balance_index(model, g_array_index(ranks, Rank, i).index);
}

void plain_balance(Allocator *allocator)
{
    if (allocator->nodes->len == 0)
        return;
    g_autoptr(GArray) held = g_array_new(FALSE, FALSE, sizeof(Held));
    g_autofree Weighed *order = g_new0(Weighed, allocator->nodes->len);
    Model model = { allocator, &allocator->settings, held, order, allocator->nodes->len };
    for (uint32_t i = 0; i < model.nodes; i++)
        order[i].node = ids_at(allocator->nodes, i);
    for (RoutingId id = 0; id < allocator->routings->len; id++)
        if (routing_at(allocator, id)->state == STARTED || routing_at(allocator, id)->state == INITIALIZING)
            hold(&model, id, routing_at(allocator, id)->node);
    place_unassigned(&model);
    move_misplaced(&model);
    rebalance(&model);
}

void plain_forget_reasons(Record *record)
{
    g_array_set_size(record->holds, 0);
    g_array_set_size(record->limits, 0);
    for (uint32_t i = 0; i < record->samples->len; i++)
        g_array_index(record->samples, Sample, i).limit = RECORD_NONE;
    for (uint32_t i = 0; i < record->moves->len; i++)
        g_array_index(record->moves, RecordMove, i).reason = "";
}
