/* Places the indices of _cat/indices, which names no node, so that each node has near the copies that it counts. */
#include "models/import/elasticsearch/inference/fit.h"
#include "sim/util/each.h"

static double shard_bytes(const ListedIndex *index)
{
    return g_array_index(index->data->sizes_bytes, double, 0);
}

/* The largest first, but those without replicas last: they fit any gap, even a tier of one node. */
static int compare_turns(const void *a, const void *b)
{
    const ListedIndex *left = *(ListedIndex *const *)a, *right = *(ListedIndex *const *)b;
    int order = (left->data->copies == 1) - (right->data->copies == 1);
    return order ? order : (shard_bytes(left) < shard_bytes(right)) - (shard_bytes(left) > shard_bytes(right));
}

/* Of those with room for the index, the one whose copies left are largest. Failing that, the one with most room. */
static int choose_tier(const CountFit *fit, const ImportedData *data)
{
    int best = 0;
    double best_score = -INFINITY;
    for (unsigned tier = 0; fit->tier_count > 1 && tier < fit->tier_count; tier++) {
        const GArray *members = fit->members[tier];
        double copies = 0, bytes = 0;
        for (unsigned i = 0; i < members->len; i++) {
            copies += fit->left[g_array_index(members, int, i)];
            bytes += fmax(fit->left_bytes[g_array_index(members, int, i)], 0);
        }
        double room = copies - (double)data->sizes_bytes->len * data->copies;
        double score = members->len < data->copies ? -G_MAXINT + copies : room < 0 ? room : bytes / copies;
        if (score > best_score) {
            best = (int)tier;
            best_score = score;
        }
    }
    return best;
}

/* Where the counts have run out, a copy still gets a node: only those that the dump calls unassigned go without. */
static bool place_beyond_counts(CountFit *fit, int tier, int *nodes, unsigned placed)
{
    const GArray *members = fit->members[tier];
    for (unsigned i = 0, first = g_rand_int(fit->turns) % members->len; i < members->len; i++) {
        nodes[placed] = g_array_index(members, int, (first + i) % members->len);
        if (fit_may_join(fit, nodes, placed, nodes[placed]))
            return true;
    }
    return false;
}

static void deal_shard(CountFit *fit, int tier, ImportedData *data, unsigned shard, unsigned wanted)
{
    int *row = &g_array_index(data->placement, int, shard * data->copies);
    unsigned placed = 0;
    while (placed < wanted && (fit_place(fit, tier, row, placed) || place_beyond_counts(fit, tier, row, placed))) {
        double *left_bytes = &fit->left_bytes[row[placed++]];
        *left_bytes -= fmin(*left_bytes, g_array_index(data->sizes_bytes, double, shard));
    }
    /* The first node is the one with the most copies left, which would otherwise get every primary. */
    unsigned primary = g_rand_int(fit->turns) % MAX(placed, 1);
    int first = row[0];
    row[0] = row[primary];
    row[primary] = first;
    for (; placed < data->copies; placed++) {
        row[placed] = IMPORTED_NO_NODE;
        fit->unassigned = fmax(fit->unassigned - 1, 0);
    }
}

void fit_deal_indices(CountFit *fit)
{
    g_autoptr(GPtrArray) indices = g_ptr_array_new();
    g_ptr_array_extend(indices, fit->elastic->drawn, NULL, NULL);
    g_ptr_array_sort(indices, compare_turns);
    /* Each index that is not green lacks one copy at least, and they share the rest. */
    double spare = fit->unassigned;
    bool has_health = false;
    EACH_POINTER (indices, const ListedIndex, index) {
        has_health |= index->lacks_copies;
        spare -= index->data->copies > fit->data_nodes
                     ? (double)(index->data->copies - fit->data_nodes) * index->data->sizes_bytes->len
                     : index->lacks_copies;
    }
    EACH_POINTER (indices, const ListedIndex, index) {
        ImportedData *data = index->data;
        int tier = choose_tier(fit, data);
        g_array_set_size(data->placement, data->sizes_bytes->len * data->copies);
        bool may_lack = data->copies > 1 && data->copies <= fit->data_nodes && (index->lacks_copies || !has_health);
        for (unsigned shard = 0; shard < data->sizes_bytes->len; shard++) {
            bool must_lack = may_lack && shard == 0 && index->lacks_copies;
            bool lacks = must_lack || (may_lack && spare >= 1);
            spare -= lacks && !must_lack;
            deal_shard(fit, tier, data, shard, data->copies - lacks);
        }
    }
    imported_assume(fit->elastic->imported,
                    "which nodes an index lies on is made up, to fit each node's count of copies (add _cat/shards)");
}
