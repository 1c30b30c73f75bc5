/* What roles and settings make of a node or an index: mounted snapshots, remote stores, and the nodes that hold them.
 */
#pragma once

#include "models/elasticsearch/settings/settings.h"

typedef struct {
    bool mounted;      /* a searchable snapshot: it takes no writes, and every copy comes from the repository */
    bool cached;       /* and its copies hold only a share of their node's cache */
    bool remote_pool;  /* and it is OpenSearch's, so it lives on warm nodes, outside the weight balancer */
    bool remote_store; /* its primaries upload their segments, and other copies download them */
    bool ignores_watermarks;
} IndexKind;

typedef struct {
    bool frozen_only, cold_or_frozen_only; /* of its data roles */
    bool warm, warm_only;                  /* OpenSearch's, where version 2 calls the role `search` */
    bool search;                           /* it holds search replicas, and nothing else */
    double cache_bytes;                    /* for cached copies */
} NodeKind;

IndexKind index_kind(const Scenario *scenario, const DataSpec *spec);
NodeKind node_kind(const Scenario *scenario, const NodeSpec *spec);
/* Of each shard, when the index is made. They come on top of index_first_copies. */
uint32_t index_first_search_replicas(const Scenario *scenario, const DataSpec *spec);
/* The name of what sets the index apart from an ordinary one, or NULL. */
const char *index_kind_feature(const Scenario *scenario, const DataSpec *spec);

/* The node's limit on recovery traffic, INFINITY for none (RecoverySettings). `in_force` is the cluster's settings. */
double node_recovery_rate(const Scenario *scenario, const NodeSpec *spec, const ClusterSettings *in_force);

/* Parts of elasticsearch_check_scenario. */
bool index_kind_check(const Scenario *scenario, const DataSpec *spec, GError **error);
bool node_kind_check(const Scenario *scenario, const NodeSpec *spec, GError **error);
