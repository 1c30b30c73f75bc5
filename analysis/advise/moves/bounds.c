#include "analysis/advise/moves/bounds.h"

#include "models/cluster/policy.h"

/* Keeps a figure clear of a strict bound after it is rounded. */
#define JUST_BELOW (1 - 1e-6)

static const Burdens unbounded = { { INFINITY, INFINITY, INFINITY, INFINITY } };

static const struct {
    const char *skew, *of_node;
} figures[BURDENS] = {
    [BURDEN_SHARDS] = { "shard_skew", "copies" },
    [BURDEN_DISK] = { "disk_skew", "disk_used" },
    [BURDEN_LEADERS] = { "leader_skew", "leaders" },
    [BURDEN_LOAD] = { "load_skew", NULL },
};

bool node_bounds_cover(const NodeBounds *bounds, NodeId node)
{
    return node_is_up(bounds->cluster, node) && cluster_node(bounds->cluster, node)->spec->holds_data;
}

Burdens copy_burdens(const Cluster *cluster, ShardId id, NodeId node)
{
    const Shard *shard = cluster_shard(cluster, id);
    Load load = shard_load(shard);
    bool leads = shard->leader == node;
    double reads = cluster->policy_type->reads_at_leader ? (double)leads : 1.0 / MAX(shard->serving, 1);
    bool is_cached = cluster_data(cluster, shard->data)->backing == BACKING_CACHED;
    return (Burdens){ { [BURDEN_SHARDS] = 1,
                        [BURDEN_DISK] = is_cached ? 0 : shard_disk_bytes(cluster, id),
                        [BURDEN_LEADERS] = leads,
                        [BURDEN_LOAD] = load.write_bytes_s + reads * load.read_bytes_s } };
}

/* A skew compares disks by the share that is in use. */
static double scale_of(const Node *node, Burden burden)
{
    return burden == BURDEN_DISK ? node->spec->disk_capacity_bytes : 1;
}

static void follow_means(NodeBounds *bounds)
{
    const Cluster *cluster = bounds->cluster;
    g_autofree Burdens *sums = g_new0(Burdens, cluster->record->tiers->len);
    g_autofree uint32_t *counts = g_new0(uint32_t, cluster->record->tiers->len);
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        const Node *node = cluster_node(cluster, id);
        if (!node_bounds_cover(bounds, id))
            continue;
        counts[node->tier]++;
        for (Burden burden = 0; burden < BURDENS; burden++)
            sums[node->tier].of[burden] += bounds->borne[id].of[burden] / scale_of(node, burden);
    }
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        const Node *node = cluster_node(cluster, id);
        bounds->most[id] = unbounded;
        for (Burden burden = 0; node_bounds_cover(bounds, id) && burden < BURDENS; burden++) {
            double mean = sums[node->tier].of[burden] / counts[node->tier] * scale_of(node, burden);
            double most =
                fmin(bounds->fixed[id].of[burden], mean > 0 ? mean * bounds->skews[node->tier].of[burden] : INFINITY);
            bounds->most[id].of[burden] = burden == BURDEN_SHARDS || burden == BURDEN_LEADERS ? floor(most) : most;
        }
    }
}

void node_bounds_shift(NodeBounds *bounds, const Burdens *burdens, NodeId from, NodeId to)
{
    for (Burden burden = 0; burden < BURDENS; burden++) {
        bounds->borne[from].of[burden] -= burdens->of[burden];
        bounds->borne[to].of[burden] += burdens->of[burden];
    }
    follow_means(bounds);
}

static void lower(double *bound, double value)
{
    *bound = fmin(*bound, value);
}

static void apply_line(NodeBounds *bounds, NodeId id, LineSubject subject, double most)
{
    const Node *node = cluster_node(bounds->cluster, id);
    const char *tier = g_array_index(bounds->cluster->record->tiers, RecordTier, node->tier).name;
    if ((subject.node && !g_str_equal(subject.node, node->name)) || (subject.tier && !g_str_equal(subject.tier, tier)))
        return;
    for (Burden burden = 0; burden < BURDENS; burden++) {
        if (g_str_equal(subject.figure, figures[burden].skew))
            lower(&bounds->skews[node->tier].of[burden], most);
        if (g_strcmp0(subject.figure, figures[burden].of_node) == 0)
            lower(&bounds->fixed[id].of[burden], most);
    }
    if (g_str_equal(subject.figure, "peak_disk"))
        lower(&bounds->fixed[id].of[BURDEN_DISK], most * node->spec->disk_capacity_bytes);
}

static void add_node(NodeBounds *bounds, NodeId id, Aim aim)
{
    const Node *node = cluster_node(bounds->cluster, id);
    bounds->borne[id] = (Burdens){ { [BURDEN_SHARDS] = node->serving,
                                     [BURDEN_DISK] = disk_used(bounds->cluster, id),
                                     [BURDEN_LEADERS] = node->leaders,
                                     [BURDEN_LOAD] = node->read_bytes_s + node->write_bytes_s } };
    bounds->fixed[id] = unbounded;
    /* Whatever the lines say, no move may fill a disk. */
    bounds->fixed[id].of[BURDEN_DISK] = policy_full_bytes(bounds->cluster, id) * JUST_BELOW;
    for (size_t line = 0; line < aim.scenario->expectation_count; line++) {
        Comparison comparison = aim.scenario->expectations[line].comparison;
        LineSubject subject = expectations_line_subject(aim.lines, line);
        if (comparison == COMPARE_LT || comparison == COMPARE_LE || comparison == COMPARE_EQ)
            apply_line(bounds, id, subject, subject.wanted.number * (comparison == COMPARE_LT ? JUST_BELOW : 1));
    }
}

NodeBounds node_bounds_new(const Cluster *cluster, Aim aim, Arena *arena)
{
    guint nodes = cluster->nodes->len, tiers = cluster->record->tiers->len;
    NodeBounds bounds = { cluster, arena_alloc(arena, nodes, sizeof(Burdens)),
                          arena_alloc(arena, nodes, sizeof(Burdens)), arena_alloc(arena, nodes, sizeof(Burdens)),
                          .skews = arena_alloc(arena, tiers, sizeof(Burdens)) };
    for (guint tier = 0; tier < tiers; tier++)
        bounds.skews[tier] = unbounded;
    for (NodeId id = 0; id < nodes; id++)
        if (node_bounds_cover(&bounds, id))
            add_node(&bounds, id, aim);
    for (Burden burden = 0; burden < BURDENS; burden++) {
        for (NodeId id = 0; id < nodes; id++)
            bounds.unit.of[burden] += bounds.borne[id].of[burden] / nodes;
        bounds.unit.of[burden] = fmax(bounds.unit.of[burden], 1);
    }
    follow_means(&bounds);
    return bounds;
}
