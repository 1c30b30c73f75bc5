/* Indices that fit what _cat/allocation says of each node: so many copies, and so many bytes. */
#include "models/import/elastic.h"
#include "sim/units.h"

/* Of many nodes only some are compared, from all over the list: the stride is a prime above any count of nodes. */
enum { FITTING_ROUNDS = 100, MOST_COMPARED = 256, STRIDE = 100003 };
/* A hundred times the default of cluster.max_shards_per_node. */
enum { MOST_COPIES_ON_A_NODE = 100000 };

/* A copy in each of three zones, and one that is left over. */
enum { MOST_PLACED = 4 };

typedef struct {
    int nodes[MOST_PLACED];
    unsigned placed, unassigned;
    int tier;
    double size_bytes;
} Invented;

typedef struct {
    GArray *shards;
    GRand *turns;
    const Groups *zones; /* or NULL */
    unsigned width;      /* the copies of a whole shard */
    double lone;         /* shards still to be made without their replicas */
    double *left;        /* by node: copies still to be placed */

    /* Of the tier that is being filled. */
    GArray *members;
    double zone_left[MOST_GROUPS];
} Invention;

static int zone_of(const Invention *invention, int node)
{
    return invention->zones ? invention->zones->of[node] : 0;
}

static bool may_join(const Invention *invention, const Invented *shard, int node)
{
    unsigned zones = invention->zones ? invention->zones->count : 1, in_zone = 1;
    for (unsigned i = 0; i < shard->placed; i++) {
        if (shard->nodes[i] == node)
            return false;
        in_zone += zone_of(invention, shard->nodes[i]) == zone_of(invention, node);
    }
    return shard->placed < MOST_PLACED && in_zone <= (shard->placed + zones) / zones;
}

/* In the zone with the most copies left, the node with the most. Ties go round from a random turn. */
static int pick_node(Invention *invention, const Invented *shard)
{
    int best = PICTURE_NO_NODE;
    double best_score = 0;
    unsigned count = invention->members->len, stride = count > MOST_COMPARED ? STRIDE % count : 1;
    unsigned at = g_rand_int(invention->turns) % count;
    for (unsigned step = 0; step < count && (step < MOST_COMPARED || best == PICTURE_NO_NODE); step++) {
        int node = g_array_index(invention->members, int, at);
        at = at + stride < count ? at + stride : at + stride - count;
        double score = invention->zone_left[zone_of(invention, node)] * MOST_COPIES_ON_A_NODE + invention->left[node];
        if (invention->left[node] >= 1 && score > best_score && may_join(invention, shard, node)) {
            best = node;
            best_score = score;
        }
    }
    return best;
}

static void fill_tier(Invention *invention, int tier)
{
    GArray *shards = invention->shards;
    for (unsigned host = shards->len;;) {
        Invented shard = { .tier = tier, .size_bytes = GIB };
        bool is_lone = invention->lone >= 1;
        for (int node = 0; shard.placed < (is_lone ? 1 : invention->width) &&
                           (node = pick_node(invention, &shard)) != PICTURE_NO_NODE;) {
            shard.nodes[shard.placed++] = node;
            invention->left[node]--;
            invention->zone_left[zone_of(invention, node)]--;
        }
        if (shard.placed == 0)
            return;
        invention->lone -= is_lone;
        /* A copy that is left over joins another shard if it can, lest the loss of its node seem to lose data. */
        bool is_left_over = shard.placed == 1 && !is_lone;
        Invented *other = NULL;
        while (is_left_over && !other && host < shards->len) {
            other = &g_array_index(shards, Invented, host++);
            other = other->placed > 1 && may_join(invention, other, shard.nodes[0]) ? other : NULL;
        }
        if (other)
            other->nodes[other->placed++] = shard.nodes[0];
        else
            g_array_append_val(shards, shard);
    }
}

static GArray *invent_shards(Elastic *elastic, const double *copies, const Groups *tiers, const Groups *zones,
                             unsigned width)
{
    g_autoptr(GRand) turns = g_rand_new_with_seed(1);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(int));
    g_autofree double *left = g_memdup2(copies, elastic->nodes->len * sizeof *copies);
    unsigned data_nodes = 0;
    for (unsigned node = 0; node < elastic->nodes->len; node++)
        data_nodes += copies[node] >= 0;
    Invention invention = {
        .shards = g_array_new(FALSE, FALSE, sizeof(Invented)),
        .turns = turns,
        .zones = zones,
        .width = width,
        /* On two nodes, unassigned copies are most likely replicas beyond the number of nodes. */
        .lone = data_nodes > 2 ? elastic->unassigned : 0,
        .left = left,
        .members = members,
    };
    for (int tier = 0; tier < (tiers ? (int)tiers->count : 1); tier++) {
        g_array_set_size(members, 0);
        for (int node = 0; node < (int)elastic->nodes->len; node++) {
            if (copies[node] > 0 && (!tiers || tiers->of[node] == tier)) {
                g_array_append_val(members, node);
                invention.zone_left[zone_of(&invention, node)] += copies[node];
            }
        }
        if (members->len > 0)
            fill_tier(&invention, tier);
    }
    return invention.shards;
}

/* A shard's first node is the one with the most copies left, which in a pair of nodes is always the same. */
static void spread_primaries(GArray *shards, unsigned node_count)
{
    g_autofree int *surplus = g_new0(int, node_count);
    for (Invented *shard = (Invented *)shards->data; shard < (Invented *)shards->data + shards->len; shard++) {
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
            Invented *shard = &g_array_index(shards, Invented, i);
            if (shard->placed + shard->unassigned == copies) {
                shard->unassigned++;
                count--;
            }
        }
    return count;
}

/* Scales each shard, again and again, by how far its nodes are from their totals. */
static void fit_sizes(const Elastic *elastic, GArray *shards)
{
    Invented *first = (Invented *)shards->data, *end = first + shards->len;
    for (int round = 0; round < FITTING_ROUNDS; round++) {
        g_autofree double *held_bytes = g_new0(double, elastic->nodes->len);
        for (Invented *shard = first; shard < end; shard++)
            for (unsigned i = 0; i < shard->placed; i++)
                held_bytes[shard->nodes[i]] += shard->size_bytes;
        for (Invented *shard = first; shard < end; shard++) {
            double sum = 0, least = INFINITY;
            for (unsigned i = 0; i < shard->placed; i++) {
                const Sighting *node = elastic_node(elastic, (unsigned)shard->nodes[i]);
                double wanted = isnan(node->shard_bytes) ? node->used_bytes : node->shard_bytes;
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
static void gather_in_indices(Picture *picture, const GArray *shards)
{
    g_autofree unsigned *last_index = g_new0(unsigned, picture->nodes->len);
    PictureData *data = NULL;
    for (unsigned i = 0; i < shards->len; i++) {
        const Invented *shard = &g_array_index(shards, Invented, i);
        bool fits = data && data->copies == shard->placed + shard->unassigned && shard->tier == shard[-1].tier;
        for (unsigned k = 0; k < shard->placed; k++)
            fits &= last_index[shard->nodes[k]] != picture->data->len;
        if (!data || !fits) {
            g_autofree char *name = g_strdup_printf("invented-%u", picture->data->len + 1);
            data = picture_add_data(picture, name, shard->placed + shard->unassigned);
        }
        g_array_append_val(data->sizes_bytes, shard->size_bytes);
        g_array_append_vals(data->placement, shard->nodes, shard->placed);
        for (unsigned k = 0; k < shard->placed; k++)
            last_index[shard->nodes[k]] = picture->data->len;
        for (unsigned k = 0; k < shard->unassigned; k++)
            g_array_append_vals(data->placement, &(int){ PICTURE_NO_NODE }, 1);
    }
}

static Groups *tiers_by_role(const Elastic *elastic, const double *copies)
{
    g_autofree const char **roles = g_new0(const char *, elastic->nodes->len);
    for (unsigned node = 0; node < elastic->nodes->len; node++)
        roles[node] = elastic_tier_role(elastic, node);
    return groups_by_key(elastic->picture, roles, copies);
}

bool elastic_invent_indices(Elastic *elastic, GError **error)
{
    Picture *picture = elastic->picture;
    double copies = 0, most = 0;
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        copies += fmax(g_array_index(elastic->nodes, Sighting, i).copies, 0);
        most = fmax(most, g_array_index(elastic->nodes, Sighting, i).copies);
    }
    /* Each copy of the fullest node will be of another index. */
    if (!picture_check_placed((PlacedCounts){ most, fmax(copies / 2, most), copies }, elastic->file, error))
        return false;
    if (most > MOST_COPIES_ON_A_NODE)
        return place_fail((Place){ .file = elastic->file }, error,
                          "a node has %.0f shards; without _cat/shards the limit is %d", most, MOST_COPIES_ON_A_NODE);
    if (copies == 0) {
        picture_assume(picture, "there is no index, as no dump lists or counts shards (add _cat/shards)");
        return true;
    }
    g_autofree double *counts = elastic_count_copies(elastic);
    elastic_infer_awareness(elastic, counts);
    g_autoptr(Groups) zones = elastic_aware_zones(elastic, counts);
    bool has_copy_in_each_zone = zones && elastic_zones_hold_alike(zones);
    g_autoptr(Groups) roles = tiers_by_role(elastic, counts);
    g_autoptr(Groups) tiers = has_copy_in_each_zone ? NULL : elastic_find_tiers(elastic, counts);
    g_autoptr(GArray) shards =
        invent_shards(elastic, counts, tiers ? tiers : roles, zones, has_copy_in_each_zone ? zones->count : 2);
    double left_out = add_unassigned(shards, elastic->unassigned);
    spread_primaries(shards, elastic->nodes->len);
    fit_sizes(elastic, shards);
    gather_in_indices(picture, shards);
    picture_assume(picture,
                   "the indices are invented, with %s, to fit each node's count of copies and its bytes (add "
                   "_cat/shards)",
                   has_copy_in_each_zone ? "a copy in each zone" : "one replica");
    elastic_keep_in_tiers(elastic, tiers);
    if (left_out >= 1)
        picture_assume(picture, "%.0f of the %.0f unassigned copies do not exist", left_out, elastic->unassigned);
    return true;
}
