#include "models/elasticsearch/fast/sort_history.h"

#include <float.h>
#include <string.h>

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

/* A link in a node's list of the indices that it holds, among those that have been sorted by. */
typedef struct {
    DataId index;
    uint32_t next;
} Holding;

/* What the history has to do with a node. */
typedef struct {
    uint32_t first_holding; /* 0 if none */
    uint32_t changes;       /* how many had been made, with its latest */
    bool has_lost;          /* a copy, so that its list may be too long */
} NodeNotes;

typedef struct {
    uint64_t listed_in, searched_in; /* the `clock` at the last start and the last search that came to the index */
    uint32_t sorts;                  /* how many had been made, with its latest */
} IndexNotes;

struct SortHistory {
    uint32_t node_room;
    GArray *sorts;    /* DataId */
    GArray *changes;  /* Change */
    uint32_t noted;   /* how many of the sorts the following know of */
    GArray *notes;    /* IndexNotes, by index */
    GArray *holdings; /* Holding */
    NodeNotes *of_node;
    float common_mean; /* of the indices; NaN if they differ */
    uint64_t clock, started;
    /* By node, for one search. */
    bool *is_tied;
    const Change **earliest; /* the first of its changes after the sort at hand, or NULL */
};

SortHistory *sort_history_new(uint32_t node_room)
{
    SortHistory *history = g_new(SortHistory, 1);
    *history = (SortHistory){ .node_room = node_room,
                              .sorts = ids_new(),
                              .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
                              .holdings = g_array_new(FALSE, FALSE, sizeof(Holding)),
                              .of_node = g_new(NodeNotes, node_room),
                              .notes = g_array_new(FALSE, TRUE, sizeof(IndexNotes)),
                              .is_tied = g_new0(bool, node_room),
                              .earliest = g_new(const Change *, node_room) };
    return history;
}

void sort_history_free(SortHistory *history)
{
    g_array_unref(history->sorts);
    g_array_unref(history->changes);
    g_array_unref(history->notes);
    g_array_unref(history->holdings);
    g_free(history->of_node);
    g_free(history->is_tied);
    g_free((void *)history->earliest);
    g_free(history);
}

void sort_history_start(SortHistory *history, const RoutingAllocation *allocation)
{
    history->sorts->len = history->changes->len = history->noted = 0;
    history->started = ++history->clock;
    memset(history->of_node, 0, history->node_room * sizeof *history->of_node);
    g_array_set_size(history->holdings, 1);
    g_array_set_size(history->notes, allocation->indices->len);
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
    history->of_node[copy->node].changes = history->of_node[target].changes = history->changes->len;
    history->of_node[copy->node].has_lost = true;
    Holding gained = { copy->index, history->of_node[target].first_holding };
    history->of_node[target].first_holding = g_array_append_val(history->holdings, gained)->len - 1;
}

static void list_holdings(SortHistory *history, const RoutingAllocation *allocation, DataId index, bool is_first)
{
    IndexSpreads *spreads = allocation->caches->spreads;
    const Spread *spread = index_spread(spreads, allocation, index);
    float mean = spread_mean(spreads, spread);
    history->common_mean = is_first || history->common_mean == mean ? mean : NAN;
    const Holder *holders = spread_holders(spreads, spread);
    uint32_t link = history->holdings->len;
    g_array_set_size(history->holdings, link + spread->holders);
    for (uint32_t i = 0; i < spread->holders; i++, link++) {
        uint32_t *first = &history->of_node[holders[i].node].first_holding;
        g_array_index(history->holdings, Holding, link) = (Holding){ index, *first };
        *first = link;
    }
}

static void note_new_sorts(SortHistory *history, const RoutingAllocation *allocation)
{
    for (uint32_t sort = history->noted; sort < history->sorts->len; sort++) {
        IndexNotes *notes = &g_array_index(history->notes, IndexNotes, ids_at(history->sorts, sort));
        if (notes->listed_in != history->started)
            list_holdings(history, allocation, ids_at(history->sorts, sort), sort == 0);
        notes->listed_in = history->started;
        notes->sorts = sort + 1;
    }
    history->noted = history->sorts->len;
}

/* The nodes that no sort has told apart yet, going back from the last. */
typedef struct {
    SortHistory *history;
    const RoutingAllocation *allocation;
    NodeId *tied;            /* in the model's order, with some that have dropped out */
    uint32_t listed, left;   /* in that; those of them that have not */
    uint32_t change;         /* the first that came after the sort at hand */
    bool some_changed;       /* one of them has such a change */
    WeightFunction function; /* of the last sort that they were weighed for */
    float plain_mean;        /* an index of this mean leaves tied those that do not hold it, and no other; or NaN */
} Contest;

/* The function's mean, if none of the nodes holds its index and rounding would hide no copy on them; or else NaN. */
static float plain_mean_of(const WeightFunction *function, const NodeId *tied, uint32_t count)
{
    float weight = weight_of(function, tied[0]);
    /* A plain weight is rounded at about its own size, or that of its index's term. */
    bool shows = function->plain && function->index_factor * (1 - 8 * FLT_EPSILON * (function->index_mean + 1)) >
                                        8 * FLT_EPSILON * fabsf(weight);
    int32_t copies = 0;
    for (uint32_t i = 0; i < count; i++)
        copies |= function->counts->copies[tied[i]];
    bool is_plain = copies == 0;
    for (uint32_t i = 0; !shows && i < count; i++)
        is_plain &= weight_holding(function, tied[i], 1, 0) > weight;
    return is_plain ? function->index_mean : NAN;
}

static float weight_at_sort(const Contest *contest, NodeId node)
{
    const SortHistory *history = contest->history;
    if (!history->earliest[node])
        return weight_of(&contest->function, node);
    int32_t copies = contest->function.counts->copies[node];
    for (uint32_t i = contest->change; i < history->changes->len; i++) {
        const Change *change = &g_array_index(history->changes, Change, i);
        copies -= change->node == node && change->index == contest->function.index ? change->sign : 0;
    }
    return scales_add_terms(&contest->function, history->earliest[node]->before, copies);
}

static void keep_lightest(Contest *contest, DataId index)
{
    SortHistory *history = contest->history;
    contest->function = weight_function(contest->allocation, index, FOR_MOVING);
    float least = INFINITY;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contest->listed; i++) {
        NodeId node = contest->tied[i];
        if (!history->is_tied[node])
            continue;
        history->is_tied[node] = false;
        float weight = weight_at_sort(contest, node);
        kept = weight < least ? 0 : kept;
        least = MIN(weight, least);
        contest->tied[kept] = node;
        kept += weight == least;
    }
    contest->listed = contest->left = kept;
    contest->some_changed = false;
    for (uint32_t i = 0; i < kept; i++) {
        history->is_tied[contest->tied[i]] = true;
        contest->some_changed |= history->earliest[contest->tied[i]] != NULL;
    }
    contest->plain_mean = plain_mean_of(&contest->function, contest->tied, kept);
}

/* The same, if those without a copy of the index are known to tie. False if not, or if there is none. */
static bool drop_holders(Contest *contest, DataId index)
{
    IndexSpreads *spreads = contest->allocation->caches->spreads;
    const Spread *spread = index_spread(spreads, contest->allocation, index);
    if (contest->some_changed || spread_mean(spreads, spread) != contest->plain_mean)
        return false;
    const Holder *holders = spread_holders(spreads, spread);
    bool *is_tied = contest->history->is_tied;
    uint32_t count = spread->holders;
    uint32_t dropping = 0;
    for (uint32_t i = 0; i < count; i++)
        dropping += is_tied[holders[i].node];
    if (dropping == contest->left)
        return false;
    for (uint32_t i = 0; i < count; i++)
        is_tied[holders[i].node] = false;
    contest->left -= dropping;
    return true;
}

static void undo_changes_after(Contest *contest, uint32_t sort)
{
    SortHistory *history = contest->history;
    for (; contest->change > 0; contest->change--) {
        const Change *change = &g_array_index(history->changes, Change, contest->change - 1);
        if (change->sorts <= sort)
            return;
        history->earliest[change->node] = change;
        contest->some_changed |= history->is_tied[change->node];
    }
}

/* Through the first `sorts`. */
static NodeId go_back(Contest *contest, uint32_t sorts)
{
    SortHistory *history = contest->history;
    for (uint32_t i = 0; i < contest->listed; i++) {
        history->is_tied[contest->tied[i]] = true;
        history->earliest[contest->tied[i]] = NULL;
    }
    uint64_t search = ++history->clock;
    for (uint32_t sort = sorts; contest->left > 1 && sort-- > 0;) {
        DataId index = ids_at(history->sorts, sort);
        IndexNotes *notes = &g_array_index(history->notes, IndexNotes, index);
        undo_changes_after(contest, sort);
        /* A later sort by the index has left them tied. */
        if (notes->searched_in == search && !contest->some_changed)
            continue;
        notes->searched_in = search;
        if (!drop_holders(contest, index))
            keep_lightest(contest, index);
    }
    NodeId first = ID_NONE;
    for (uint32_t i = contest->listed; i-- > 0;) {
        first = history->is_tied[contest->tied[i]] ? contest->tied[i] : first;
        history->is_tied[contest->tied[i]] = false;
    }
    return first;
}

/* How many sorts had been made, with the latest by an index that the node holds. It may stop once over `enough`. */
static inline uint32_t sorts_up_to_holding(const SortHistory *history, NodeId node, uint32_t enough)
{
    const Holding *holdings = &g_array_index(history->holdings, Holding, 0);
    uint32_t sorts = 0;
    for (uint32_t link = history->of_node[node].first_holding; link != 0 && sorts <= enough; link = holdings[link].next)
        sorts = MAX(g_array_index(history->notes, IndexNotes, holdings[link].index).sorts, sorts);
    return sorts;
}

/* Goes back at once to the latest change of one of the nodes, or until all of them have held an index. Those that hold
 * one of the indices on the way drop out. Returns how many sorts are left to go through. */
static uint32_t drop_latest_holders(Contest *contest)
{
    const SortHistory *history = contest->history;
    uint32_t changes = 0;
    bool some_have_lost = false;
    for (uint32_t i = 0; i < contest->listed; i++) {
        changes = MAX(history->of_node[contest->tied[i]].changes, changes);
        some_have_lost |= history->of_node[contest->tied[i]].has_lost;
    }
    if (history->common_mean != contest->plain_mean || some_have_lost)
        return history->sorts->len - 1;
    uint32_t before_change = changes > 0 ? g_array_index(history->changes, Change, changes - 1).sorts : 0;
    uint32_t fewest = UINT32_MAX;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contest->listed && fewest > 0; i++) {
        uint32_t sorts = sorts_up_to_holding(history, contest->tied[i], fewest);
        sorts = MAX(sorts, before_change);
        kept = sorts < fewest ? 0 : kept;
        fewest = MIN(sorts, fewest);
        contest->tied[kept] = contest->tied[i];
        kept += sorts == fewest;
    }
    contest->listed = contest->left = kept;
    contest->change = changes;
    return fewest;
}

NodeId sort_history_first_of(SortHistory *history, const RoutingAllocation *allocation, NodeId *tied, uint32_t count)
{
    if (count == 1)
        return tied[0];
    note_new_sorts(history, allocation);
    DataId index = ids_at(history->sorts, history->sorts->len - 1);
    Contest contest = { history,
                        allocation,
                        tied,
                        count,
                        count,
                        history->changes->len,
                        .function = weight_function(allocation, index, FOR_MOVING) };
    contest.plain_mean = plain_mean_of(&contest.function, tied, count);
    uint32_t sorts = drop_latest_holders(&contest);
    return contest.left == 1 ? tied[0] : go_back(&contest, sorts);
}
