/* What a whole policy may ask for: Shardsim's `objection` and `request`, where `sim` is a PolicyPlugin. */
#pragma once

#include "models/plugin/news.h"

const char *requests_objection(Shardsim *sim, uint32_t action, ShardId shard, NodeId from, NodeId to);
bool requests_make(Shardsim *sim, uint32_t action, ShardId shard, NodeId from, NodeId to, const char *reason);
