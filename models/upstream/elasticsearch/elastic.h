/* The parts of the bridge's protocol that only Elasticsearch has. */
#pragma once

#include <jansson.h>

#include "models/elasticsearch/routing/allocator.h"

/* Add fields to a request's index, and to the request itself. */
void elastic_describe_index(const Allocator *allocator, DataId id, json_t *fields);
void elastic_describe_shutdowns(const Allocator *allocator, json_t *request);

/* For lockstep: takes over the order of version 7's shards in their index, and of version 8's in its computation. */
void elastic_adopt_order(Allocator *allocator, const json_t *answer);
/* Appends two lines for each shard whose desired nodes differ from the answer's. */
void elastic_list_differences(const Allocator *allocator, const json_t *answer, GString *text);
