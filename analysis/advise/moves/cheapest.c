/* In a small cluster, the moves that meet the bounds with the fewest bytes, by branch and bound. Some move must mend
 * each flaw, so only those that mend the first are tried. Short plans come first, as the work is limited. */
#include <string.h>

#include "analysis/advise/moves/bounds.h"
#include "analysis/advise/moves/wave.h"
#include "sim/util/each.h"

enum { MOST_NODES = 16, MOST_MOVES = 12, MOST_STEPS = 50000 };

typedef struct {
    ManualMove move;
    uint32_t group; /* of its data set */
    Burdens burdens;
    int barred_at; /* the depth whose other branches have tried it, plus 1; or 0 */
} Option;

/* The copies of one data set, or of all. No node may end with fewer or more than any of its tier began with. */
typedef struct {
    DataId data;
    int count[MOST_NODES], least[MOST_NODES], most[MOST_NODES];
} Group;

enum { ALL_DATA = 0 };

typedef struct {
    NodeId node; /* ID_NONE if there is no flaw */
    uint32_t group;
    bool must_send; /* and not receive */
} Flaw;

typedef struct {
    NodeBounds bounds;
    NodeId nodes;
    GArray *options; /* Option, the smallest first */
    GArray *groups;  /* Group */
    bool *has_moved; /* by shard */
    ManualMove path[MOST_MOVES], best[MOST_MOVES];
    int longest, best_length, steps;
    double best_bytes;
} Hunt;

static Group *group_at(const Hunt *hunt, uint32_t group)
{
    return &g_array_index(hunt->groups, Group, group);
}

static uint32_t group_of(Hunt *hunt, DataId data)
{
    for (uint32_t group = ALL_DATA + 1; group < hunt->groups->len; group++)
        if (group_at(hunt, group)->data == data)
            return group;
    return g_array_append_vals(hunt->groups, &(Group){ .data = data }, 1)->len - 1;
}

static bool are_peers(const Hunt *hunt, NodeId node, NodeId other)
{
    const Cluster *cluster = hunt->bounds.cluster;
    return node_bounds_cover(&hunt->bounds, other) &&
           cluster_node(cluster, node)->tier == cluster_node(cluster, other)->tier;
}

static void list_options(Hunt *hunt, const Wave *wave, NodeId from)
{
    const Cluster *cluster = wave->cluster;
    EACH_ITEM (cluster_node(cluster, from)->copies, const CopyId, id) {
        const Copy *copy = cluster_copy(cluster, *id);
        if (copy->state != COPY_SERVING)
            continue;
        Option option = { { copy->shard, from, 0 },
                          group_of(hunt, cluster_shard(cluster, copy->shard)->data),
                          .burdens = copy_burdens(cluster, copy->shard, from) };
        group_at(hunt, ALL_DATA)->count[from]++;
        group_at(hunt, option.group)->count[from]++;
        for (; option.move.to < hunt->nodes; option.move.to++)
            if (are_peers(hunt, from, option.move.to) && wave_allows(wave, option.move))
                g_array_append_val(hunt->options, option);
    }
}

static void set_ranges(const Hunt *hunt, Group *group)
{
    for (NodeId node = 0; node < hunt->nodes; node++) {
        group->least[node] = group->most[node] = group->count[node];
        for (NodeId other = 0; other < hunt->nodes; other++) {
            if (!are_peers(hunt, node, other))
                continue;
            group->least[node] = MIN(group->least[node], group->count[other]);
            group->most[node] = MAX(group->most[node], group->count[other]);
        }
    }
}

static int by_bytes(const void *a, const void *b)
{
    double left = ((const Option *)a)->burdens.of[BURDEN_DISK], right = ((const Option *)b)->burdens.of[BURDEN_DISK];
    return (left > right) - (left < right);
}

static Flaw first_flaw(const Hunt *hunt)
{
    for (NodeId node = 0; node < hunt->nodes; node++)
        if (node_excess(&hunt->bounds, node, &(Burdens){ 0 }, 0) > 0)
            return (Flaw){ node, ALL_DATA, true };
    for (uint32_t id = hunt->groups->len; id-- > 0;) {
        const Group *group = group_at(hunt, id);
        for (NodeId node = 0; node < hunt->nodes; node++)
            if (group->count[node] > group->most[node] || group->count[node] < group->least[node])
                return (Flaw){ node, id, group->count[node] > group->most[node] };
    }
    return (Flaw){ .node = ID_NONE };
}

static bool mends(const Option *option, Flaw flaw)
{
    return (flaw.must_send ? option->move.from : option->move.to) == flaw.node &&
           (flaw.group == ALL_DATA || flaw.group == option->group);
}

/* No plan that goes on from here ends with fewer bytes, or within the moves that are left. */
static bool is_hopeless(const Hunt *hunt, int depth, double bytes)
{
    const Group *all = group_at(hunt, ALL_DATA);
    int moves = depth;
    for (NodeId node = 0; node < hunt->nodes; node++) {
        double over = hunt->bounds.borne[node].of[BURDEN_DISK] - hunt->bounds.most[node].of[BURDEN_DISK];
        bytes += fmax(over, 0);
        moves += MAX(all->count[node] - all->most[node], over > 0);
    }
    return bytes >= hunt->best_bytes || moves > hunt->longest;
}

static void shift(Hunt *hunt, const Option *option, NodeId from, NodeId to)
{
    node_bounds_shift(&hunt->bounds, &option->burdens, from, to);
    group_at(hunt, ALL_DATA)->count[from]--;
    group_at(hunt, ALL_DATA)->count[to]++;
    group_at(hunt, option->group)->count[from]--;
    group_at(hunt, option->group)->count[to]++;
    hunt->has_moved[option->move.shard] = to == option->move.to;
}

static void extend(Hunt *hunt, int depth, double bytes)
{
    if (is_hopeless(hunt, depth, bytes))
        return;
    Flaw flaw = first_flaw(hunt);
    if (flaw.node == ID_NONE) {
        memcpy(hunt->best, hunt->path, sizeof hunt->best);
        hunt->best_length = depth;
        hunt->best_bytes = bytes;
        return;
    }
    if (depth == hunt->longest)
        return;
    EACH_ITEM (hunt->options, Option, option) {
        double with_it = bytes + option->burdens.of[BURDEN_DISK];
        if (with_it >= hunt->best_bytes || hunt->steps == MOST_STEPS)
            break;
        if (option->barred_at || hunt->has_moved[option->move.shard] || !mends(option, flaw))
            continue;
        hunt->steps++;
        hunt->path[depth] = option->move;
        shift(hunt, option, option->move.from, option->move.to);
        extend(hunt, depth + 1, with_it);
        shift(hunt, option, option->move.to, option->move.from);
        option->barred_at = depth + 1;
    }
    EACH_ITEM (hunt->options, Option, option)
        option->barred_at = option->barred_at == depth + 1 ? 0 : option->barred_at;
}

void wave_even_out_cheaply(Wave *wave, Aim aim)
{
    const Cluster *cluster = wave->cluster;
    size_t copies = 0;
    EACH_ITEM (cluster->nodes, const Node, node)
        copies += node->serving;
    if (cluster->nodes->len > MOST_NODES || copies > MOST_COPIES_SEARCHED)
        return;
    Hunt hunt = { node_bounds_new(cluster, aim, wave->scratch),
                  cluster->nodes->len,
                  arena_array(wave->scratch, sizeof(Option)),
                  arena_array(wave->scratch, sizeof(Group)),
                  arena_alloc(wave->scratch, cluster->shards->len, sizeof(bool)),
                  .best_bytes = INFINITY };
    g_array_append_vals(hunt.groups, &(Group){ .data = ID_NONE }, 1);
    for (NodeId node = 0; node < hunt.nodes; node++)
        if (node_bounds_cover(&hunt.bounds, node))
            list_options(&hunt, wave, node);
    g_array_sort(hunt.options, by_bytes);
    EACH_ITEM (hunt.groups, Group, group)
        set_ranges(&hunt, group);
    for (hunt.longest = 1; hunt.longest <= MOST_MOVES; hunt.longest++)
        extend(&hunt, 0, 0);
    for (int i = 0; i < hunt.best_length; i++)
        wave_add(wave, hunt.best[i]);
}
