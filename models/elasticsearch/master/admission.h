/* The checks that the master makes of a request to create an index or to change its replicas: ShardLimitValidator,
 * and OpenSearch's AwarenessReplicaBalance. They are no deciders: what exists stays, however few nodes are left.
 */
#pragma once

#include "models/elasticsearch/master/allocator.h"

typedef struct {
    Cluster *cluster;
    const ClusterSettings *settings;
    /* NULL under a plug-in's whole policy, where the truth stands for the master's view. */
    const RoutingAllocation *allocation;
} Admission;

static inline Admission admission_by(const Allocator *allocator)
{
    return (Admission){ allocator->allocation.cluster, &allocator->allocation.settings, &allocator->allocation };
}

/* These two fill in `refusal` and return false to refuse. */
bool admission_allows_index(Admission admission, const DataSpec *spec, GString *refusal);
bool admission_allows_settings(Admission admission, const GArray *indices, SettingList values, GString *refusal);

/* Records a refusal if the indices at time 0 could not have been created on these nodes. They stay, so that the figures
 * are those of the cluster that was asked for. An index with a placement is a fact, and is never refused. */
void admission_review_start(Admission admission);
