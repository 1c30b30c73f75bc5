/* The data set that a shrink or a mount makes of another. */
#pragma once

#include "models/cluster/lifecycle/managed.h"

/* The shards that a shrink leaves of that many, which hold `bytes` together. The result need not divide them. */
uint32_t successor_shards(const ShrinkSpec *shrink, uint32_t shards, double bytes);
/* An entry like `source`, with these live bytes in each of its shards, after the present step. */
DataSpec *successor_spec(const Cluster *cluster, const Managed *managed, const DataSpec *source, PerShard bytes);
const char *successor_name(const Cluster *cluster, const LifecycleStep *step, const char *name);
/* At the first step of a shrink or a mount: takes up the data set that it had made by time 0. NULL if there is none. */
const LifecycleStep *successor_adopt(const Cluster *cluster, Managed *managed);

/* These take a step, or fill in the refusal. */
const LifecycleStep *successor_gather(Cluster *cluster, Managed *managed, GString *refusal);
const LifecycleStep *successor_make(Cluster *cluster, Managed *managed, GString *refusal);
const LifecycleStep *successor_release(Cluster *cluster, Managed *managed, GString *refusal);
const LifecycleStep *successor_replace(Cluster *cluster, Managed *managed, GString *refusal);
const LifecycleStep *successor_keep_both(Cluster *cluster, Managed *managed, GString *refusal);

bool successor_is_gathered(const Cluster *cluster, const Managed *managed);
/* Also true once it has been deleted, which the step then refuses. */
bool successor_has_primaries(const Cluster *cluster, const Managed *managed);
bool successor_has_copies(const Cluster *cluster, const Managed *managed);
/* Deletes it, if there is one. */
void successor_discard(Cluster *cluster, Managed *managed);
