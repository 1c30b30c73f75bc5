/* Indices that fit what _cat/allocation says of each node: so many copies, and so many bytes. */
#include "models/import/elastic.h"
#include "sim/units.h"

/* Of many nodes only some are compared, from all over the list: the stride is a prime above any count of nodes. */
enum { FITTING_ROUNDS = 100, MOST_COMPARED = 256, STRIDE = 100003 };
/* A hundred times the default of cluster.max_shards_per_node. */
enum { MOST_COPIES_ON_A_NODE = 100000 };

typedef struct {
    int nodes[2];
    unsigned copies;
    double size_bytes;
} Invented;

/* The node with the most copies left, and of those one with other labels than `partner`. Ties go round from `turn`. */
static int pick_node(const Picture *picture, const double *left, int partner, unsigned turn)
{
    int best = PICTURE_NO_NODE;
    double best_score = 0;
    unsigned count = picture->nodes->len, stride = count > MOST_COMPARED ? STRIDE % count : 1, at = turn % count;
    for (unsigned step = 0; step < count && (step < MOST_COMPARED || best == PICTURE_NO_NODE); step++) {
        int node = (int)at;
        at = at + stride < count ? at + stride : at + stride - count;
        if (node == partner || left[node] < 1 || left[node] + 0.5 <= best_score)
            continue;
        bool apart = partner == PICTURE_NO_NODE || !json_equal(((PictureNode *)picture->nodes->pdata[node])->labels,
                                                               ((PictureNode *)picture->nodes->pdata[partner])->labels);
        if (left[node] + 0.5 * apart > best_score) {
            best = node;
            best_score = left[node] + 0.5 * apart;
        }
    }
    return best;
}

static GArray *pair_copies(const Elastic *elastic)
{
    GArray *shards = g_array_new(FALSE, FALSE, sizeof(Invented));
    g_autofree double *left = g_new0(double, elastic->nodes->len);
    for (unsigned i = 0; i < elastic->nodes->len; i++)
        left[i] = fmax(g_array_index(elastic->nodes, Sighting, i).copies, 0);
    g_autoptr(GRand) turns = g_rand_new_with_seed(1);
    for (int first = 0;
         (first = pick_node(elastic->picture, left, PICTURE_NO_NODE, g_rand_int(turns))) != PICTURE_NO_NODE;) {
        bool lacks_replica = shards->len < elastic->unassigned;
        int second = lacks_replica ? PICTURE_NO_NODE : pick_node(elastic->picture, left, first, g_rand_int(turns));
        Invented shard = { { first, second }, lacks_replica || second != PICTURE_NO_NODE ? 2 : 1, GIB };
        g_array_append_val(shards, shard);
        left[first]--;
        if (second != PICTURE_NO_NODE)
            left[second]--;
    }
    return shards;
}

/* Scales each shard, again and again, by how far its nodes are from their totals. */
static void fit_sizes(const Elastic *elastic, GArray *shards)
{
    Invented *first = (Invented *)shards->data, *end = first + shards->len;
    for (int round = 0; round < FITTING_ROUNDS; round++) {
        g_autofree double *held_bytes = g_new0(double, elastic->nodes->len);
        for (Invented *shard = first; shard < end; shard++)
            for (int i = 0; i < 2 && shard->nodes[i] != PICTURE_NO_NODE; i++)
                held_bytes[shard->nodes[i]] += shard->size_bytes;
        for (Invented *shard = first; shard < end; shard++) {
            double factors[2];
            for (int i = 0; i < 2; i++) {
                int index = shard->nodes[shard->nodes[i] == PICTURE_NO_NODE ? 0 : i];
                const Sighting *node = &g_array_index(elastic->nodes, Sighting, index);
                double wanted = isnan(node->shard_bytes) ? node->used_bytes : node->shard_bytes;
                factors[i] = wanted >= 0 && held_bytes[index] > 0 ? wanted / held_bytes[index] : 1;
            }
            /* The last round leaves no node above its total. */
            shard->size_bytes *=
                round + 1 < FITTING_ROUNDS ? sqrt(factors[0] * factors[1]) : fmin(factors[0], factors[1]);
        }
    }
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
    g_autoptr(GArray) shards = pair_copies(elastic);
    if (shards->len == 0) {
        picture_assume(picture, "there is no index, as no dump lists or counts shards (add _cat/shards)");
        return true;
    }
    fit_sizes(elastic, shards);
    /* An index has at most one copy on a node, so that its spread gives the balancer no cause to move it. */
    g_autofree unsigned *last_index = g_new0(unsigned, elastic->nodes->len);
    PictureData *data = NULL;
    for (unsigned i = 0; i < shards->len; i++) {
        const Invented *shard = &g_array_index(shards, Invented, i);
        int first = shard->nodes[0], second = shard->nodes[shard->nodes[1] != PICTURE_NO_NODE];
        if (!data || data->copies != shard->copies || last_index[first] == picture->data->len ||
            last_index[second] == picture->data->len) {
            g_autofree char *name = g_strdup_printf("invented-%u", picture->data->len + 1);
            data = picture_add_data(picture, name, shard->copies);
        }
        last_index[first] = last_index[second] = picture->data->len;
        g_array_append_val(data->sizes_bytes, shard->size_bytes);
        g_array_append_vals(data->placement, shard->nodes, shard->copies);
    }
    picture_assume(picture, "the indices are invented, with one replica, to fit each node's count of copies and its "
                            "bytes (add _cat/shards)");
    if (elastic->unassigned > shards->len)
        picture_assume(picture, "only %u of the %.0f unassigned copies exist", shards->len, elastic->unassigned);
    return true;
}
