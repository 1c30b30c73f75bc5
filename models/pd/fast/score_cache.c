#include "models/pd/fast/score_cache.h"

#include "models/pd/core/store.h"

void score_cache_clear(ScoreCache *cache)
{
    store_ranking_clear(&cache->ranking);
    g_free(cache->favoured);
}

void score_cache_add_store(ScoreCache *cache)
{
    StoreRanking *ranking = &cache->ranking;
    NodeId store = ranking->count++;
    if (store % WORD_BITS == 0) {
        ranking->scores = g_renew(StoreScore, ranking->scores, store + WORD_BITS);
        ranking->order = g_renew(NodeId, ranking->order, store + WORD_BITS);
        cache->favoured = g_renew(uint64_t, cache->favoured, store / WORD_BITS + 1);
        cache->favoured[store / WORD_BITS] = 0;
    }
    ranking->scores[store] = (StoreScore){ .score = -INFINITY, .position = store };
    ranking->order[store] = store;
    bits_add(cache->favoured, store);
}

static void find_position(StoreRanking *ranking, NodeId store)
{
    StoreScore *scores = ranking->scores;
    NodeId *order = ranking->order;
    uint32_t position = scores[store].position;
    for (; position > 0 && store_ranking_comes_before(scores, store, order[position - 1]); position--) {
        order[position] = order[position - 1];
        scores[order[position]].position = position;
    }
    for (uint32_t last = ranking->count - 1;
         position < last && store_ranking_comes_before(scores, order[position + 1], store); position++) {
        order[position] = order[position + 1];
        scores[order[position]].position = position;
    }
    order[position] = store;
    scores[store].position = position;
}

static bool renew(ScoreCache *cache, const PdCluster *pd, NodeId store)
{
    StoreScore *score = &cache->ranking.scores[store];
    StoreScore old = *score;
    cache->appraise(pd, store, cache->ranking.tolerant_resource, score);
    find_position(&cache->ranking, store);
    return old.score != score->score || old.source_test != score->source_test ||
           old.target_test != score->target_test || old.gives_ns != score->gives_ns || old.takes_ns != score->takes_ns;
}

bool score_cache_refresh(ScoreCache *cache, const PdCluster *pd, int64_t tolerant_resource, GArray *renewed)
{
    bool differs = tolerant_resource != cache->ranking.tolerant_resource;
    for (NodeId store = 0; differs && store < cache->ranking.count; store++)
        store_note_change(pd, store, cache->kind);
    cache->ranking.tolerant_resource = tolerant_resource;
    renewed->len = 0;
    array_reserve(renewed, cache->ranking.count);
    uint64_t *changed = pd->changed_stores[cache->kind];
    for (uint32_t word = 0; word < bits_words(cache->ranking.count); word++) {
        for (uint64_t bits = changed[word]; bits; bits &= bits - 1) {
            differs |= renew(cache, pd, bits_first(word, bits));
            ids_add_reserved(renewed, bits_first(word, bits));
        }
        changed[word] = 0;
    }
    return differs;
}

void score_cache_note_refill(ScoreCache *cache)
{
    for (NodeId store = 0; store < cache->ranking.count; store++)
        bits_add(cache->favoured, store);
}

void score_cache_note_visit(ScoreCache *cache, NodeId store, bool fruitful)
{
    retry_quota_update(cache->quotas, store, fruitful);
    bits_set(cache->favoured, store, cache->quotas->data[store] > 1);
}

void score_cache_note_misses(ScoreCache *cache, uint32_t end, SimTime now_ns, int times)
{
    for (uint32_t word = 0; word < bits_words(cache->ranking.count); word++) {
        uint64_t visited = 0;
        for (uint64_t bits = cache->favoured[word]; bits; bits &= bits - 1) {
            const StoreScore *score = &cache->ranking.scores[bits_first(word, bits)];
            visited |= (bits & -bits) * ((score->position < end) & (score->gives_ns <= now_ns));
        }
        for (; visited; visited &= visited - 1)
            for (int i = 0; i < times; i++)
                score_cache_note_visit(cache, bits_first(word, visited), false);
    }
}
