#include "models/pd/schedulers/balancer.h"

#include "models/pd/core/fetch.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"

enum { PICKS = 10, FULL_QUOTA = 10 };

PdBalancer *balancer_new(ScoreKind kind)
{
    PdBalancer *balancer = g_new0(PdBalancer, 1);
    balancer->kind = kind;
    return balancer;
}

void balancer_free(PdBalancer *balancer)
{
    g_free(balancer->scores);
    g_free(balancer->order);
    g_free(balancer->favoured);
    g_free(balancer);
}

static void set_quota(PdBalancer *balancer, NodeId store, int quota)
{
    if ((quota > 1) != bits_contain(balancer->favoured, store))
        bits_flip(balancer->favoured, store);
    balancer->scores[store].quota = (uint8_t)MAX(1, quota);
}

void balancer_add_store(PdBalancer *balancer)
{
    NodeId store = balancer->count++;
    if (store % WORD_BITS == 0) {
        balancer->scores = g_renew(StoreScore, balancer->scores, store + WORD_BITS);
        balancer->order = g_renew(NodeId, balancer->order, store + WORD_BITS);
        balancer->favoured = g_renew(uint64_t, balancer->favoured, store / WORD_BITS + 1);
        balancer->favoured[store / WORD_BITS] = 0;
    }
    balancer->scores[store] = (StoreScore){ .score = -INFINITY, .position = store };
    balancer->order[store] = store;
    set_quota(balancer, store, FULL_QUOTA);
}

static bool comes_before(const StoreScore *scores, NodeId a, NodeId b)
{
    return scores[a].score > scores[b].score || (scores[a].score == scores[b].score && a > b);
}

static void find_place(PdBalancer *balancer, NodeId store)
{
    StoreScore *scores = balancer->scores;
    NodeId *order = balancer->order;
    uint32_t position = scores[store].position;
    for (; position > 0 && comes_before(scores, store, order[position - 1]); position--) {
        order[position] = order[position - 1];
        scores[order[position]].position = position;
    }
    for (uint32_t last = balancer->count - 1; position < last && comes_before(scores, order[position + 1], store);
         position++) {
        order[position] = order[position + 1];
        scores[order[position]].position = position;
    }
    order[position] = store;
    scores[store].position = position;
}

static bool renew(PdBalancer *balancer, const Pd *pd, NodeId store, Appraisal *appraise)
{
    StoreScore *score = &balancer->scores[store];
    StoreScore old = *score;
    appraise(pd, store, balancer->tolerant_resource, score);
    find_place(balancer, store);
    return old.score != score->score || old.source_test != score->source_test ||
           old.target_test != score->target_test || old.gives_ns != score->gives_ns || old.takes_ns != score->takes_ns;
}

bool balancer_refresh(PdBalancer *balancer, const Pd *pd, int64_t tolerant_resource, Appraisal *appraise)
{
    bool all = tolerant_resource != balancer->tolerant_resource || pd->profile->never_rests;
    for (NodeId store = 0; all && store < balancer->count; store++)
        store_note_change(pd, store, balancer->kind);
    balancer->tolerant_resource = tolerant_resource;
    bool differs = all;
    uint64_t *changed = pd->changed_stores[balancer->kind];
    for (uint32_t word = 0; word < bits_words(balancer->count); word++) {
        for (uint64_t bits = changed[word]; bits; bits &= bits - 1)
            differs |= renew(balancer, pd, bits_first(word, bits), appraise);
        changed[word] = 0;
    }
    return differs;
}

void balancer_note_visit(PdBalancer *balancer, NodeId store, bool fruitful)
{
    set_quota(balancer, store, fruitful ? FULL_QUOTA : balancer->scores[store].quota / 2);
}

void balancer_note_misses(PdBalancer *balancer, uint32_t end, SimTime now_ns, int times)
{
    for (uint32_t word = 0; word < bits_words(balancer->count); word++) {
        for (uint64_t bits = balancer->favoured[word]; bits; bits &= bits - 1) {
            const StoreScore *score = &balancer->scores[bits_first(word, bits)];
            if (score->position < end && score->gives_ns <= now_ns)
                set_quota(balancer, bits_first(word, bits), score->quota >> times);
        }
    }
}

ShardId balancer_draw(const Pd *pd, NodeId store, PeerList list, CounterRng *rng, DrawFilter *passes)
{
    const GArray *slots = store_at(pd, store)->peers[list];
    for (int pick = 0; slots->len > 0 && pick < PICKS; pick++) {
        ShardId region = peer_in_slot(pd, slots, counter_rng_below(rng, slots->len))->region;
        FETCH_AHEAD(cluster_shard(pd->cluster, region));
        FETCH_AHEAD(region_at(pd, region));
        if (passes(pd, region, list))
            return region;
    }
    return ID_NONE;
}

bool balancer_draws_healthy(const Pd *pd, ShardId region, G_GNUC_UNUSED PeerList list)
{
    return region_is_healthy(pd, region, false);
}

int64_t balancer_tolerant_resource(const Pd *pd)
{
    double ratio = pd->settings.tolerant_ratio;
    if (ratio == 0)
        ratio = fmax(1, 0.005 * (double)pd->most_regions);
    int64_t average_mib = pd->total_mib / MAX(pd->region_count, 1);
    return (int64_t)(ratio * (double)average_mib);
}
