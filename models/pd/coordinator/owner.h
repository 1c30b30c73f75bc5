/* The policy object, which owns all the parts. Outside this folder and system.c it is opaque. */
#pragma once

#include "models/pd/checker/patrol.h"
#include "models/pd/extension.h"
#include "models/pd/schedulers/scheduler.h"

struct Pd {
    PdCluster state; /* first, so that a PolicyType's function may take its pointer for either type */
    PdAuthority *authority;
    Patrol *patrol;
    Schedulers *schedulers;
    GArray *score_per_mib; /* double, by store: as the initial placement last estimated it */
};

static inline Pd *owner_of(PdCluster *pd)
{
    return (Pd *)pd;
}
