/* What a computation of the desired balance takes over before its first round. `scratch` is from simulation.h. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Copies that were held back take part in the first round if their last node is here. The caller frees their list. */
GArray *resume_release_held(Allocator *scratch);
/* Puts the copies straight where the last result had them. */
void resume_last_result(Allocator *scratch);
/* Makes the manual moves since then, which end with those of the first round. */
void resume_commands(Allocator *scratch);
