#include "models/pd/schedulers/balance_region.h"

#include "models/cluster/actions.h"
#include "models/pd/core/region.h"
#include "models/pd/filter/region_filter.h"
#include "models/pd/filter/safeguard.h"
#include "models/pd/filter/store_filter.h"
#include "models/pd/operator/influence.h"
#include "models/pd/operator/operator.h"

enum { INFLUENCE_FACTOR = 5 };

int64_t balance_region_caution(const Store *store, int64_t tolerant_mib)
{
    return INFLUENCE_FACTOR * llabs(store->influence.size_mib + store->recent_mib) + tolerant_mib;
}

void balance_region_appraise(const PdCluster *pd, NodeId id, int64_t tolerant_resource, StoreScore *score)
{
    const Store *store = store_at(pd, id);
    bool gives = !(store->flags & (STORE_ABSENT | NO_PEER_SOURCE_YET)) && !filter_sets_aside(store);
    bool takes = gives && !(store->flags & (NO_PEER_TARGET | NO_PEER_TARGET_YET | STORE_SPECIAL));
    /* Influence has its sign in the order of the stores. In the test it always argues against the move. */
    int64_t caution = balance_region_caution(store, tolerant_resource);
    score->score = store_region_score(pd, store, store->influence.size_mib + store->recent_mib);
    score->source_test = gives ? store_region_score(pd, store, -caution) : -INFINITY;
    score->target_test = takes ? store_region_score(pd, store, caution) : INFINITY;
    /* PD looks for targets among the sources. */
    score->gives_ns = gives ? store_token_ns(store, REMOVE_PEER) : SIM_NEVER;
    score->takes_ns = takes ? MAX(score->gives_ns, store_token_ns(store, ADD_PEER)) : SIM_NEVER;
}

PickVerdict balance_region_filter(const PdCluster *pd, ShardId region, bool pending_allowed)
{
    if (!filter_region_healthy(pd, region, pending_allowed) || !filter_region_not_empty(pd, region))
        return PICK_UNHEALTHY_OR_EMPTY;
    Fit fit;
    fit_region(pd, region, &fit);
    if (!fit_is_replicated(&fit))
        return PICK_NOT_REPLICATED;
    return filter_region_can_be_sent(pd, &fit) ? PICK_PASSES : PICK_SENDER_BUSY;
}

static bool passes_filters(const PdCluster *pd, ShardId region, PeerList list, G_GNUC_UNUSED void *context)
{
    return balance_region_filter(pd, region, list == PENDING_PEERS) == PICK_PASSES;
}

static ShardId pick_region(const PdCluster *pd, const RegionVisit *visit, CounterRng *rng)
{
    static const PeerList lists[] = { PENDING_PEERS, FOLLOWERS, LEADERS, LEARNERS };
    ShardId region = ID_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(lists) && region == ID_NONE; i++)
        region = balancer_draw(pd, visit->source, lists[i], rng, visit->passes, visit->context);
    return region;
}

NodeId balance_region_first_target(const PdCluster *pd, ShardId region, NodeId source, const GArray *targets)
{
    if (region_is_hot(pd, region) || region_leader(pd, region) == ID_NONE)
        return ID_NONE;
    Fit fit;
    Safeguard guard;
    fit_region(pd, region, &fit);
    safeguard_start(&fit, source, &guard);
    for (uint32_t i = 0; i < targets->len; i++)
        if (safeguard_allows(&guard, ids_at(targets, i)) && !region_peer_on(pd, region, ids_at(targets, i)))
            return ids_at(targets, i);
    return ID_NONE;
}

static bool transfer_peer(PdCluster *pd, const StoreRanking *ranking, const RegionVisit *visit, ShardId region)
{
    NodeId target = balance_region_first_target(pd, region, visit->source, visit->targets);
    OperatorBuilder builder;
    builder_start(&builder, region, KIND_REGION, PRIORITY_MEDIUM);
    if (target == ID_NONE || !builder_move(pd, &builder, visit->source, target, ID_NONE))
        return false;
    const char *reason =
        !pd->cluster->begun
            ? ""
            : log_rare_reason(pd->cluster,
                              "balance-region: the scores are %" G_GINT64_FORMAT " and %" G_GINT64_FORMAT
                              ", past a margin of %" G_GINT64_FORMAT " MiB each",
                              (gint64)fmin(ranking->scores[visit->source].score, 9e18),
                              (gint64)fmin(ranking->scores[target].score, 9e18), ranking->tolerant_resource);
    operator_submit(pd, &builder, reason);
    return true;
}

bool balance_region_visit(Scheduling *scheduling, const StoreRanking *ranking, const RegionVisit *visit, uint32_t round)
{
    PdCluster *pd = scheduling->pd;
    CounterRng rng = counter_rng_with(counter_rng_now(pd, FOR_REGION, round), visit->source);
    for (uint32_t retry = 0; retry < scheduling->retry_quotas[REGION_SCORE]->data[visit->source]; retry++) {
        ShardId region = pick_region(pd, visit, &rng);
        if (region != ID_NONE && transfer_peer(pd, ranking, visit, region))
            return true;
    }
    return false;
}

/* From the lowest score up, since targets run out first. */
static bool has_tokens_to_come(const StoreRanking *ranking, SimTime now_ns)
{
    for (uint32_t position = ranking->count; position-- > 0;) {
        const StoreScore *score = &ranking->scores[ranking->order[position]];
        SimTime ready_ns = score->takes_ns != SIM_NEVER ? score->takes_ns : score->gives_ns;
        if (ready_ns > now_ns && ready_ns != SIM_NEVER)
            return true;
    }
    return false;
}

/* Whether some pair of stores would pass the test, with all the tokens that there could be. */
static bool has_uneven_pair(const StoreRanking *ranking)
{
    double best_source = -INFINITY;
    double best_target = INFINITY;
    for (uint32_t position = 0; position < ranking->count && best_source <= best_target; position++) {
        best_source = MAX(best_source, ranking->scores[ranking->order[position]].source_test);
        best_target = MIN(best_target, ranking->scores[ranking->order[ranking->count - 1 - position]].target_test);
    }
    return best_source > best_target;
}

bool balance_region_note_hold(PdCluster *pd, const StoreRanking *ranking)
{
    bool tokens_to_come = has_tokens_to_come(ranking, pd_now(pd));
    pd->balancer_hold = tokens_to_come && has_uneven_pair(ranking) ? STORE_LIMIT_KEY : NULL;
    return tokens_to_come;
}

Round balance_region_schedule(Scheduling *scheduling, uint32_t round)
{
    PdCluster *pd = scheduling->pd;
    bool influence_lingers = influence_expire(pd);
    g_auto(StoreRanking) ranking = { 0 };
    store_ranking_fill(&ranking, pd, balancer_tolerant_resource(pd), balance_region_appraise);
    Round result = balance_region_note_hold(pd, &ranking) || influence_lingers ? ROUND_HELD : ROUND_NOTHING;

    for (uint32_t position = 0; position < ranking.count; position++) {
        NodeId source = ranking.order[position];
        if (ranking.scores[source].gives_ns > pd_now(pd))
            continue;
        g_autoptr(GArray) targets = ids_new();
        for (uint32_t later = ranking.count; later-- > 0;)
            if (balance_region_may_target(&ranking, source, ranking.order[later], pd_now(pd)))
                ids_add(targets, ranking.order[later]);
        bool moved =
            balance_region_visit(scheduling, &ranking, &(RegionVisit){ source, targets, passes_filters, NULL }, round);
        retry_quota_update(scheduling->retry_quotas[REGION_SCORE], source, moved);
        if (moved)
            return ROUND_FOUND;
        result = targets->len > 0 ? ROUND_MISSED : result;
    }
    return result;
}
