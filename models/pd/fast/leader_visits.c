#include "models/pd/fast/leader_visits.h"

#include <math.h>

LeaderSearch *leader_search_new(const Scheduling *scheduling)
{
    LeaderSearch *search = g_new0(LeaderSearch, 1);
    search->cache = (ScoreCache){ .kind = LEADER_SCORE,
                                  .appraise = balance_leader_appraise,
                                  .quotas = scheduling->retry_quotas[LEADER_SCORE] };
    search->candidates = leader_candidates_new();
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
    score_cache_clear(&search->cache);
    leader_candidates_free(search->candidates);
    g_array_unref(search->strong);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        g_array_unref(search->barred[direction]);
        g_array_unref(search->hopeful[direction]);
        g_array_unref(search->visits[direction]);
    }
    g_free(search);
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

/* The list has room for it. */
static void add_visit(LeaderSearch *search, NodeId store, int direction)
{
    const StoreScore *score = &search->cache.ranking.scores[store];
    if ((direction == OUT_OF ? score->gives_ns : score->takes_ns) == SIM_NEVER)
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
        g_array_set_size(search->visits[direction], search->cache.ranking.count)->len = 0;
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

/* Marks the stores whose draws could succeed. False if there are none. */
static bool mark_hopeful(LeaderSearch *search, const PdCluster *pd)
{
    const StoreScore *scores = search->cache.ranking.scores;
    uint32_t count = search->cache.ranking.count;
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
        const uint64_t *offers = leader_candidates_to(search->candidates, pd, target);
        uint64_t passes = 0;
        for (uint32_t word = 0; word < words; word++) {
            for (uint64_t bits = offers[word] & strong[word]; bits; bits &= bits - 1) {
                uint64_t bit =
                    balancer_should_balance(&search->cache.ranking, bits_first(word, bits), target) ? bits & -bits : 0;
                givers[word] |= bit;
                passes |= bit;
            }
        }
        if (passes)
            bits_add(takers, target);
        any |= passes != 0;
    }
    return any;
}

bool leader_search_refresh(LeaderSearch *search, const PdCluster *pd, int64_t tolerant_resource)
{
    bool scores_changed = score_cache_refresh(&search->cache, pd, tolerant_resource, NULL);
    if (leader_candidates_refresh(search->candidates, pd) || scores_changed) {
        search->has_hope = mark_hopeful(search, pd);
        search->is_listed = false;
    }
    return search->has_hope;
}
