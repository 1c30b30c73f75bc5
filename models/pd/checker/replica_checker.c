/* The checker of checker.h that runs when placement rules are off (LearnerChecker, ReplicaChecker). */
#include "models/pd/checker/checker.h"

static uint32_t voters_of(const Fit *fit)
{
    uint32_t voters = 0;
    for (uint32_t i = 0; i < fit->count; i++)
        voters += !fit->peers[i]->learner;
    return voters;
}

static bool promote_learner(const PdCluster *pd, const Fit *fit, Check *check)
{
    check->purpose = "a learner has caught up";
    for (uint32_t i = 0; i < fit->count; i++) {
        builder_start(&check->builder, fit->region, KIND_REPLICA, PRIORITY_MEDIUM);
        if (fit->peers[i]->learner && builder_set_role(pd, &check->builder, fit->peers[i]->store, false))
            return true;
    }
    return false;
}

static bool fix_first(const PdCluster *pd, const Fit *fit, unsigned flag, Check *check)
{
    for (uint32_t i = 0; i < fit->count; i++) {
        const Peer *peer = fit->peers[i];
        if (!(store_at(pd, peer->store)->flags & flag) || (flag == STORE_DOWN && !peer->down))
            continue;
        check->purpose = check_reason_to_replace(pd, peer);
        if (voters_of(fit) <= fit->set->copies)
            return check_replace(pd, fit, peer, ID_NONE, check->purpose, check);
        builder_start(&check->builder, fit->region, KIND_REPLICA, PRIORITY_HIGH);
        return builder_remove(pd, &check->builder, peer->store, ID_NONE);
    }
    return false;
}

static bool remove_extra(const PdCluster *pd, const Fit *fit, Check *check)
{
    StoreSet set;
    fit_stores_of(fit, 0, &set);
    NodeId store = select_store_to_remove(pd, &fit->set->rules[0], &set);
    check->target = ID_NONE;
    check->purpose = "it has too many peers";
    builder_start(&check->builder, fit->region, KIND_REPLICA, PRIORITY_MEDIUM);
    return check_giver(pd, store, check) && builder_remove(pd, &check->builder, store, ID_NONE);
}

bool check_replicas(const PdCluster *pd, const Fit *fit, Check *check)
{
    const PdSettings *settings = &pd->settings;
    uint32_t voters = voters_of(fit);
    check->checker = "replica-checker";
    bool makes_up = settings->make_up && fit->count < fit->set->copies;
    if (check->only_adds)
        return makes_up && check_add(pd, fit, 0, check);
    return (voters < fit->count && promote_learner(pd, fit, check)) ||
           (settings->remove_down && fix_first(pd, fit, STORE_DOWN, check)) ||
           (settings->replace_offline && voters == fit->count && fix_first(pd, fit, STORE_OFFLINE, check)) ||
           (makes_up && check_add(pd, fit, 0, check)) ||
           (settings->remove_extra && voters > fit->set->copies && remove_extra(pd, fit, check)) ||
           (settings->replace_location && check_location(pd, fit, 0, check));
}
