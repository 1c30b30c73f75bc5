/* What a node is when its entry makes it, without a run. `ordinal` counts the entry's nodes from 0. */
#pragma once

#include "models/scenario/scenario.h"

/* NULL if it lacks the label. */
const char *node_spec_label(const NodeSpec *spec, uint32_t ordinal, const char *key);
const char *tier_name_at_start(const NodeSpec *spec, uint32_t ordinal);
