/* What a computation of the desired balance takes over before its first round. `scratch` is from simulation.h. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Copies that were held back take part in the first round if their last node is here. The caller frees their list. */
GArray *resume_release_held(RoutingAllocation *scratch);
/* Puts the copies straight where the last result had them. */
void resume_last_result(RoutingAllocation *scratch);
/* Makes the manual moves since then, which end with those of the first round. */
void resume_commands(RoutingAllocation *scratch);
