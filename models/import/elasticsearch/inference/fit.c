#include "models/import/elasticsearch/inference/fit.h"

#include "sim/util/each.h"
#include "sim/util/units.h"

/* Of many nodes only some are compared, from all over the list: the stride is a prime above any count of nodes. */
enum { MOST_COMPARED = 256, STRIDE = 100003 };
/* A hundred times the default of cluster.max_shards_per_node. */
enum { MOST_COPIES_ON_A_NODE = 100000 };
/* Dumps of two moments differ by so many of their copies. */
#define ODD_SHARE 0.05

static int zone_of(const CountFit *fit, int node)
{
    return fit->zones ? fit->zones->of[node] : 0;
}

bool fit_may_join(const CountFit *fit, const int *nodes, unsigned placed, int node)
{
    unsigned zones = fit->zones ? fit->zones->count : 1, in_zone = 1;
    for (unsigned i = 0; i < placed; i++) {
        if (nodes[i] == node)
            return false;
        in_zone += zone_of(fit, nodes[i]) == zone_of(fit, node);
    }
    return in_zone <= (placed + zones) / zones;
}

/* In the zone with the most copies left, the node with the most. Ties go round from a random turn. */
bool fit_place(CountFit *fit, int tier, int *nodes, unsigned placed)
{
    int best = IMPORTED_NO_NODE;
    double best_score = -INFINITY;
    unsigned count = fit->members[tier]->len, stride = count > MOST_COMPARED ? STRIDE % count : 1;
    unsigned at = g_rand_int(fit->turns) % count;
    for (unsigned step = 0; step < count && (step < MOST_COMPARED || best == IMPORTED_NO_NODE); step++) {
        int node = g_array_index(fit->members[tier], int, at);
        at = at + stride < count ? at + stride : at + stride - count;
        double score = fit->zone_left[tier][zone_of(fit, node)] * MOST_COPIES_ON_A_NODE + fit->left[node];
        if (fit->left[node] >= 1 && score > best_score && fit_may_join(fit, nodes, placed, node)) {
            best = node;
            best_score = score;
        }
    }
    if (best == IMPORTED_NO_NODE)
        return false;
    nodes[placed] = best;
    fit->left[best]--;
    fit->zone_left[tier][zone_of(fit, best)]--;
    return true;
}

static Groups *tiers_by_role(const Elastic *elastic, const double *copies)
{
    g_autofree const char **roles = g_new0(const char *, elastic->nodes->len);
    for (unsigned node = 0; node < elastic->nodes->len; node++)
        roles[node] = elastic_tier_role(elastic, node);
    return groups_by_key(elastic->imported, roles, copies);
}

/* `copies` has the nodes' counts. */
static CountFit fit_start(Elastic *elastic, const double *copies, const Groups *tiers, const Groups *zones)
{
    CountFit fit = {
        .elastic = elastic,
        .left = arena_own(elastic->arena, groups_count_placed(elastic->imported), g_free),
        .left_bytes = arena_own(elastic->arena, imported_placed_bytes(elastic->imported), g_free),
        .unassigned = fmax(elastic->unassigned - elastic->listed[COPY_UNASSIGNED], 0),
        .tier_count = tiers ? tiers->count : 1,
        .zones = zones,
        .has_copy_in_each_zone = zones && elastic_zones_hold_alike(zones),
        .turns = arena_own(elastic->arena, g_rand_new_with_seed(1), (GDestroyNotify)g_rand_free),
    };
    fit.width = zones && fit.has_copy_in_each_zone ? zones->count : 2;
    for (unsigned tier = 0; tier < fit.tier_count; tier++)
        fit.members[tier] = arena_array(elastic->arena, sizeof(int));
    for (int i = 0; i < (int)elastic->nodes->len; i++) {
        const Sighting *node = elastic_node(elastic, (unsigned)i);
        double bytes = isnan(node->shard_bytes) ? node->used_bytes : node->shard_bytes;
        fit.left_bytes[i] = isnan(bytes) ? NAN : fmax(bytes - fit.left_bytes[i], 0);
        fit.left[i] = fmax(copies[i] - fit.left[i], 0);
        fit.data_nodes += copies[i] >= 0;
        if (copies[i] > 0) {
            int tier = tiers ? tiers->of[i] : 0;
            g_array_append_val(fit.members[tier], i);
            fit.zone_left[tier][zone_of(&fit, i)] += fit.left[i];
        }
    }
    return fit;
}

typedef struct {
    double counted, placed; /* on the nodes that have a count */
    double most;
} NodeCounts;

static NodeCounts sum_node_counts(const Elastic *elastic)
{
    g_autofree double *placed = groups_count_placed(elastic->imported);
    NodeCounts sums = { 0 };
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        const Sighting *node = elastic_node(elastic, i);
        if (node->copies > 0 || (node->copies == 0 && node->holds_data))
            sums = (NodeCounts){ sums.counted + floor(node->copies), sums.placed + placed[i],
                                 fmax(sums.most, node->copies) };
    }
    return sums;
}

/* A node counts the copies that are initialising on it. */
static bool lacks_copies(const Elastic *elastic, NodeCounts sums)
{
    return sums.counted - sums.placed - elastic->listed[COPY_INITIALIZING] > ODD_SHARE * sums.counted;
}

/* Tables that were asked for with bytes=kb do not say so, but then differ a thousandfold from the others. */
static bool check_units_agree(const Elastic *elastic, GError **error)
{
    g_autofree double *placed_bytes = imported_placed_bytes(elastic->imported);
    double counted = 0, placed = 0;
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        counted += fmax(elastic_node(elastic, i)->shard_bytes, 0);
        placed += elastic_node(elastic, i)->shard_bytes >= 0 ? placed_bytes[i] : 0;
    }
    double least = fmin(counted, placed), most = fmax(counted, placed);
    return !elastic->has_bare_sizes || least == 0 || most < least * KIB / 2 ||
           input_error("import", error,
                       "the shards add up to %s and the nodes count %s, so the sizes without a unit are not bytes; "
                       "name the unit, as in --bytes kb",
                       units_bytes(placed).text, units_bytes(counted).text);
}

static void leave_to_allocator(const Elastic *elastic)
{
    imported_assume(elastic->imported, "the shards start where the allocator settles them (add _cat/shards)");
    unsigned lacking = 0;
    EACH_POINTER (elastic->drawn, const ListedIndex, index)
        lacking += index->lacks_copies && index->data->copies <= elastic->nodes->len;
    if (lacking > 0)
        imported_assume(elastic->imported,
                        "%u indices that are not green start with all copies that find a node (add _cat/shards)",
                        lacking);
}

static void fit_to(Elastic *elastic, bool deals)
{
    elastic->is_fitted = true;
    g_autofree double *copies = elastic_count_copies(elastic);
    for (unsigned i = 0; i < elastic->nodes->len; i++)
        if (elastic_node(elastic, i)->copies > 0)
            copies[i] = fmax(copies[i], floor(elastic_node(elastic, i)->copies));
    elastic_infer_awareness(elastic, copies);
    g_autoptr(Groups) zones = elastic_aware_zones(elastic, copies);
    g_autoptr(Groups) roles = tiers_by_role(elastic, copies);
    g_autoptr(Groups) tiers = zones && elastic_zones_hold_alike(zones) ? NULL : elastic_find_tiers(elastic, copies);
    CountFit fit = fit_start(elastic, copies, tiers ? tiers : roles, zones);
    if (deals)
        fit_deal_indices(&fit);
    if (!deals || lacks_copies(elastic, sum_node_counts(elastic)))
        fit_synthesize_indices(&fit);
    elastic_keep_in_tiers(elastic, tiers);
}

bool elastic_fit_counts(Elastic *elastic, GError **error)
{
    ImportedCluster *imported = elastic->imported;
    NodeCounts sums = sum_node_counts(elastic);
    bool deals = imported->data->len > 0 && !elastic->is_placed;
    /* The allocator follows the indices' own filters. */
    if (deals && (sums.counted < 1 || elastic->has_index_settings)) {
        leave_to_allocator(elastic);
        return true;
    }
    if (imported->data->len == 0 && sums.counted < 1) {
        imported_assume(imported, "there is no index, as no dump lists or counts shards (add _cat/shards)");
        return true;
    }
    if (!lacks_copies(elastic, sums))
        return check_units_agree(elastic, error);
    /* Each copy of the fullest node will be of another index. */
    PlacedCounts counts = { sums.most, fmax(sums.counted / 2, sums.most), sums.counted };
    double dealt = 0;
    for (unsigned i = 0; deals && i < imported->data->len; i++) {
        const ImportedData *data = imported->data->pdata[i];
        dealt += (double)data->sizes_bytes->len * data->copies;
    }
    counts.copies = fmax(counts.copies, dealt);
    if (!imported_check_placed(counts, elastic->file, error))
        return false;
    if (sums.most > MOST_COPIES_ON_A_NODE)
        return input_error(elastic->file, error, "a node has %.0f shards; without _cat/shards the limit is %d",
                           sums.most, MOST_COPIES_ON_A_NODE);
    fit_to(elastic, deals);
    return true;
}
