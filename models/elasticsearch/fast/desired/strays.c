#include "models/elasticsearch/fast/desired/strays.h"

#include "models/elasticsearch/allocator/reconcile.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/routing.h"
#include "sim/util/resort.h"

enum { KEPT_TARGETS = 2 };

typedef struct {
    RoutingId copy;
    ShardId shard;
    NodeId sender;                /* ID_NONE if it needs no slot to be sent */
    NodeId targets[KEPT_TARGETS]; /* the first of the desired nodes that have no copy */
    uint32_t target_count;
    int8_t group;
    bool may_stay; /* unless its node is over a limit; false until it has been asked */
} Stray;

/* A node's way through its strays in one pass. */
typedef struct {
    NodeId node;
    uint32_t visited;
    uint32_t next, group_end, group_start;
} Turn;

static void free_list(void *list)
{
    g_array_unref(list);
}

Strays strays_new(void)
{
    return (Strays){ .shards = dirty_set_new(),
                     .nodes = dirty_set_new(),
                     .of_node = g_ptr_array_new_with_free_func(free_list),
                     .sources = dirty_set_new(),
                     .turns = g_array_new(FALSE, FALSE, sizeof(Turn)) };
}

void strays_free(Strays *strays)
{
    dirty_set_free(strays->shards);
    dirty_set_free(strays->nodes);
    g_ptr_array_unref(strays->of_node);
    dirty_set_free(strays->sources);
    g_array_unref(strays->turns);
}

static Stray stray_of(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    Stray stray = { .copy = routing_id(allocation, copy),
                    .shard = copy->shard,
                    .sender = routing_sender(allocation, copy),
                    .group = (int8_t)reconcile_group(allocation, copy) };
    const NodeId *nodes = NULL;
    for (uint32_t i = 0, count = desired_nodes(allocation->desired, copy->shard, &nodes); i < count; i++) {
        if (routing_on_node(allocation, copy->shard, nodes[i]))
            continue;
        if (stray.target_count < KEPT_TARGETS)
            stray.targets[stray.target_count] = nodes[i];
        stray.target_count++;
    }
    return stray;
}

static void insert(GArray *list, RoutingAllocation *allocation, Stray stray)
{
    uint32_t low = 0;
    for (uint32_t high = list->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const Stray *other = &g_array_index(list, Stray, middle);
        int order = ORDER_OF(other->group, stray.group);
        if ((order ? order : listing_compare(&other->copy, &stray.copy, allocation)) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    g_array_insert_val(list, low, stray);
}

static void list_anew(Strays *strays, RoutingAllocation *allocation)
{
    while (strays->of_node->len < allocation->routing_nodes->len)
        g_ptr_array_add(strays->of_node, g_array_new(FALSE, FALSE, sizeof(Stray)));
    for (uint32_t i = 0; i < strays->nodes.ids->len; i++) {
        GArray *list = strays->of_node->pdata[ids_at(strays->nodes.ids, i)];
        uint32_t kept = 0;
        for (uint32_t k = 0; k < list->len; k++)
            if (!dirty_set_has(&strays->shards, g_array_index(list, Stray, k).shard))
                g_array_index(list, Stray, kept++) = g_array_index(list, Stray, k);
        list->len = kept;
    }
    for (uint32_t i = 0; i < strays->shards.ids->len; i++) {
        EACH_ROUTING (allocation, ids_at(strays->shards.ids, i), copy) {
            if (desired_is_stray(allocation->desired, copy)) {
                insert(strays->of_node->pdata[copy->node], allocation, stray_of(allocation, copy));
                dirty_set_add(&strays->sources, copy->node);
            }
        }
    }
    dirty_set_empty(&strays->nodes);
    dirty_set_empty(&strays->shards);
}

static inline int compare_sources(const void *left, const void *right, void *allocation)
{
    return reconcile_goes_before(routing_node_at(allocation, *(const NodeId *)right),
                                 routing_node_at(allocation, *(const NodeId *)left))
               ? 1
               : -1;
}

/* Few nodes have been a source since the last pass, so most of the order holds. */
static void queue_nodes(Strays *strays, RoutingAllocation *allocation, bool forced)
{
    GArray *sources = strays->sources.ids;
    for (uint32_t i = sources->len; i-- > 0;)
        if (((const GArray *)strays->of_node->pdata[ids_at(sources, i)])->len == 0)
            dirty_set_remove_at(&strays->sources, i);
    resort(sources, sizeof(NodeId), compare_sources, allocation);
    g_array_set_size(strays->turns, sources->len);
    for (uint32_t i = 0; i < sources->len; i++) {
        uint32_t count = ((const GArray *)strays->of_node->pdata[ids_at(sources, i)])->len;
        g_array_index(strays->turns, Turn, i) = (Turn){ ids_at(sources, i), 0, forced ? 0 : count, count, count };
    }
}

/* Rebalancing takes the groups from the last to the first, and each of them forwards. */
static Stray *next_stray(GArray *list, Turn *turn)
{
    Stray *items = &g_array_index(list, Stray, 0);
    if (turn->next == turn->group_end) {
        turn->group_end = turn->group_start;
        int8_t group = items[turn->group_end - 1].group;
        if (items[0].group == group)
            turn->group_start = 0;
        while (turn->group_start > 0 && items[turn->group_start - 1].group == group)
            turn->group_start--;
        turn->next = turn->group_start;
    }
    turn->visited++;
    return &items[turn->next++];
}

typedef struct {
    RoutingAllocation *allocation;
    int most_incoming, most_outgoing;
    const char *hold;                /* as it was when these two were worked out: */
    bool sender_holds, target_holds; /* whether a copy that lacks that slot would note the same */
} Pass;

static bool is_held(Pass *pass, const Stray *stray)
{
    const RoutingAllocation *allocation = pass->allocation;
    if (pass->hold != allocation->hold) {
        pass->hold = allocation->hold;
        pass->sender_holds = g_strcmp0(pass->hold, deciders_slot_setting(allocation, true)) == 0;
        pass->target_holds = g_strcmp0(pass->hold, deciders_slot_setting(allocation, false)) == 0;
    }
    if (stray->sender != ID_NONE && routing_node_at(allocation, stray->sender)->outgoing >= pass->most_outgoing)
        return pass->sender_holds;
    if (stray->target_count > KEPT_TARGETS || !pass->target_holds)
        return false;
    for (uint32_t i = 0; i < stray->target_count; i++)
        if (routing_node_at(allocation, stray->targets[i])->incoming < pass->most_incoming)
            return false;
    return true;
}

/* Under a limit on its copies, one of them that arrives on the node can drive another off. */
static bool has_limits(const IndexMetadata *index)
{
    return index->settings.shards_per_node > 0 || index->settings.primaries_per_node > 0;
}

/* Whether a copy has moved. */
static bool take_forced_turn(Pass *pass, GArray *list, Turn *turn)
{
    RoutingAllocation *allocation = pass->allocation;
    int asks_all = -1;
    while (turn->visited < list->len) {
        Stray *stray = next_stray(list, turn);
        if (stray->may_stay && asks_all < 0)
            asks_all = deciders_node_is_over_limit(allocation, turn->node) || deciders_ask_every_time(allocation);
        if ((stray->may_stay && !asks_all) || is_held(pass, stray))
            continue;
        const ShardRouting *copy = routing_at(allocation, stray->copy);
        if (deciders_can_remain(allocation, copy, NULL) != NO)
            stray->may_stay = !has_limits(index_at(allocation, copy->index));
        else if (reconcile_force_off(allocation, copy))
            return true;
    }
    return false;
}

static bool take_balancing_turn(Pass *pass, GArray *list, Turn *turn)
{
    RoutingAllocation *allocation = pass->allocation;
    bool at_limit = deciders_can_rebalance_any(allocation) == THROTTLE;
    while (turn->visited < list->len && !(at_limit && g_strcmp0(allocation->hold, RECONCILE_LIMIT) == 0)) {
        const Stray *stray = next_stray(list, turn);
        if ((at_limit || !is_held(pass, stray)) &&
            reconcile_move_to_balance(allocation, routing_at(allocation, stray->copy)))
            return true;
    }
    return false;
}

/* A node that has sent a copy goes to the back of the queue. */
static void run_pass(Strays *strays, RoutingAllocation *allocation, bool forced)
{
    list_anew(strays, allocation);
    queue_nodes(strays, allocation, forced);
    Pass pass = { allocation, cluster_settings_incoming(&allocation->settings),
                  cluster_settings_outgoing(&allocation->settings), .hold = NULL };
    for (uint32_t i = 0; i < strays->turns->len; i++) {
        Turn turn = g_array_index(strays->turns, Turn, i);
        GArray *list = strays->of_node->pdata[turn.node];
        if ((forced ? take_forced_turn : take_balancing_turn)(&pass, list, &turn)) {
            reconcile_note_source(allocation, turn.node);
            if (turn.visited < list->len)
                g_array_append_val(strays->turns, turn);
        } else if (!forced && deciders_can_rebalance_any(allocation) != YES) {
            return;
        }
    }
}

void strays_move(Strays *strays, RoutingAllocation *allocation)
{
    run_pass(strays, allocation, true);
    if (deciders_can_rebalance_any(allocation) != NO)
        run_pass(strays, allocation, false);
}
