/* What the verdict says of a run under PD. The first three are PolicyType's. */
#pragma once

#include "models/pd/placement/fit.h"

bool diagnosis_has_lost_quorum(void *policy, ShardId region);
bool diagnosis_is_barred(void *policy, ShardId region);
void diagnosis_list_location_labels(void *policy, GPtrArray *labels);
bool diagnosis_is_stuck(void *policy, GString *why);
/* Hot load that the schedulers cannot spread, or that keeps them from balancing. */
void diagnosis_conclude(void *policy);

/* Whether it lacks a peer, or has one on a store that is lost or being deleted. */
bool diagnosis_needs_repair(const PdCluster *pd, ShardId region);
/* The first such region, or the first without a leader; or ID_NONE. Adds their number to `count`. */
ShardId diagnosis_worst_region(const PdCluster *pd, uint32_t *count);

/* A peer that a rule needs a store for. */
typedef struct {
    Fit fit;
    uint32_t rule;
    StoreSet others;
    const Peer *leaving; /* or NULL */
} Vacancy;

/* Says what is wrong with such a region. True, with `vacancy` filled in, if a store is all that it needs. */
bool diagnosis_explain_region(const PdCluster *pd, ShardId region, Vacancy *vacancy, GString *why);
