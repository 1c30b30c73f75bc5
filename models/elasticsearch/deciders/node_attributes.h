/* What settings and labels say of each node, worked out once per change so that the deciders only look it up. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Does nothing unless `attributes_stale` is set. Makes every copy a suspect. */
void node_attributes_refresh(Allocator *allocator);
/* The index's own settings have changed. */
void node_attributes_refresh_index(Allocator *allocator, DataId index);
void node_attributes_clear(Allocator *allocator);
