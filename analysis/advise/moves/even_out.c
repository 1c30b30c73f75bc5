/* Again and again, relieves the node that is furthest past its bounds, by the move or swap that gains most per byte. */
#include "analysis/advise/moves/bounds.h"
#include "analysis/advise/moves/wave.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

/* For one step: the partners that are compared, and of each node's copies those that are asked about and weighed. */
enum { MOST_PARTNERS = 3, MOST_ASKED = 512, MOST_WEIGHED = 64 };
/* What a move costs besides its bytes, as a share of the mean copy. It keeps a plan from many tiny moves. */
#define COST_OF_A_MOVE 0.25
/* A step must gain this share of what it sends away, unless it is the last that its node needs. */
#define LEAST_GAIN 0.01

typedef struct {
    ShardId shard;
    DataId data;
    Burdens burdens;
    double rank;     /* its burdens in one number */
    bool is_surplus; /* its node has more of its data set than the partner */
} Piece;

typedef struct {
    Wave *wave;
    NodeBounds bounds;
    bool keeps_counts;
    GArray **pieces;          /* by node, once it is asked for: Piece, by rank */
    GHashTable **data_counts; /* by node, likewise: its copies of each data set */
    double move_bytes;
} Evening;

typedef struct {
    NodeId from, to;
    Piece out, back; /* back.shard is ID_NONE for a plain move */
    double worth;
} Step;

static int by_rank(const void *a, const void *b)
{
    const Piece *left = a, *right = b;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return ids_compare(&left->shard, &right->shard);
}

static int data_count(const Evening *evening, NodeId node, DataId data)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(evening->data_counts[node], GUINT_TO_POINTER(data)));
}

static void count_data(const Evening *evening, NodeId node, DataId data, int more)
{
    g_hash_table_insert(evening->data_counts[node], GUINT_TO_POINTER(data),
                        GINT_TO_POINTER(data_count(evening, node, data) + more));
}

static void list_pieces(Evening *evening, NodeId node)
{
    const Cluster *cluster = evening->wave->cluster;
    if (evening->pieces[node])
        return;
    evening->pieces[node] = arena_array(evening->wave->scratch, sizeof(Piece));
    evening->data_counts[node] =
        arena_own(evening->wave->scratch, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    EACH_ITEM (cluster_node(cluster, node)->copies, const CopyId, id) {
        const Copy *copy = cluster_copy(cluster, *id);
        if (copy->state != COPY_SERVING)
            continue;
        Piece piece = { copy->shard, cluster_shard(cluster, copy->shard)->data,
                        .burdens = copy_burdens(cluster, copy->shard, node) };
        for (Burden burden = 0; burden < BURDENS; burden++)
            if (isfinite(evening->bounds.most[node].of[burden]))
                piece.rank += piece.burdens.of[burden] / evening->bounds.unit.of[burden];
        count_data(evening, node, piece.data, 1);
        g_array_append_val(evening->pieces[node], piece);
    }
    g_array_sort(evening->pieces[node], by_rank);
}

/* The position of the `i`th of `wanted` items that are spread over `length`, with the first and the last. */
static guint spread(guint i, guint wanted, guint length)
{
    return length <= wanted ? i : (guint)((uint64_t)i * (length - 1) / (wanted - 1));
}

static GArray *movable(const Evening *evening, NodeId from, NodeId to)
{
    const GArray *pieces = evening->pieces[from];
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Piece));
    for (guint i = 0; i < MIN(pieces->len, MOST_ASKED); i++) {
        Piece piece = g_array_index(pieces, Piece, spread(i, MOST_ASKED, pieces->len));
        piece.is_surplus = data_count(evening, from, piece.data) > data_count(evening, to, piece.data);
        if (wave_allows(evening->wave, (ManualMove){ piece.shard, from, to }))
            g_array_append_val(found, piece);
    }
    for (guint i = 0; found->len > MOST_WEIGHED && i < MOST_WEIGHED; i++)
        g_array_index(found, Piece, i) = g_array_index(found, Piece, spread(i, MOST_WEIGHED, found->len));
    return g_array_set_size(found, MIN(found->len, MOST_WEIGHED));
}

static double present_excess(const NodeBounds *bounds, NodeId node)
{
    return node_excess(bounds, node, &(Burdens){ 0 }, 0);
}

static void weigh(const Evening *evening, Step step, double excess, Step *best)
{
    Burdens net = step.out.burdens;
    for (Burden burden = 0; burden < BURDENS; burden++)
        net.of[burden] -= step.back.burdens.of[burden];
    double left = node_excess(&evening->bounds, step.from, &net, -1);
    double gain = excess - left - node_excess(&evening->bounds, step.to, &net, 1);
    step.worth = gain / (step.out.burdens.of[BURDEN_DISK] + step.back.burdens.of[BURDEN_DISK] +
                         evening->move_bytes * (step.back.shard == ID_NONE ? 1 : 2));
    if (gain > (left > 0 ? LEAST_GAIN : 1e-9) * step.out.rank && step.worth > best->worth)
        *best = step;
}

static Step best_between(Evening *evening, NodeId from, NodeId to)
{
    list_pieces(evening, from);
    list_pieces(evening, to);
    g_autoptr(GArray) outs = movable(evening, from, to);
    Step best = { .worth = 0 };
    if (outs->len == 0)
        return best;
    g_autoptr(GArray) backs = movable(evening, to, from);
    const NodeBounds *bounds = &evening->bounds;
    double excess = present_excess(bounds, from) + present_excess(bounds, to);
    bool has_more = bounds->borne[from].of[BURDEN_SHARDS] > bounds->borne[to].of[BURDEN_SHARDS];
    EACH_ITEM (outs, const Piece, out) {
        if (!evening->keeps_counts || (has_more && out->is_surplus))
            weigh(evening, (Step){ from, to, *out, .back.shard = ID_NONE }, excess, &best);
        EACH_ITEM (backs, const Piece, back)
            if (!evening->keeps_counts || out->data == back->data || (out->is_surplus && back->is_surplus))
                weigh(evening, (Step){ from, to, *out, .back = *back }, excess, &best);
    }
    return best;
}

/* In the burdens of which `source` has too much. */
static double room_for(const NodeBounds *bounds, NodeId source, NodeId node)
{
    double room = 0;
    for (Burden burden = 0; burden < BURDENS; burden++)
        if (bounds->borne[source].of[burden] > bounds->most[source].of[burden])
            room += (fmin(bounds->most[node].of[burden], bounds->borne[source].of[burden] * 1e3) -
                     bounds->borne[node].of[burden]) /
                    bounds->unit.of[burden];
    return room;
}

static Step best_from(Evening *evening, NodeId from)
{
    const Cluster *cluster = evening->wave->cluster;
    g_autofree bool *tried = g_new0(bool, cluster->nodes->len);
    Step best = { .worth = 0 };
    for (int partners = 0; partners < MOST_PARTNERS;) {
        NodeId to = ID_NONE;
        double most_room = 0;
        for (NodeId node = 0; node < cluster->nodes->len; node++) {
            if (tried[node] || cluster_node(cluster, node)->tier != cluster_node(cluster, from)->tier ||
                !wave_has_room(evening->wave, node) || room_for(&evening->bounds, from, node) <= most_room)
                continue;
            to = node;
            most_room = room_for(&evening->bounds, from, node);
        }
        if (to == ID_NONE)
            break;
        tried[to] = true;
        Step step = best_between(evening, from, to);
        partners += step.worth > 0;
        best = step.worth > best.worth ? step : best;
    }
    return best;
}

static bool shift(Evening *evening, const Piece *piece, NodeId from, NodeId to)
{
    if (!wave_add(evening->wave, (ManualMove){ piece->shard, from, to }))
        return false;
    node_bounds_shift(&evening->bounds, &piece->burdens, from, to);
    count_data(evening, from, piece->data, -1);
    count_data(evening, to, piece->data, 1);
    return true;
}

static NodeId furthest_past(const NodeBounds *bounds, const bool *given_up)
{
    NodeId worst = ID_NONE;
    double most = 0;
    for (NodeId node = 0; node < bounds->cluster->nodes->len; node++) {
        if (!given_up[node] && present_excess(bounds, node) > most) {
            worst = node;
            most = present_excess(bounds, node);
        }
    }
    return worst;
}

void wave_even_out(Wave *wave, Aim aim, bool keeps_counts)
{
    guint nodes = wave->cluster->nodes->len;
    Evening evening = { wave, node_bounds_new(wave->cluster, aim, wave->scratch), keeps_counts,
                        arena_alloc(wave->scratch, nodes, sizeof(GArray *)),
                        .data_counts = arena_alloc(wave->scratch, nodes, sizeof(GHashTable *)) };
    evening.move_bytes = COST_OF_A_MOVE * evening.bounds.unit.of[BURDEN_DISK] / evening.bounds.unit.of[BURDEN_SHARDS];
    bool *given_up = arena_alloc(wave->scratch, nodes, sizeof *given_up);
    for (NodeId from = ID_NONE; (from = furthest_past(&evening.bounds, given_up)) != ID_NONE;) {
        Step step = best_from(&evening, from);
        given_up[from] = step.worth == 0;
        if (step.worth > 0 && shift(&evening, &step.out, from, step.to) && step.back.shard != ID_NONE)
            shift(&evening, &step.back, step.to, from);
    }
}
