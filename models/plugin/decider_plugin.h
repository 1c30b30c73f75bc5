/* A plug-in that adds a decider to the built-in allocator, or changes its weight. */
#pragma once

#include "models/plugin/session.h"

/* `stock` is that of Elasticsearch or OpenSearch. */
PolicyType decider_plugin_policy(const PolicyType *stock);
