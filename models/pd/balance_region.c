/* The scheduler of scheduler.h that evens out the stores' region scores (balanceRegionScheduler). */
#include "models/cluster/recorder.h"
#include "models/pd/confinement.h"
#include "models/pd/fit.h"
#include "models/pd/operator.h"
#include "models/pd/region.h"
#include "models/pd/scheduler.h"
#include "models/pd/store.h"

enum { INFLUENCE_FACTOR = 5, FEWEST_REGIONS_TO_SKIP_EMPTY = 100 };

int64_t balance_region_caution(const Store *store, int64_t margin_mib)
{
    return INFLUENCE_FACTOR * llabs(store->influence.size_mib + store->recent_mib) + margin_mib;
}

static void refresh_scores(Pd *pd, Balancer *balancer)
{
    if (pd->confinement_stale)
        confinement_follow_all(pd);
    pd->confinement_stale = false;
    int64_t margin = scheduler_size_margin(pd);
    bool changed = false;
    for (NodeId id = 0; id < pd->stores->len; id++) {
        Store *store = store_at(pd, id);
        if (!store->scores_stale && margin == balancer->margin)
            continue;
        /* Influence has its sign in the order of the stores. In the test it always argues against the move. */
        int64_t influence = store->influence.size_mib + store->recent_mib;
        int64_t caution = balance_region_caution(store, margin);
        Standing *standing = standing_of(balancer, id);
        standing->score = store_region_score(pd, store, influence);
        standing->source_test = store_region_score(pd, store, -caution);
        standing->target_test = store_region_score(pd, store, caution);
        store->scores_stale = false;
        changed = true;
    }
    balancer->margin = margin;
    if (changed)
        balancer_sort(balancer);
}

static bool is_drawable(const Pd *pd, ShardId region, bool pending_allowed, Fit *fit)
{
    if (!region_is_healthy(pd, region, pending_allowed) ||
        (region_at(pd, region)->size_mib <= 1 && pd->region_count >= FEWEST_REGIONS_TO_SKIP_EMPTY))
        return false;
    fit_region(pd, region, fit);
    return fit_is_replicated(fit);
}

static bool passes_draw(const Pd *pd, ShardId region, PeerList list)
{
    Fit fit;
    return is_drawable(pd, region, list == PENDING_PEERS, &fit) &&
           !(fit.leader && (store_at(pd, fit.leader->store)->flags & STORE_BUSY));
}

/* The first of `targets` that may have the source's peer. */
static NodeId first_target(const Pd *pd, const Fit *fit, NodeId source, const GArray *targets)
{
    if (region_is_hot(pd, fit->region) || region_leader(pd, fit->region) == ID_NONE)
        return ID_NONE;
    Safeguard guard;
    safeguard_start(fit, source, &guard);
    for (uint32_t i = 0; i < targets->len; i++)
        if (safeguard_allows(&guard, ids_at(targets, i)) && !region_peer_on(pd, fit->region, ids_at(targets, i)))
            return ids_at(targets, i);
    return ID_NONE;
}

static bool is_movable(const Pd *pd, ShardId region, NodeId source, const GArray *targets)
{
    Fit fit;
    return is_drawable(pd, region, region_peer_on(pd, region, source)->pending, &fit) &&
           first_target(pd, &fit, source, targets) != ID_NONE;
}

static bool try_source(Pd *pd, const Balancer *balancer, NodeId source, Dice *dice)
{
    static const PeerList lists[] = { PENDING_PEERS, FOLLOWERS, LEADERS, LEARNERS };
    ShardId region = ID_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(lists) && region == ID_NONE; i++)
        region = scheduler_draw(pd, source, lists[i], dice, passes_draw);
    if (region == ID_NONE)
        return false;
    Fit fit;
    fit_region(pd, region, &fit);
    NodeId target = first_target(pd, &fit, source, balancer->viable);
    Plan plan;
    plan_start(&plan, region, KIND_REGION, PRIORITY_MEDIUM);
    if (target == ID_NONE || !plan_move(pd, &plan, source, target, ID_NONE))
        return false;
    const char *reason =
        !pd->cluster->begun
            ? ""
            : recorder_reason(pd->cluster,
                              "balance-region: the scores are %" G_GINT64_FORMAT " and %" G_GINT64_FORMAT
                              ", past a margin of %" G_GINT64_FORMAT " MiB each",
                              (gint64)fmin(standing_of(balancer, source)->score, 9e18),
                              (gint64)fmin(standing_of(balancer, target)->score, 9e18), balancer->margin);
    operator_submit(pd, &plan, reason);
    return true;
}

typedef struct {
    double best_source, best_target; /* of the tests: the highest and the lowest */
} Extremes;

typedef struct {
    Extremes ready, any; /* with the tokens that there are, and with all that there could be */
    bool tokens_to_come;
} Survey;

static void widen(Extremes *extremes, const Standing *standing, bool is_source, bool is_target)
{
    if (is_source && standing->source_test > extremes->best_source)
        extremes->best_source = standing->source_test;
    if (is_target && standing->target_test < extremes->best_target)
        extremes->best_target = standing->target_test;
}

/* Lists the sources, highest first, and the targets among them. */
static Survey survey_stores(const Pd *pd, Balancer *balancer)
{
    Survey survey = { { -INFINITY, INFINITY }, { -INFINITY, INFINITY }, false };
    SimTime now_ns = pd_now(pd);
    NodeId *sources = &g_array_index(g_array_set_size(balancer->sources, pd->stores->len), NodeId, 0);
    NodeId *targets = &g_array_index(g_array_set_size(balancer->targets, pd->stores->len), NodeId, 0);
    uint32_t source_count = 0;
    uint32_t target_count = 0;
    for (uint32_t i = 0; i < balancer->order->len; i++) {
        NodeId id = ids_at(balancer->order, i);
        const Store *store = store_at(pd, id);
        if ((store->flags & (STORE_ABSENT | NO_PEER_SOURCE_YET)) || store_is_set_aside(store))
            continue;
        bool could_take = !(store->flags & (NO_PEER_TARGET | NO_PEER_TARGET_YET | STORE_SPECIAL));
        bool gives = store_has_token(store, REMOVE_PEER, now_ns);
        bool takes = gives && could_take && store_has_token(store, ADD_PEER, now_ns);
        widen(&survey.any, standing_of(balancer, id), true, could_take);
        widen(&survey.ready, standing_of(balancer, id), gives, takes);
        survey.tokens_to_come |= !gives || takes != could_take;
        sources[source_count] = targets[target_count] = id;
        source_count += gives;
        target_count += takes;
    }
    g_array_set_size(balancer->sources, source_count);
    g_array_set_size(balancer->targets, target_count);
    return survey;
}

/* The targets after the source in the order that pass the test against it, lowest score first. */
static void list_viable(const Pd *pd, Balancer *balancer, NodeId source, uint32_t first_later)
{

    double source_test = standing_of(balancer, source)->source_test;
    if (balancer->viable->len > 0)
        g_array_set_size(balancer->viable, 0);
    for (uint32_t i = balancer->targets->len; i-- > first_later;)
        if (source_test > standing_of(balancer, ids_at(balancer->targets, i))->target_test &&
            !confinement_separates(pd, source, ids_at(balancer->targets, i)))
            ids_add(balancer->viable, ids_at(balancer->targets, i));
}

/* Drops the targets that no source passes the test against. */
static void keep_low_targets(Balancer *balancer, double best_source)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < balancer->targets->len; i++)
        if (standing_of(balancer, ids_at(balancer->targets, i))->target_test < best_source)
            g_array_index(balancer->targets, NodeId, kept++) = ids_at(balancer->targets, i);
    g_array_set_size(balancer->targets, kept);
}

Round balance_region_round(Pd *pd, uint32_t round)
{
    Balancer *balancer = balancer_of(pd, BALANCE_REGION);
    bool influence_lingers = operators_expire_recent(pd);
    refresh_scores(pd, balancer);
    Survey survey = survey_stores(pd, balancer);
    keep_low_targets(balancer, survey.ready.best_source);
    bool wants_tokens = survey.tokens_to_come && survey.any.best_source > survey.any.best_target;
    pd->balancer_hold = wants_tokens ? STORE_LIMIT_KEY : NULL;

    bool hopeful = false;
    Dice dice = dice_now(pd, FOR_REGION, round);
    for (uint32_t i = 0, first_later = 0; i < balancer->sources->len; i++) {
        NodeId source = ids_at(balancer->sources, i);
        Standing *standing = standing_of(balancer, source);
        first_later += first_later < balancer->targets->len && ids_at(balancer->targets, first_later) == source;
        bool fruitful = false;
        if (standing->source_test > survey.ready.best_target) {
            list_viable(pd, balancer, source, first_later);
            Dice own = dice_with(dice, source);
            bool possible =
                balancer->viable->len > 0 &&
                reach_is_possible(&standing->reach, pd, source, balancer->viable, is_movable, balancer->struggles);
            for (uint32_t try = 0; possible && !fruitful && try < standing->quota; try++)
                fruitful = try_source(pd, balancer, source, &own);
            hopeful |= possible;
        }
        standing_note_visit(standing, fruitful);
        if (fruitful)
            return ROUND_FOUND;
    }
    if (hopeful)
        return ROUND_MISSED;
    /* As the nine rounds that are skipped would leave them. */
    for (uint32_t i = 0; i < balancer->sources->len; i++)
        standing_of(balancer, ids_at(balancer->sources, i))->quota = 1;
    return survey.tokens_to_come || influence_lingers ? ROUND_HELD : ROUND_NOTHING;
}
