#include "models/pd/schedulers/balance_leader.h"

#include "models/cluster/actions.h"
#include "models/pd/core/region.h"
#include "models/pd/filter/region_filter.h"
#include "models/pd/filter/safeguard.h"
#include "models/pd/filter/store_filter.h"
#include "models/pd/operator/operator.h"

enum { DEFAULT_TOLERANT_LEADERS = 5 };

static bool by_size(const PdCluster *pd)
{
    return pd->settings.leader_policy == LEADERS_BY_SIZE;
}

static int64_t influence_on(const PdCluster *pd, NodeId store)
{
    return by_size(pd) ? store_at(pd, store)->influence.leader_mib : store_at(pd, store)->influence.leaders;
}

static double leader_score(const PdCluster *pd, NodeId id, int64_t delta)
{
    const Store *store = store_at(pd, id);
    int64_t amount = by_size(pd) ? store->leader_mib : store->peers[LEADERS].len;
    return score_weighted((double)(amount + delta), store->settings.leader_weight);
}

/* A target may draw a leader off any store, whatever its state. */
void balance_leader_appraise(const PdCluster *pd, NodeId id, int64_t tolerant_resource, StoreScore *score)
{
    const Store *store = store_at(pd, id);
    bool takes = !(store->flags & (NO_LEADER_TARGET | STORE_SPECIAL));
    int64_t influence = influence_on(pd, id);
    score->score = leader_score(pd, id, influence);
    score->source_test = leader_score(pd, id, -llabs(influence) - tolerant_resource);
    score->target_test = takes ? leader_score(pd, id, llabs(influence) + tolerant_resource) : INFINITY;
    score->gives_ns = !(store->flags & NO_LEADER_SOURCE) && !filter_sets_aside(store) ? 0 : SIM_NEVER;
    score->takes_ns = takes ? 0 : SIM_NEVER;
}

int64_t balance_leader_tolerant_resource(const PdCluster *pd)
{
    double ratio = pd->settings.tolerant_ratio;
    return by_size(pd) ? balancer_tolerant_resource(pd) : ratio == 0 ? DEFAULT_TOLERANT_LEADERS : (int64_t)ratio;
}

bool balance_leader_may_change(const PdCluster *pd, ShardId region, Fit *fit)
{
    if (region_leader(pd, region) == ID_NONE || region_is_hot(pd, region) || !filter_region_healthy(pd, region, false))
        return false;
    fit_region(pd, region, fit);
    return true;
}

bool balance_leader_may_take_over(const Fit *fit, const Peer *peer)
{
    return !peer->learner && peer != fit->leader && safeguard_allows_transfer(fit, peer->store) &&
           safeguard_rules_let_lead(fit->set, peer->store);
}

static bool leader_transfer_is_possible(const PdCluster *pd, const Peer *peer)
{
    Fit fit;
    return balance_leader_may_change(pd, peer->region, &fit) && balance_leader_may_take_over(&fit, peer);
}

static bool transfer(LeaderBatch *batch, ShardId region, NodeId target)
{
    PdCluster *pd = batch->pd;
    NodeId source = region_leader(pd, region);
    if (source == ID_NONE || !balancer_should_balance(batch->ranking, source, target) ||
        !leader_transfer_is_possible(pd, region_peer_on(pd, region, target)))
        return false;
    OperatorBuilder builder;
    builder_start(&builder, region, KIND_LEADER, PRIORITY_MEDIUM);
    if (!builder_transfer(pd, &builder, target))
        return false;
    const char *reason =
        !pd->cluster->begun
            ? ""
            : log_reason(pd->cluster,
                         "balance-leader: the scores are %g and %g, past a margin of %" G_GINT64_FORMAT " each",
                         leader_score(pd, source, 0), leader_score(pd, target, 0), batch->ranking->tolerant_resource);
    if (batch->made < (uint32_t)pd->settings.most_waiting)
        operator_submit(pd, &builder, reason);
    batch->regions[batch->made++] = region;
    return true;
}

static bool transfer_to_lowest(LeaderBatch *batch, ShardId region)
{
    StoreSet followers = { .count = 0 };
    EACH_PEER (batch->pd, region, peer) {
        uint32_t position = followers.count++;
        double score = batch->ranking->scores[peer->store].score;
        for (; position > 0 && batch->ranking->scores[followers.stores[position - 1]].score > score; position--)
            followers.stores[position] = followers.stores[position - 1];
        followers.stores[position] = peer->store;
    }
    for (uint32_t i = 0; i < followers.count; i++)
        if (transfer(batch, region, followers.stores[i]))
            return true;
    return false;
}

static bool is_in_batch(const LeaderBatch *batch, ShardId region)
{
    for (uint32_t i = 0; i < batch->made; i++)
        if (batch->regions[i] == region)
            return true;
    return false;
}

bool balance_leader_try(LeaderBatch *batch, NodeId store, int direction, CounterRng *rng)
{
    ShardId region =
        balancer_draw(batch->pd, store, direction == OUT_OF ? LEADERS : FOLLOWERS, rng, balancer_draws_healthy, NULL);
    return region != ID_NONE && !is_in_batch(batch, region) &&
           (direction == OUT_OF ? transfer_to_lowest(batch, region) : transfer(batch, region, store));
}

/* Before time 0 a transfer takes effect at once, and ends the round. */
bool balance_leader_is_full(const LeaderBatch *batch)
{
    return batch->made == (uint32_t)batch->pd->settings.leader_batch || !batch->pd->cluster->begun;
}

/* Sources come from the highest score down, and targets from the lowest up. Among equals the higher id is first. */
static void list_candidates(const StoreRanking *ranking, GArray *sources, GArray *targets)
{
    g_array_set_size(sources, 0);
    g_array_set_size(targets, 0);
    for (uint32_t position = 0, equals = 0; position < ranking->count; position++) {
        NodeId store = ranking->order[position];
        if (position > 0 && ranking->scores[store].score != ranking->scores[ranking->order[position - 1]].score)
            equals = 0;
        if (ranking->scores[store].gives_ns != SIM_NEVER)
            ids_add(sources, store);
        if (ranking->scores[store].takes_ns != SIM_NEVER)
            g_array_insert_val(targets, equals++, store);
    }
}

static bool create_transfer_leader_operator(LeaderBatch *batch, GByteArray *quotas, NodeId store, int direction)
{
    CounterRng rng = balance_leader_rng(batch->rng, batch->made, store, direction);
    bool made = false;
    for (uint32_t retry = 0; !made && retry < quotas->data[store]; retry++)
        made = balance_leader_try(batch, store, direction, &rng);
    retry_quota_update(quotas, store, made);
    return made;
}

/* The two lists take turns. One moves on when a visit is fruitless, and both are sorted again when it is not. */
Round balance_leader_schedule(Scheduling *scheduling, uint32_t round)
{
    PdCluster *pd = scheduling->pd;
    g_auto(StoreRanking) ranking = { 0 };
    g_autoptr(GArray) sources = ids_new();
    g_autoptr(GArray) targets = ids_new();
    store_ranking_fill(&ranking, pd, balance_leader_tolerant_resource(pd), balance_leader_appraise);
    list_candidates(&ranking, sources, targets);

    LeaderBatch batch = { .pd = pd, .ranking = &ranking, .rng = counter_rng_now(pd, FOR_LEADER, round) };
    uint32_t next[DIRECTIONS] = { 0, 0 };
    for (int direction = OUT_OF; next[OUT_OF] < sources->len || next[INTO] < targets->len; direction = !direction) {
        const GArray *stores = direction == OUT_OF ? sources : targets;
        if (next[direction] >= stores->len)
            continue;
        if (!create_transfer_leader_operator(&batch, scheduling->retry_quotas[LEADER_SCORE],
                                             ids_at(stores, next[direction]), direction)) {
            next[direction]++;
            continue;
        }
        if (balance_leader_is_full(&batch))
            break;
        store_ranking_fill(&ranking, pd, ranking.tolerant_resource, balance_leader_appraise);
        list_candidates(&ranking, sources, targets);
    }
    return batch.made > 0 ? ROUND_FOUND : ROUND_MISSED;
}
