/* What the bridge to PD is told, as its Go types name it. Its ids are ours plus one. */
#pragma once

#include <jansson.h>

#include "models/pd/extension.h"

/* Settings, stores and rules. Every setting is given, so that none takes the older version's default. */
json_t *pd_message_setup(const Pd *pd);
json_t *pd_message_store(const Pd *pd, NodeId store);
/* The region has a leader. */
json_t *pd_message_region(const Pd *pd, ShardId region);

static inline json_int_t pd_message_id(uint32_t id)
{
    return (json_int_t)id + 1;
}
