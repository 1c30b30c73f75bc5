/* An answer of java/protocol.md, read and given to the allocator. */
#pragma once

#include <jansson.h>

#include "models/elasticsearch/extension.h"

/* CopyRow. They borrow their texts from the answer. */
GArray *answer_rows(const Cluster *cluster, const json_t *answer);
/* Changes the routing table into the answer's, or passes its refusal on. */
void answer_apply(Allocator *allocator, const AllocationRequest *asked, const json_t *answer);
/* For lockstep: gives the native model upstream's order of ties. */
void answer_adopt_orders(Allocator *allocator, const json_t *answer);
