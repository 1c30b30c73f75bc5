#include "models/pd/fast/leader_visits.h"

#include "sim/util/each.h"

#include <math.h>

enum { CHANGES_UNTIL_LOOSE = 32 };

LeaderSearch *leader_search_new(const Scheduling *scheduling)
{
    LeaderSearch *search = g_new0(LeaderSearch, 1);
    search->cache = (ScoreCache){ .kind = LEADER_SCORE,
                                  .appraise = balance_leader_appraise,
                                  .quotas = scheduling->retry_quotas[LEADER_SCORE] };
    search->candidates = leader_candidates_new();
    search->renewed = ids_new();
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        search->barred[direction] = ids_new();
        search->hopeful[direction] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        search->strong[direction] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        search->visits[direction] = g_array_new(FALSE, FALSE, sizeof(Visit));
    }
    return search;
}

void leader_search_free(LeaderSearch *search)
{
    score_cache_clear(&search->cache);
    leader_candidates_free(search->candidates);
    g_array_unref(search->renewed);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        g_array_unref(search->barred[direction]);
        g_array_unref(search->hopeful[direction]);
        g_array_unref(search->strong[direction]);
        g_array_unref(search->visits[direction]);
    }
    g_free(search);
}

void leader_search_add_store(LeaderSearch *search)
{
    score_cache_add_store(&search->cache);
    leader_candidates_add_store(search->candidates);
    search->changes_left = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        array_reserve(search->visits[direction], search->cache.ranking.count);
}

void leader_search_note_refill(LeaderSearch *search)
{
    score_cache_note_refill(&search->cache);
    search->is_listed = false;
}

bool leader_search_is_hopeful(const LeaderSearch *search, NodeId store, int direction)
{
    return bits_contain(&g_array_index(search->hopeful[direction], uint64_t, 0), store);
}

/* The first position in the order whose score is lower, or with `or_equal` no higher. */
static uint32_t first_below(const StoreRanking *ranking, double score, bool or_equal)
{
    uint32_t low = 0;
    for (uint32_t high = ranking->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        double there = ranking->scores[ranking->order[middle]].score;
        bool is_below = there < score || (or_equal && there == score);
        low = is_below ? low : middle + 1;
        high = is_below ? middle : high;
    }
    return low;
}

/* The sources come from the highest score down, and the targets from the lowest up. Among equals the higher id is
 * first. */
static Visit visit_to(const LeaderSearch *search, NodeId store, int direction)
{
    const StoreRanking *ranking = &search->cache.ranking;
    const StoreScore *score = &ranking->scores[store];
    uint32_t position = score->position;
    if (direction == INTO)
        position +=
            ranking->count - first_below(ranking, score->score, false) - first_below(ranking, score->score, true);
    const GArray *barred = search->barred[direction];
    for (uint32_t i = 0; i < barred->len; i++) {
        const StoreScore *other = &ranking->scores[ids_at(barred, i)];
        position -= direction == INTO && other->score != score->score ? other->score < score->score
                                                                      : other->position < score->position;
    }
    return (Visit){ store, position };
}

static bool is_barred(const LeaderSearch *search, NodeId store, int direction)
{
    const StoreScore *score = &search->cache.ranking.scores[store];
    return (direction == OUT_OF ? score->gives_ns : score->takes_ns) == SIM_NEVER;
}

/* The list has room for it. */
static void add_visit(LeaderSearch *search, NodeId store, int direction)
{
    if (is_barred(search, store, direction))
        return;
    Visit visit = visit_to(search, store, direction);
    GArray *list = search->visits[direction];
    Visit *visits = &g_array_index(list, Visit, 0);
    uint32_t place = list->len++;
    for (; place > 0 && visits[place - 1].position > visit.position; place--)
        visits[place] = visits[place - 1];
    visits[place] = visit;
}

void leader_search_list_visits(LeaderSearch *search)
{
    if (search->is_listed)
        return;
    search->is_listed = true;
    const uint64_t *favoured = search->cache.favoured;
    for (int direction = OUT_OF; direction <= INTO; direction++) {
        search->visits[direction]->len = 0;
        const GArray *hopeful = search->hopeful[direction];
        for (uint32_t word = 0; word < hopeful->len; word++)
            for (uint64_t bits = g_array_index(hopeful, uint64_t, word) | favoured[word]; bits; bits &= bits - 1)
                add_visit(search, bits_first(word, bits), direction);
    }
}

static uint64_t *no_stores(GArray *bits, uint32_t words)
{
    return memset(g_array_set_size(bits, words)->data, 0, words * sizeof(uint64_t));
}

static uint64_t *words_of(const GArray *bits)
{
    return &g_array_index(bits, uint64_t, 0);
}

static void mark_strength(LeaderSearch *search, NodeId store)
{
    const StoreScore *score = &search->cache.ranking.scores[store];
    bits_set(words_of(search->strong[OUT_OF]), store, score->source_test > search->best_target);
    bits_set(words_of(search->strong[INTO]), store, score->target_test < search->best_source);
}

static void find_bounds(LeaderSearch *search)
{
    const StoreRanking *ranking = &search->cache.ranking;
    double best_source = -INFINITY;
    double best_target = INFINITY;
    for (NodeId store = 0; store < ranking->count; store++) {
        best_source = MAX(best_source, ranking->scores[store].source_test);
        best_target = MIN(best_target, ranking->scores[store].target_test);
    }
    search->best_source = best_source;
    search->best_target = best_target;
    search->changes_left = CHANGES_UNTIL_LOOSE;
    for (int direction = OUT_OF; direction <= INTO; direction++) {
        no_stores(search->strong[direction], bits_words(ranking->count));
        g_array_set_size(search->barred[direction], 0);
        for (NodeId store = 0; store < ranking->count; store++)
            if (is_barred(search, store, direction))
                ids_add(search->barred[direction], store);
    }
    for (NodeId store = 0; best_source > best_target && store < ranking->count; store++)
        mark_strength(search, store);
}

static bool keeps_bounds(const LeaderSearch *search, NodeId store)
{
    for (int direction = OUT_OF; direction <= INTO; direction++)
        if (is_barred(search, store, direction) != ids_contain(search->barred[direction], store))
            return false;
    const StoreScore *score = &search->cache.ranking.scores[store];
    return score->source_test <= search->best_source && score->target_test >= search->best_target;
}

static void follow_renewed(LeaderSearch *search)
{
    EACH_ITEM (search->renewed, const NodeId, store) {
        if (search->changes_left == 0 || !keeps_bounds(search, *store)) {
            find_bounds(search);
            return;
        }
        search->changes_left--;
        mark_strength(search, *store);
    }
}

/* Marks the sources that have a leader for the target, and pass the test against it. False if there are none. */
static bool mark_givers(LeaderSearch *search, const PdCluster *pd, NodeId target)
{
    const uint64_t *offers = leader_candidates_to(search->candidates, pd, target);
    const uint64_t *strong = words_of(search->strong[OUT_OF]);
    uint64_t *givers = words_of(search->hopeful[OUT_OF]);
    uint64_t passes = 0;
    for (uint32_t word = 0; word < search->strong[OUT_OF]->len; word++) {
        for (uint64_t bits = offers[word] & strong[word]; bits; bits &= bits - 1) {
            uint64_t bit =
                balancer_should_balance(&search->cache.ranking, bits_first(word, bits), target) ? bits & -bits : 0;
            givers[word] |= bit;
            passes |= bit;
        }
    }
    return passes != 0;
}

/* Marks the stores whose draws could succeed. False if there are none. */
static bool mark_hopeful(LeaderSearch *search, const PdCluster *pd)
{
    uint32_t words = search->strong[INTO]->len;
    no_stores(search->hopeful[OUT_OF], words);
    uint64_t *takers = no_stores(search->hopeful[INTO], words);
    bool any = false;
    for (uint32_t word = 0; word < words; word++) {
        for (uint64_t bits = words_of(search->strong[INTO])[word]; bits; bits &= bits - 1)
            takers[word] |= mark_givers(search, pd, bits_first(word, bits)) ? bits & -bits : 0;
        any |= takers[word] != 0;
    }
    return any;
}

bool leader_search_refresh(LeaderSearch *search, const PdCluster *pd, int64_t tolerant_resource)
{
    bool scores_changed = score_cache_refresh(&search->cache, pd, tolerant_resource, search->renewed);
    follow_renewed(search);
    if (leader_candidates_refresh(search->candidates, pd) || scores_changed) {
        search->has_hope = mark_hopeful(search, pd);
        search->is_listed = false;
    }
    return search->has_hope;
}
