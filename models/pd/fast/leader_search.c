#include "models/pd/fast/leader_search.h"

#include <math.h>

#include "models/pd/fast/leader_candidates.h"

/* It holds until a standing changes, or what can be handed over. */
struct LeaderSearch {
    bool has_hope, is_listed;
    GArray *barred[DIRECTIONS];  /* the stores whose state forbids that part */
    GArray *hopeful[DIRECTIONS]; /* uint64_t: a bit for each store whose draws could succeed */
    GArray *strong;              /* the same for those that pass the test against the best target */
    GArray *visits[DIRECTIONS];  /* Visit */
};

LeaderSearch *leader_search_new(void)
{
    LeaderSearch *search = g_new0(LeaderSearch, 1);
    search->strong = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        search->barred[direction] = ids_new();
        search->hopeful[direction] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        search->visits[direction] = g_array_new(FALSE, FALSE, sizeof(Visit));
    }
    return search;
}

void leader_search_free(LeaderSearch *search)
{
    g_array_unref(search->strong);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        g_array_unref(search->barred[direction]);
        g_array_unref(search->hopeful[direction]);
        g_array_unref(search->visits[direction]);
    }
    g_free(search);
}

bool leader_search_is_hopeful(const LeaderSearch *search, NodeId store, int direction)
{
    return bits_contain(&g_array_index(search->hopeful[direction], uint64_t, 0), store);
}

void leader_search_note_success(LeaderSearch *search)
{
    search->is_listed = false;
}

static int compare_visits(const void *a, const void *b)
{
    return ORDER_OF(((const Visit *)a)->position, ((const Visit *)b)->position);
}

/* The first place in the order whose score is lower, or with `or_equal` no higher. */
static uint32_t first_below(const PdBalancer *balancer, double score, bool or_equal)
{
    uint32_t low = 0;
    for (uint32_t high = balancer->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        double there = balancer->scores[balancer->order[middle]].score;
        bool is_below = there < score || (or_equal && there == score);
        low = is_below ? low : middle + 1;
        high = is_below ? middle : high;
    }
    return low;
}

/* The sources come from the highest score down, and the targets from the lowest up. Among equals the higher id is
 * first. */
static Visit visit_to(const Pd *pd, NodeId store, int direction)
{
    const PdBalancer *balancer = pd->leader_balancer;
    const StoreScore *score = &balancer->scores[store];
    uint32_t position = score->position;
    if (direction == INTO)
        position +=
            balancer->count - first_below(balancer, score->score, false) - first_below(balancer, score->score, true);
    const GArray *barred = pd->leader_search->barred[direction];
    for (uint32_t i = 0; i < barred->len; i++) {
        const StoreScore *other = &balancer->scores[ids_at(barred, i)];
        position -= direction == INTO && other->score != score->score ? other->score < score->score
                                                                      : other->position < score->position;
    }
    return (Visit){ store, position };
}

static void add_visit(const Pd *pd, NodeId store, int direction)
{
    const StoreScore *score = &pd->leader_balancer->scores[store];
    if ((direction == OUT_OF ? score->gives_ns : score->takes_ns) == SIM_NEVER)
        return;
    Visit visit = visit_to(pd, store, direction);
    g_array_append_val(pd->leader_search->visits[direction], visit);
}

GArray *const *leader_search_visits(const Pd *pd)
{
    if (pd->leader_search->is_listed)
        return pd->leader_search->visits;
    pd->leader_search->is_listed = true;
    const uint64_t *favoured = pd->leader_balancer->favoured;
    for (int direction = OUT_OF; direction <= INTO; direction++) {
        GArray *visits = g_array_set_size(pd->leader_search->visits[direction], 0);
        const GArray *hopeful = pd->leader_search->hopeful[direction];
        for (uint32_t word = 0; word < hopeful->len; word++)
            for (uint64_t bits = g_array_index(hopeful, uint64_t, word) | favoured[word]; bits; bits &= bits - 1)
                add_visit(pd, bits_first(word, bits), direction);
        g_array_sort(visits, compare_visits);
    }
    return pd->leader_search->visits;
}

static uint64_t *no_stores(GArray *bits, uint32_t words)
{
    return memset(g_array_set_size(bits, words)->data, 0, words * sizeof(uint64_t));
}

/* Marks the stores whose draws could succeed. False if there are none. */
static bool mark_hopeful(const Pd *pd)
{
    LeaderSearch *search = pd->leader_search;
    const StoreScore *scores = pd->leader_balancer->scores;
    uint32_t count = pd->leader_balancer->count;
    double best_source = -INFINITY;
    double best_target = INFINITY;
    g_array_set_size(search->barred[OUT_OF], 0);
    g_array_set_size(search->barred[INTO], 0);
    for (NodeId id = 0; id < count; id++) {
        best_source = MAX(best_source, scores[id].source_test);
        best_target = MIN(best_target, scores[id].target_test);
        if (scores[id].gives_ns == SIM_NEVER)
            ids_add(search->barred[OUT_OF], id);
        if (scores[id].takes_ns == SIM_NEVER)
            ids_add(search->barred[INTO], id);
    }
    if (best_source <= best_target)
        return false;
    uint32_t words = bits_words(count);
    uint64_t *strong = no_stores(search->strong, words);
    uint64_t *givers = no_stores(search->hopeful[OUT_OF], words);
    uint64_t *takers = no_stores(search->hopeful[INTO], words);
    for (uint32_t word = 0; word < words; word++) {
        uint64_t bits = 0;
        for (NodeId id = MIN(count, WORD_BITS * word + WORD_BITS); id-- > WORD_BITS * word;)
            bits = bits << 1 | (scores[id].source_test > best_target);
        strong[word] = bits;
    }
    bool any = false;
    for (NodeId target = 0; target < count; target++) {
        if (scores[target].target_test >= best_source)
            continue;
        const uint64_t *offers = leader_candidates_to(pd, target);
        uint64_t passes = 0;
        for (uint32_t word = 0; word < words; word++) {
            for (uint64_t bits = offers[word] & strong[word]; bits; bits &= bits - 1) {
                uint64_t bit =
                    balancer_should_balance(pd->leader_balancer, bits_first(word, bits), target) ? bits & -bits : 0;
                givers[word] |= bit;
                passes |= bit;
            }
        }
        if (passes)
            bits_add(takers, target);
        any |= passes != 0;
    }
    for (NodeId id = 0; pd->profile->never_rests && id < count; id++) {
        bits_add(givers, id);
        bits_add(takers, id);
    }
    return any;
}

bool leader_search_has_hope(const Pd *pd, bool scores_changed)
{
    if (leader_candidates_take_news(pd->candidates) || scores_changed) {
        pd->leader_search->has_hope = mark_hopeful(pd);
        pd->leader_search->is_listed = false;
    }
    return pd->leader_search->has_hope;
}
