/* Elasticsearch and OpenSearch as systems that a scenario can name. */
#pragma once

#include "models/scenario/scenario.h"

extern const System opensearch_2_system, opensearch_3_system, elasticsearch_7_system, elasticsearch_8_system,
    elasticsearch_9_system;
