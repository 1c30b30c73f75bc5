#include "models/elasticsearch/fast/sort_history.h"

#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/weights/scales.h"

/* A node has gained or lost a copy. */
typedef struct {
    NodeId node;
    DataId index;
    int32_t sign;
    uint32_t sorts; /* how many came before */
    NodeTerms before;
} Change;

struct SortHistory {
    GArray *sorts;   /* DataId */
    GArray *changes; /* Change */
    /* The rest serves one search. */
    bool *is_tied; /* by node */
    NodeId *dropped;
    const Change **earliest; /* by node: the first of its changes after the sort at hand, or NULL */
    uint64_t searches;
    GArray *last_search; /* uint64_t, by index: the last that came to one of its sorts */
};

SortHistory *sort_history_new(uint32_t node_room)
{
    SortHistory *history = g_new(SortHistory, 1);
    *history = (SortHistory){ .sorts = ids_new(),
                              .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
                              .is_tied = g_new0(bool, node_room),
                              .dropped = g_new(NodeId, node_room),
                              .earliest = g_new(const Change *, node_room),
                              .last_search = g_array_new(FALSE, TRUE, sizeof(uint64_t)) };
    return history;
}

void sort_history_free(SortHistory *history)
{
    g_array_unref(history->sorts);
    g_array_unref(history->changes);
    g_array_unref(history->last_search);
    g_free(history->is_tied);
    g_free(history->dropped);
    g_free((void *)history->earliest);
    g_free(history);
}

void sort_history_start(SortHistory *history)
{
    history->sorts->len = history->changes->len = 0;
}

void sort_history_note_sort(SortHistory *history, DataId index)
{
    ids_add(history->sorts, index);
}

void sort_history_note_move(SortHistory *history, const RoutingAllocation *allocation, const ShardRouting *copy,
                            NodeId target)
{
    WeightFunction function = weight_function(allocation, copy->index, FOR_MOVING);
    Change changes[] = { { copy->node, copy->index, -1, history->sorts->len, scales_terms_of(&function, copy->node) },
                         { target, copy->index, 1, history->sorts->len, scales_terms_of(&function, target) } };
    g_array_append_vals(history->changes, changes, G_N_ELEMENTS(changes));
}

/* The nodes that no sort has told apart yet, going back from the last. */
typedef struct {
    SortHistory *history;
    const RoutingAllocation *allocation;
    NodeId *tied;            /* in the model's order, with some that have dropped out */
    uint32_t listed, left;   /* in that; those of them that have not */
    uint32_t change;         /* the first that came after the sort at hand */
    bool some_changed;       /* one of them has such a change */
    WeightFunction function; /* of the last sort that they were weighed for; */
    float weight;            /* what they weighed; */
    bool some_hold;          /* whether one of them held its index */
} Contest;

static int32_t copies_at_sort(const Contest *contest, NodeId node)
{
    const SortHistory *history = contest->history;
    int32_t copies = contest->function.counts->copies[node];
    for (uint32_t i = contest->change; history->earliest[node] && i < history->changes->len; i++) {
        const Change *change = &g_array_index(history->changes, Change, i);
        copies -= change->node == node && change->index == contest->function.index ? change->sign : 0;
    }
    return copies;
}

static void keep_lightest(Contest *contest, DataId index)
{
    SortHistory *history = contest->history;
    contest->function = weight_function(contest->allocation, index, FOR_MOVING);
    contest->weight = INFINITY;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contest->listed; i++) {
        NodeId node = contest->tied[i];
        if (!history->is_tied[node])
            continue;
        history->is_tied[node] = false;
        const Change *change = history->earliest[node];
        int32_t copies = copies_at_sort(contest, node);
        float weight = scales_add_terms(&contest->function,
                                        change ? change->before : scales_terms_of(&contest->function, node), copies);
        if (weight > contest->weight)
            continue;
        if (weight < contest->weight)
            kept = contest->some_changed = contest->some_hold = 0;
        contest->weight = weight;
        contest->some_changed |= change != NULL;
        contest->some_hold |= copies > 0;
        contest->tied[kept++] = node;
    }
    for (uint32_t i = 0; i < kept; i++)
        history->is_tied[contest->tied[i]] = true;
    contest->listed = contest->left = kept;
}

/* The same, if those without a copy of the index are known to tie. False if not, or if there is none. */
static bool drop_holders(Contest *contest, DataId index)
{
    SortHistory *history = contest->history;
    IndexSpreads *spreads = contest->allocation->caches->spreads;
    const Spread *spread = index_spread(spreads, contest->allocation, index);
    if (contest->some_changed || contest->some_hold ||
        g_array_index(spreads->shapes, Shape, spread->shape).index_mean != contest->function.index_mean)
        return false;
    const Holder *holders = spread_holders(spreads, spread);
    uint32_t count = 0;
    for (uint32_t i = 0; i < spread->holders; i++) {
        history->dropped[count] = holders[i].node;
        count += history->is_tied[holders[i].node];
    }
    if (count == contest->left)
        return false;
    /* Rounding may hide a copy. */
    for (uint32_t i = 0; i < count; i++)
        if (weight_holding(&contest->function, history->dropped[i], 1, 0) == contest->weight)
            return false;
    for (uint32_t i = 0; i < count; i++)
        history->is_tied[history->dropped[i]] = false;
    contest->left -= count;
    return true;
}

/* Returns the first sort that saw the model as that one did. */
static uint32_t go_back_to(Contest *contest, uint32_t sort)
{
    SortHistory *history = contest->history;
    for (; contest->change > 0; contest->change--) {
        const Change *change = &g_array_index(history->changes, Change, contest->change - 1);
        if (change->sorts <= sort)
            return change->sorts;
        history->earliest[change->node] = change;
        contest->some_changed |= history->is_tied[change->node];
    }
    return 0;
}

/* The nodes are tied for the last sort. */
static Contest start_contest(SortHistory *history, const RoutingAllocation *allocation, NodeId *tied, uint32_t count)
{
    DataId index = ids_at(history->sorts, history->sorts->len - 1);
    Contest contest = { history,
                        allocation,
                        tied,
                        count,
                        count,
                        history->changes->len,
                        .function = weight_function(allocation, index, FOR_MOVING) };
    contest.weight = weight_of(&contest.function, tied[0]);
    for (uint32_t i = 0; i < count; i++) {
        history->is_tied[tied[i]] = true;
        history->earliest[tied[i]] = NULL;
        contest.some_hold |= contest.function.counts->copies[tied[i]] > 0;
    }
    if (history->last_search->len < allocation->indices->len)
        g_array_set_size(history->last_search, allocation->indices->len);
    g_array_index(history->last_search, uint64_t, index) = ++history->searches;
    return contest;
}

NodeId sort_history_first_of(SortHistory *history, const RoutingAllocation *allocation, NodeId *tied, uint32_t count)
{
    if (count == 1)
        return tied[0];
    Contest contest = start_contest(history, allocation, tied, count);
    uint64_t *last_search = &g_array_index(history->last_search, uint64_t, 0);
    const uint64_t search = history->searches;
    const DataId *sorts = &g_array_index(history->sorts, DataId, 0);
    for (uint32_t end = history->sorts->len - 1; end > 0 && contest.left > 1;) {
        uint32_t first = go_back_to(&contest, end - 1);
        for (; end > first && contest.left > 1; end--) {
            DataId index = sorts[end - 1];
            /* A later sort by the index has left them tied. */
            if (last_search[index] == search && !contest.some_changed)
                continue;
            last_search[index] = search;
            if (!drop_holders(&contest, index))
                keep_lightest(&contest, index);
        }
    }
    NodeId first = ID_NONE;
    for (uint32_t i = contest.listed; i-- > 0;) {
        first = history->is_tied[tied[i]] ? tied[i] : first;
        history->is_tied[tied[i]] = false;
    }
    return first;
}
