/* A copy of the allocator to try decisions on. Nothing done to it reaches the cluster, and its recoveries are over as
 * soon as they begin: they wait in `recovered`.
 */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Borrows the settings and rules, so the original must not change while it lives. It has no timers, and draws from the
 * original's random stream. */
Allocator *scratch_new(const Allocator *allocator);
void scratch_free(Allocator *scratch);
