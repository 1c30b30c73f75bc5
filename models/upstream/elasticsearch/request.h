/* The allocator's state, and an occasion for a decision, as a request of java/protocol.md. */
#pragma once

#include <jansson.h>

#include "models/elasticsearch/external_allocator.h"

typedef struct {
    DataId index; /* ID_NONE: the cluster's */
    SettingList values;
} SettingsChange;

/* `changes` are those since time 0, in order. */
json_t *request_new(Allocator *allocator, const AllocationRequest *allocation, const GArray *changes, bool first);
