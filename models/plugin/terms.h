/* What a system still decides under a whole policy: how fast copies are made, how many are wanted or may be asked for,
 * and what a write costs. */
#pragma once

#include "models/cluster/cluster.h"

typedef struct Terms Terms;

typedef struct {
    LinkId copying, replaying;
} Limiters;

Terms *terms_new(Cluster *cluster);
void terms_free(Terms *terms);

/* Nodes and data sets are added in the order of their ids. */
void terms_add_node(Terms *terms, NodeId node);
void terms_add_data(Terms *terms, DataId data);
void terms_set_cluster(Terms *terms, SettingList values);
void terms_set_data(Terms *terms, DataId data, SettingList values);

/* As for PolicyType, and admission_review_start. */
bool terms_may_create(const Terms *terms, const DataSpec *spec, GString *refusal);
bool terms_may_set(const Terms *terms, const GArray *data, SettingList values, GString *refusal);
void terms_review_start(const Terms *terms);

/* Has the data set's shards want the copies that its entry or the settings ask for. */
void terms_want_first_copies(Terms *terms, DataId data);
Limiters terms_limiters(const Terms *terms, NodeId node);
SimTime terms_start_delay_ns(const Terms *terms);
