/* The allocator's state, and what it must decide, as a request of java/protocol.md. */
#pragma once

#include <jansson.h>

#include "models/elasticsearch/extension.h"

typedef struct {
    DataId index; /* ID_NONE: the cluster's */
    SettingList values;
} SettingsChange;

/* `changes` are those since time 0, in order. */
json_t *request_new(const Allocator *allocator, const AllocationRequest *asked, const GArray *changes, bool first);
