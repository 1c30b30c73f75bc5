/* The checkers, which look at one region and propose a repair, and their ways of choosing stores (ReplicaStrategy). */
#pragma once

#include "models/pd/operator/operator_builder.h"
#include "models/pd/placement/fit.h"

/* What a checker found. Each checker returns true if `builder` holds an operator that is to be submitted. */
typedef struct {
    bool only_adds; /* the region has an operator, which gives way only to the adding of a missing peer */
    OperatorBuilder builder;
    const char *checker, *purpose;
    NodeId target;     /* of the peer that the operator adds, or ID_NONE */
    NodeId new_leader; /* that the rule checker chose, or ID_NONE */

    uint64_t *candidates; /* a bit for each store that could have been the target */

    /* A temporary state stands in the way of a repair. These say what has to give for the first such. */
    bool waits, awaits_target;
    uint64_t *awaited; /* its candidates */
    NodeId giver;      /* must pass the peer-source filter; or ID_NONE */
    SimTime merge_ns;  /* when a merge will be allowed; or SIM_NEVER */
} Check;

bool check_rules(const PdCluster *pd, const Fit *fit, Check *check);
bool check_replicas(const PdCluster *pd, const Fit *fit, Check *check);
bool check_merge(const PdCluster *pd, const Fit *fit, Check *check);
bool check_is_small(const PdCluster *pd, ShardId region);

/* Why a store cannot take a peer of the rule however long one waits, or NULL. */
const char *replica_strategy_objection(const PdCluster *pd, ShardId region, const Rule *rule, const StoreSet *set,
                                       NodeId store);
/* The worst isolated, then the highest score. A store that fails the peer-source filter comes last. */
NodeId select_store_to_remove(const PdCluster *pd, const Rule *rule, const StoreSet *set);
/* False, and the check waits, if the store fails the peer-source filter. */
bool check_giver(const PdCluster *pd, NodeId store, Check *check);

/* The repairs that both the rule checker and the replica checker make. */
bool check_add(const PdCluster *pd, const Fit *fit, uint32_t rule, Check *check);
bool check_replace(const PdCluster *pd, const Fit *fit, const Peer *peer, NodeId successor, const char *purpose,
                   Check *check);
bool check_location(const PdCluster *pd, const Fit *fit, uint32_t rule, Check *check);
/* NULL unless the peer's store is down and its leader says so too, or the store is offline. */
const char *check_reason_to_replace(const PdCluster *pd, const Peer *peer);
