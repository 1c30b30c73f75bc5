/* Indices that take up what is left of each node's copies and bytes. */
#include "models/import/elasticsearch/inference/fit.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

enum { FITTING_ROUNDS = 100 };

/* A copy in each of three zones, and one that is left over. */
enum { MOST_PLACED = 4 };

typedef struct {
    int nodes[MOST_PLACED];
    unsigned placed, unassigned;
    int tier;
    double size_bytes;
} SyntheticShard;

/* `lone` counts down the shards that are to be made without their replicas. */
static void fill_tier(CountFit *fit, GArray *shards, int tier, double *lone)
{
    for (unsigned host = shards->len;;) {
        SyntheticShard shard = { .tier = tier, .size_bytes = GIB };
        bool is_lone = *lone >= 1 && fit->members[tier]->len > 1;
        while (shard.placed < (is_lone ? 1 : fit->width) && fit_place(fit, tier, shard.nodes, shard.placed))
            shard.placed++;
        if (shard.placed == 0)
            return;
        *lone -= is_lone;
        /* A copy that is left over joins another shard if it can, lest the loss of its node seem to lose data. */
        bool is_left_over = shard.placed == 1 && !is_lone;
        SyntheticShard *other = NULL;
        while (is_left_over && !other && host < shards->len) {
            other = &g_array_index(shards, SyntheticShard, host++);
            bool has_room = other->placed > 1 && other->placed < MOST_PLACED;
            other = has_room && fit_may_join(fit, other->nodes, other->placed, shard.nodes[0]) ? other : NULL;
        }
        if (other)
            other->nodes[other->placed++] = shard.nodes[0];
        else
            g_array_append_val(shards, shard);
    }
}

static GArray *synthesize_shards(CountFit *fit)
{
    GArray *shards = g_array_new(FALSE, FALSE, sizeof(SyntheticShard));
    /* Unassigned copies are most likely replicas beyond a tier's one node, or a cluster's two. */
    double lone = fit->data_nodes > 2 ? fit->unassigned : 0;
    for (unsigned tier = 0; tier < fit->tier_count; tier++)
        lone -= fit->members[tier]->len == 1 ? fit->left[g_array_index(fit->members[tier], int, 0)] : 0;
    for (int tier = 0; tier < (int)fit->tier_count; tier++)
        fill_tier(fit, shards, tier, &lone);
    return shards;
}

/* A shard's first node is the one with the most copies left, which in a pair of nodes is always the same. */
static void spread_primaries(GArray *shards, unsigned node_count)
{
    g_autofree int *surplus = g_new0(int, node_count);
    EACH_ITEM (shards, SyntheticShard, shard) {
        for (unsigned i = 1; i < shard->placed; i++) {
            int node = shard->nodes[i];
            if (surplus[node] < surplus[shard->nodes[0]]) {
                shard->nodes[i] = shard->nodes[0];
                shard->nodes[0] = node;
            }
        }
        surplus[shard->nodes[0]] += (int)shard->placed;
        for (unsigned i = 0; i < shard->placed; i++)
            surplus[shard->nodes[i]]--;
    }
}

/* To the shards with the fewest copies first. Returns how many found no shard. */
static double add_unassigned(GArray *shards, double count)
{
    for (unsigned copies = 1; copies < SCENARIO_MAX_COPIES; copies++)
        for (unsigned i = 0; i < shards->len && count >= 1; i++) {
            SyntheticShard *shard = &g_array_index(shards, SyntheticShard, i);
            if (shard->placed + shard->unassigned == copies) {
                shard->unassigned++;
                count--;
            }
        }
    return count;
}

/* Scales each shard, again and again, by how far its nodes are from their totals. */
static void fit_sizes(const CountFit *fit, GArray *shards)
{
    for (int round = 0; round < FITTING_ROUNDS; round++) {
        g_autofree double *held_bytes = g_new0(double, fit->elastic->nodes->len);
        EACH_ITEM (shards, SyntheticShard, shard)
            for (unsigned i = 0; i < shard->placed; i++)
                held_bytes[shard->nodes[i]] += shard->size_bytes;
        EACH_ITEM (shards, SyntheticShard, shard) {
            double sum = 0, least = INFINITY;
            for (unsigned i = 0; i < shard->placed; i++) {
                double wanted = fit->left_bytes[shard->nodes[i]];
                double held = held_bytes[shard->nodes[i]], factor = wanted >= 0 && held > 0 ? wanted / held : 1;
                sum += factor;
                least = fmin(least, factor);
            }
            /* The last round leaves no node above its total. */
            shard->size_bytes *= round + 1 < FITTING_ROUNDS ? sum / shard->placed : least;
        }
    }
}

/* An index has at most one copy on a node, so that its spread gives the balancer no cause to move it. */
static void gather_in_indices(ImportedCluster *imported, const GArray *shards)
{
    g_autofree unsigned *last_index = g_new0(unsigned, imported->nodes->len);
    ImportedData *data = NULL;
    unsigned listed = imported->data->len;
    EACH_ITEM (shards, const SyntheticShard, shard) {
        bool fits = data && data->copies == shard->placed + shard->unassigned && shard->tier == shard[-1].tier;
        for (unsigned k = 0; k < shard->placed; k++)
            fits &= last_index[shard->nodes[k]] != imported->data->len;
        if (!data || !fits) {
            g_autofree char *name = g_strdup_printf("invented-%u", imported->data->len - listed + 1);
            data = imported_add_data(imported, name, shard->placed + shard->unassigned);
        }
        g_array_append_val(data->sizes_bytes, shard->size_bytes);
        g_array_append_vals(data->placement, shard->nodes, shard->placed);
        for (unsigned k = 0; k < shard->placed; k++)
            last_index[shard->nodes[k]] = imported->data->len;
        for (unsigned k = 0; k < shard->unassigned; k++)
            g_array_append_vals(data->placement, &(int){ IMPORTED_NO_NODE }, 1);
    }
}

void fit_synthesize_indices(CountFit *fit)
{
    ImportedCluster *imported = fit->elastic->imported;
    unsigned listed = imported->data->len;
    g_autoptr(GArray) shards = synthesize_shards(fit);
    double left_out = add_unassigned(shards, fit->unassigned);
    spread_primaries(shards, imported->nodes->len);
    fit_sizes(fit, shards);
    gather_in_indices(imported, shards);
    if (shards->len > 0)
        imported_assume(
            imported, "%s invented, with %s, to fit each node's count of copies and its bytes (add %s_cat/shards)",
            listed > 0 ? "the dumps list only a part of the copies, so more indices are" : "the indices are",
            fit->has_copy_in_each_zone ? "a copy in each zone" : "one replica", listed > 0 ? "all of " : "");
    if (left_out >= 1)
        imported_assume(imported, "%.0f of the %.0f unassigned copies do not exist", left_out,
                        fit->elastic->unassigned);
}
