#include "models/pd/coordinator/explain.h"

#include "models/cluster/cluster.h"
#include "models/pd/checker/checker.h"
#include "models/pd/coordinator/diagnosis.h"
#include "models/pd/core/region.h"
#include "models/pd/filter/safeguard.h"
#include "models/pd/filter/store_filter.h"
#include "models/pd/operator/operator.h"
#include "models/pd/schedulers/balance_region.h"
#include "models/pd/schedulers/balancer.h"
#include "sim/util/units.h"

/* The filters have the names that PD's metrics give them. */
static const struct {
    unsigned flag;
    const char *filter, *text;
} states[] = {
    { STORE_DOWN, "store-state-down-filter", "it has been silent for schedule.max-store-down-time" },
    { STORE_OFFLINE, "store-state-offline-filter", "it is being deleted" },
    { STORE_SPECIAL, "special-use-filter", "it has a specialUse label" },
    { STORE_DISCONNECTED, "store-state-disconnect-filter", "its heartbeats have stopped" },
    { STORE_BUSY, "store-state-busy-filter", "it reports that it is busy" },
    { STORE_MANY_SNAPSHOTS, "store-state-too-many-snapshots-filter", "it is past schedule.max-snapshot-count" },
    { STORE_MANY_PENDING, "store-state-too-many-pending-peers-filter", "it is past schedule.max-pending-peer-count" },
    { STORE_EVICTED, "store-state-pause-leader-filter", "it is in " EVICTED_KEY },
    { STORE_SLOW, "store-state-slow-filter", "it has been found slow, and may not lead" },
    { STORE_REJECTS_LEADERS, "store-state-reject-leader-filter", "it matches label-property.reject-leader" },
};

/* Of the filters on a store's state, those that read one of `flags`, and its space and tokens. */
static void list_states(const PdCluster *pd, NodeId id, unsigned flags, Explanation *explanation)
{
    const Store *store = store_at(pd, id);
    const char *name = store_name(pd, id);
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        if (store->flags & flags & states[i].flag)
            explanation_remark(explanation, remark_verdict(name, states[i].filter, states[i].flag & NO_PEER_TARGET_YET),
                               "%s", states[i].text);
    if (store->flags & STORE_LOW_ON_SPACE)
        explanation_remark(explanation, remark_verdict(name, "storage-threshold-filter", false),
                           "%s of %s is free, and schedule.low-space-ratio is %g",
                           units_bytes(store->space.available_bytes).text,
                           units_bytes(store->space.capacity_bytes).text, pd->settings.low_space_ratio);
    if (!store_has_token(store, ADD_PEER, pd_now(pd)))
        explanation_remark(explanation, remark_verdict(name, "store-state-exceed-add-limit-filter", true),
                           "it has no add-peer token, and " STORE_LIMIT_KEY " is %g a minute",
                           store->settings.limit_per_minute);
}

static void list_filters(const PdCluster *pd, const Vacancy *vacancy, NodeId store, Explanation *explanation)
{
    const Rule *rule = &vacancy->fit.set->rules[vacancy->rule];
    const char *name = store_name(pd, store);
    if (region_peer_on(pd, vacancy->fit.region, store))
        explanation_remark(explanation, remark_verdict(name, "exclude-filter", false), "it has a peer of the region");
    if (!rule->matches[store])
        explanation_remark(explanation, remark_verdict(name, "label-constraint-filter", false),
                           "its labels fail the label_constraints of rule %u of placement-rules", vacancy->rule + 1);
    if (!region_peer_on(pd, vacancy->fit.region, store) && rule_breaks_isolation(rule, store, &vacancy->others))
        explanation_remark(explanation, remark_verdict(name, "isolation-filter", false),
                           "it shares its place with another peer, at the level that %s names",
                           vacancy->fit.set->specs ? "the rule's isolation_level" : "replication.isolation-level");
    list_states(pd, store, NO_PEER_TARGET | NO_PEER_TARGET_YET | STORE_SPECIAL, explanation);
    if (replica_strategy_objection(pd, vacancy->fit.region, rule, &vacancy->others, store))
        return;
    if (vacancy->leaving && vacancy->leaving == vacancy->fit.leader &&
        !safeguard_store_may_lead(pd, vacancy->fit.set, store))
        explanation_say(explanation, "%s is free, but may not take over the lead.", name);
    else if (filter_peer_target(store_at(pd, store), pd_now(pd)))
        explanation_say(explanation, "No filter objects to %s: isolation score %g, region score %.0f.", name,
                        rule_distinct(rule, store, &vacancy->others), store_region_score(pd, store_at(pd, store), 0));
}

static void explain_repair(const PdCluster *pd, ShardId region, Explanation *explanation)
{
    explanation_section(explanation, "It needs repair");
    Vacancy vacancy;
    g_autoptr(GString) why = g_string_new(NULL);
    bool needs_store = diagnosis_explain_region(pd, region, &vacancy, why);
    explanation_say(explanation, "%s.", why->str);
    for (NodeId store = 0; needs_store && store < pd->stores->len; store++)
        if (!(store_at(pd, store)->flags & STORE_ABSENT))
            list_filters(pd, &vacancy, store, explanation);
}

/* A store's score as balance-region tests it: with the tolerant resource taken off a source (-1), or added to a target
 * (1). */
static double tested_score(const PdCluster *pd, NodeId id, int side, int64_t tolerant_mib)
{
    return store_region_score(pd, store_at(pd, id), side * balance_region_caution(store_at(pd, id), tolerant_mib));
}

static bool takes_balanced_peers(const PdCluster *pd, NodeId store)
{
    return !(store_at(pd, store)->flags & (NO_PEER_TARGET | STORE_SPECIAL));
}

static void explain_peer(const PdCluster *pd, const Fit *fit, const Peer *peer, int64_t tolerant_mib,
                         Explanation *explanation)
{
    Safeguard guard;
    safeguard_start(fit, peer->store, &guard);
    double score = tested_score(pd, peer->store, -1, tolerant_mib);
    uint32_t lower = 0;
    uint32_t allowed = 0;
    for (NodeId store = 0; store < pd->stores->len; store++) {
        if (!takes_balanced_peers(pd, store) || tested_score(pd, store, 1, tolerant_mib) >= score)
            continue;
        lower++;
        allowed += safeguard_allows(&guard, store) && !region_peer_on(pd, fit->region, store);
    }
    explanation_say(
        explanation,
        "%s on %s%s: region score %.0f. Stores lower by more than the margins: %u; its rule lets it go to %u.",
        peer == fit->leader ? "Leader"
        : peer->learner     ? "Learner"
                            : "Follower",
        store_name(pd, peer->store),
        peer->down      ? " (down)"
        : peer->pending ? " (pending)"
                        : "",
        store_region_score(pd, store_at(pd, peer->store), 0), lower, allowed);
}

/* False unless a peer's store is silent, and PD has yet to give it up. */
static bool explain_wait(const PdCluster *pd, ShardId region, Explanation *explanation)
{
    EACH_PEER (pd, region, peer) {
        if (node_is_up(pd->cluster, peer->store) || check_reason_to_replace(pd, peer))
            continue;
        explanation_section(explanation, "PD waits for %s", store_name(pd, peer->store));
        explanation_say(explanation,
                        "Its peer is replaced after both schedule.max-store-down-time (%s) and "
                        "raftstore.max-peer-down-duration (%s).",
                        units_time(sim_seconds(pd->settings.store_down_ns)).text,
                        units_time(sim_seconds(pd->settings.peer_down_ns)).text);
        return true;
    }
    return false;
}

static void explain_shard(void *policy, ShardId region, Explanation *explanation)
{
    const PdCluster *pd = policy;
    const Operator *running = operator_of(pd, region);
    bool has_leader = cluster_shard(pd->cluster, region)->leader != ID_NONE;
    if (running) {
        explanation_section(explanation, "An operator is at step %u of %u", running->current + 1, running->count);
        explanation_say(explanation, "%s", running->reason);
    } else if (diagnosis_needs_repair(pd, region) && !(has_leader && explain_wait(pd, region, explanation))) {
        explain_repair(pd, region, explanation);
    }
    Fit fit;
    fit_region(pd, region, &fit);
    int64_t tolerant_mib = balancer_tolerant_resource(pd);
    explanation_section(explanation, "Its peers, of %u MiB each", region_at(pd, region)->size_mib);
    EACH_PEER (pd, region, peer)
        explain_peer(pd, &fit, peer, tolerant_mib, explanation);
    if (region_is_hot(pd, region))
        explanation_say(explanation, "It counts as hot, so only the hot-region scheduler balances it.");
}

/* Against the store with the lowest score, if this one is to give (-1); or the highest, if it is to take (1). */
static void explain_test(const PdCluster *pd, NodeId id, int side, Explanation *explanation)
{
    int64_t tolerant_mib = balancer_tolerant_resource(pd);
    NodeId best = ID_NONE;
    for (NodeId other = 0; other < pd->stores->len; other++)
        if (other != id && takes_balanced_peers(pd, other) &&
            (best == ID_NONE ||
             side * tested_score(pd, other, -side, tolerant_mib) > side * tested_score(pd, best, -side, tolerant_mib)))
            best = other;
    if (best == ID_NONE)
        return;
    double own = tested_score(pd, id, side, tolerant_mib);
    double theirs = tested_score(pd, best, -side, tolerant_mib);
    explanation_say(explanation, "As a %s it scores %.0f against %.0f for %s, which is %s for a move.",
                    side < 0 ? "source" : "target", own, theirs, store_name(pd, best),
                    side * theirs > side * own ? "enough" : "not enough");
}

static void count_bound_peers(const PdCluster *pd, NodeId id, Explanation *explanation)
{
    uint32_t hot = 0;
    uint32_t confined = 0;
    double score = store_region_score(pd, store_at(pd, id), 0);
    g_autoptr(GArray) lower = ids_new();
    for (NodeId store = 0; store < pd->stores->len; store++)
        if (takes_balanced_peers(pd, store) && store_region_score(pd, store_at(pd, store), 0) < score)
            ids_add(lower, store);
    for (PeerList list = LEADERS; list <= LEARNERS; list++) {
        const PeerSlots *peers = &store_at(pd, id)->peers[list];
        for (uint32_t i = 0; i < peers->len; i++) {
            Fit fit;
            Safeguard guard;
            fit_region(pd, peer_in_slot(pd, peers, i)->region, &fit);
            safeguard_start(&fit, id, &guard);
            bool may_go = lower->len == 0;
            for (uint32_t k = 0; k < lower->len && !may_go; k++)
                may_go =
                    safeguard_allows(&guard, ids_at(lower, k)) && !region_peer_on(pd, fit.region, ids_at(lower, k));
            hot += region_is_hot(pd, fit.region);
            confined += !may_go;
        }
    }
    if (confined > 0)
        explanation_say(explanation,
                        "%u of its peers can go to no store with a lower score: each has a peer of the region, fails "
                        "the rule's labels, or is less isolated.",
                        confined);
    if (hot > 0)
        explanation_say(explanation, "%u of its regions count as hot, and both balancers leave those alone.", hot);
}

static void explain_node(void *policy, NodeId id, Explanation *explanation)
{
    const PdCluster *pd = policy;
    const Store *store = store_at(pd, id);
    explanation_section(explanation, "PD's view");
    if (store->flags & STORE_ABSENT) {
        explanation_say(explanation, "It is a tombstone, or no store, so it gets no peers.");
        return;
    }
    explanation_say(explanation,
                    "Its region score is %.0f, from %" G_GINT64_FORMAT
                    " MiB of regions before compression, %s free and a region-weight of %g.",
                    store_region_score(pd, store, 0), store->size_mib, units_bytes(store->space.available_bytes).text,
                    store->settings.region_weight);
    explanation_say(explanation,
                    "balance-region tests scores with a margin of %" G_GINT64_FORMAT
                    " MiB on each side (schedule.tolerant-size-ratio is %g).",
                    balancer_tolerant_resource(pd), pd->settings.tolerant_ratio);
    explain_test(pd, id, -1, explanation);
    explain_test(pd, id, 1, explanation);
    count_bound_peers(pd, id, explanation);
    list_states(pd, id, ~0U, explanation);
}

static ShardId troubled_shard(void *policy)
{
    uint32_t count = 0;
    return diagnosis_worst_region(policy, &count);
}

static void explain_cycle(void *policy, ShardId region, Explanation *explanation)
{
    const PdCluster *pd = policy;
    int64_t tolerant_mib = balancer_tolerant_resource(pd);
    if (2 * tolerant_mib > region_at(pd, region)->size_mib)
        return;
    explanation_section(explanation, "A likely cause");
    explanation_say(explanation,
                    "The region has %u MiB, but balance-region's margin, which follows the mean region and "
                    "schedule.tolerant-size-ratio, is %" G_GINT64_FORMAT
                    " MiB. So a move can make its target the next source.",
                    region_at(pd, region)->size_mib, tolerant_mib);
}

const Explainer pd_explainer = { explain_shard, explain_node, troubled_shard, explain_cycle };
