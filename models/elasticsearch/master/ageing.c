#include "models/elasticsearch/master/ageing.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/routing/routing.h"

enum {
    /* Indices trade in pools, whose rows and counts stay in the processor's cache. */
    POOL_COPIES = 256,
    FEWEST_POOL_INDICES = 4,
    DRAWS = 12,
    TRADERS_PER_WATCH = 4096,
    /* One pass leaves no trace in a large table. A small one has few partners to offer, and gets more. */
    MOST_PASSES = 4,
    COPIES_FOR_ONE_PASS = 400,
};

typedef struct {
    uint32_t first, count;
} Span;

typedef struct {
    const ShardRouting *copy;
    Span index, shard; /* in the pool */
    bool keeps_counts; /* it trades only within its index */
    bool has_moved;
} Trader;

typedef struct {
    RoutingAllocation *allocation;
    Random *random;
    GArray *pool;   /* Trader */
    double *gained; /* bytes, by node */
} Ageing;

static Trader *trader_at(const Ageing *ageing, uint32_t position)
{
    return &g_array_index(ageing->pool, Trader, position);
}

/* The rules that no other shard has a part in, and that are quick to ask. */
static bool suits(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node)
{
    return !routing_on_node(allocation, copy->shard, node) && filter_admits(allocation, copy->index, node) &&
           awareness_spread(allocation, copy, node, NULL) == YES;
}

/* A copy that only other shards keep out stays so on a real cluster. A trade that let it in would hide that. */
static bool has_stranded_copy(const RoutingAllocation *allocation, ShardId shard)
{
    EACH_ROUTING (allocation, shard, copy)
        for (uint32_t i = 0; copy->state == UNASSIGNED && i < allocation->nodes->len; i++)
            if (suits(allocation, copy, ids_at(allocation->nodes, i)))
                return true;
    return false;
}

static void add_to_pool(Ageing *ageing, const IndexMetadata *index)
{
    GArray *pool = ageing->pool;
    uint32_t first = pool->len;
    bool strands = false;
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        if (has_stranded_copy(ageing->allocation, shard)) {
            strands = true;
            continue;
        }
        uint32_t first_of_shard = pool->len;
        EACH_ROUTING (ageing->allocation, shard, copy)
            if (copy->state == STARTED)
                g_array_append_vals(pool, &(Trader){ .copy = copy }, 1);
        for (uint32_t position = first_of_shard; position < pool->len; position++)
            trader_at(ageing, position)->shard = (Span){ first_of_shard, pool->len - first_of_shard };
    }
    for (uint32_t position = first; position < pool->len; position++) {
        trader_at(ageing, position)->index = (Span){ first, pool->len - first };
        trader_at(ageing, position)->keeps_counts = strands;
    }
}

/* Whether the copy's index, and its primaries if they are balanced, stay as even when it takes the other's place. */
static bool stays_even(const RoutingAllocation *allocation, const ShardRouting *copy, const ShardRouting *other)
{
    const IndexCounts *counts = index_counts(allocation, copy->index);
    bool same_index = copy->index == other->index;
    if (!same_index && counts->copies[copy->node] <= counts->copies[other->node])
        return false;
    if (!copy->primary || !(allocation->settings.prefer_primary || allocation->settings.rebalance_primaries))
        return true;
    if (!(same_index && other->primary) && counts->primaries[copy->node] <= counts->primaries[other->node])
        return false;
    int64_t primaries = routing_node_at(allocation, other->node)->primaries;
    return other->primary || (primaries <= routing_node_at(allocation, copy->node)->primaries &&
                              primaries * allocation->nodes->len <= allocation->wanted_primaries);
}

/* A disk may gain bytes up to the low watermark. Where the balancer weighs them, it gains or loses at most one copy. */
static bool disks_allow(const Ageing *ageing, const ShardRouting *larger, const ShardRouting *smaller)
{
    const RoutingAllocation *allocation = ageing->allocation;
    double copy_bytes = shard_disk_bytes(allocation->cluster, larger->shard);
    double bytes = copy_bytes - shard_disk_bytes(allocation->cluster, smaller->shard);
    if (bytes <= 0)
        return true;
    if (allocation->settings.balance_bytes > 0 &&
        MAX(ageing->gained[smaller->node], -ageing->gained[larger->node]) + bytes > copy_bytes)
        return false;
    const DiskUsage *disk = &routing_node_at(allocation, smaller->node)->disk;
    return watermark_margin(disk->low, disk, disk_free(allocation->cluster, smaller->node) - bytes) > 0;
}

static bool may_take_place(const Ageing *ageing, const ShardRouting *copy, const ShardRouting *other)
{
    const RoutingAllocation *allocation = ageing->allocation;
    return stays_even(allocation, copy, other) &&
           (copy->shard == other->shard || suits(allocation, copy, other->node)) &&
           routing_node_at(allocation, copy->node)->version == routing_node_at(allocation, other->node)->version &&
           disks_allow(ageing, copy, other);
}

static void put(Ageing *ageing, const ShardRouting *copy, NodeId node)
{
    ageing->gained[node] += shard_disk_bytes(ageing->allocation->cluster, copy->shard);
    routing_place(ageing->allocation, routing_id(ageing->allocation, copy), node);
}

static void lift(Ageing *ageing, const ShardRouting *copy)
{
    ageing->gained[copy->node] -= shard_disk_bytes(ageing->allocation->cluster, copy->shard);
    routing_lift(ageing->allocation, routing_id(ageing->allocation, copy));
}

/* Both leave before the deciders are asked, so that nodes at a limit can trade too. Of one shard, `first` leads. */
static bool trade(Ageing *ageing, const ShardRouting *first, const ShardRouting *second)
{
    NodeId here = first->node;
    NodeId there = second->node;
    lift(ageing, first);
    lift(ageing, second);
    if (deciders_can_allocate(ageing->allocation, first, there, ASK_USUAL, NULL) != NO) {
        put(ageing, first, there);
        if (deciders_can_allocate(ageing->allocation, second, here, ASK_USUAL, NULL) != NO) {
            put(ageing, second, here);
            return true;
        }
        lift(ageing, first);
    }
    put(ageing, first, here);
    put(ageing, second, there);
    return false;
}

static Trader *draw_from(const Ageing *ageing, Span span)
{
    return trader_at(ageing, span.first + random_below(ageing->random, span.count));
}

static bool try_trade(Ageing *ageing, Trader *one, Trader *other)
{
    const ShardRouting *first = one->copy;
    const ShardRouting *second = other->copy;
    if (first->node == second->node || (first->index != second->index && (one->keeps_counts || other->keeps_counts)) ||
        !may_take_place(ageing, first, second) || !may_take_place(ageing, second, first) ||
        !trade(ageing, first, second))
        return false;
    one->has_moved = other->has_moved = true;
    return true;
}

static void seek_other_shard(Ageing *ageing, Trader *trader, Span span)
{
    for (int draw = 0; draw < DRAWS && !trader->has_moved; draw++) {
        Trader *partner = draw_from(ageing, span);
        if (partner->copy->shard != trader->copy->shard)
            try_trade(ageing, trader, partner);
    }
}

/* A trade with another index changes the most, and one within the shard only which copy is the primary. */
static void shuffle_pool(Ageing *ageing)
{
    for (uint32_t position = 0; position < ageing->pool->len; position++) {
        if (position % TRADERS_PER_WATCH == 0 && !cluster_goes_on(ageing->allocation->cluster))
            break;
        Trader *trader = trader_at(ageing, position);
        seek_other_shard(ageing, trader, (Span){ 0, ageing->pool->len });
        seek_other_shard(ageing, trader, trader->index);
        if (!trader->has_moved && trader->copy->primary)
            try_trade(ageing, trader, draw_from(ageing, trader->shard));
    }
    g_array_set_size(ageing->pool, 0);
}

typedef struct {
    uint64_t admitted; /* equal for indices that may use the same nodes */
    DataId index;
} Turn;

static int compare_admitted(const void *left, const void *right)
{
    return ORDER_OF(((const Turn *)left)->admitted, ((const Turn *)right)->admitted);
}

static GArray *list_turns(const RoutingAllocation *allocation)
{
    GArray *turns = g_array_new(FALSE, FALSE, sizeof(Turn));
    for (DataId id = 0; id < allocation->indices->len; id++) {
        const IndexMetadata *index = index_at(allocation, id);
        Turn turn = { 0, id };
        const bool *admits = filter_index_nodes(allocation, id);
        for (NodeId node = 0; admits && node < allocation->routing_nodes->len; node++)
            turn.admitted += admits[node] ? routing_node_at(allocation, node)->id : 0;
        if (!index->frozen)
            g_array_append_val(turns, turn);
    }
    return turns;
}

void ageing_shuffle(RoutingAllocation *allocation)
{
    g_autoptr(Random) random = random_new(allocation->cluster->seed, "ageing");
    g_autoptr(GArray) pool = g_array_new(FALSE, FALSE, sizeof(Trader));
    g_autofree double *gained = g_new0(double, allocation->routing_nodes->len);
    g_autoptr(GArray) turns = list_turns(allocation);
    Ageing ageing = { allocation, random, pool, gained };
    /* The disk decider would go by cluster info that the trades outdate; disks_allow stands in for it. */
    bool disk_enabled = allocation->settings.disk_enabled;
    allocation->settings.disk_enabled = false;
    int64_t passes = MIN(1 + COPIES_FOR_ONE_PASS / MAX(allocation->wanted_copies, 1), MOST_PASSES);
    while (passes-- > 0) {
        random_shuffle(random, turns->data, turns->len, sizeof(Turn));
        g_array_sort(turns, compare_admitted); /* stable */
        for (uint32_t i = 0; i < turns->len; i++) {
            const Turn *turn = &g_array_index(turns, Turn, i);
            add_to_pool(&ageing, index_at(allocation, turn->index));
            if (i + 1 == turns->len || ((i + 1) % FEWEST_POOL_INDICES == 0 && pool->len >= POOL_COPIES))
                shuffle_pool(&ageing);
        }
    }
    allocation->settings.disk_enabled = disk_enabled;
}
