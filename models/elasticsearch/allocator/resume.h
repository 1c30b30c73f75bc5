/* What a computation of the desired balance takes over before its first round. `scratch` is from simulation.h. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Whether the copy is unassigned, and its last node is here. */
bool resume_has_home(const RoutingAllocation *scratch, const ShardRouting *copy);
/* Copies that were held back take part in the first round if their last node is here. The caller frees their list. */
GArray *resume_release_held(RoutingAllocation *scratch);
/* Puts the copies straight where the last result had them. */
void resume_last_result(RoutingAllocation *scratch);

/* The steps of that: each shard in its turn, and then the unassigned copies that were offered a node. */
typedef struct {
    RoutingAllocation *scratch;
    GArray *targets, *strays, *waiting, *offers;
} Resumption;

Resumption resume_begin(RoutingAllocation *scratch);
void resume_shard(Resumption *resumption, ShardId shard);
void resume_end(Resumption *resumption);

/* Makes the manual moves since then, which end with those of the first round. */
void resume_commands(RoutingAllocation *scratch);
