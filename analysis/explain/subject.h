/* What an inquiry is about, in the record's terms, and the two sources of its answer. */
#pragma once

#include "models/cluster/explanation.h"

typedef struct {
    const Record *record;
    uint32_t data, shard, node; /* RECORD_NONE unless asked about */
    double at_s;
    Explanation *explanation;
    Arena *arena; /* for work in between */
} ExplainSubject;

static inline const char *subject_node_name(const ExplainSubject *subject, uint32_t node)
{
    return g_array_index(subject->record->nodes, RecordNode, node).name;
}

static inline const char *subject_data_name(const ExplainSubject *subject, uint32_t data)
{
    return subject->record->data_names->pdata[data];
}

/* history.c: what the record tells of the time up to `at_s`. */
void history_of_shard(const ExplainSubject *subject);
void history_of_node(const ExplainSubject *subject);
void history_of_run(const ExplainSubject *subject);
/* The moment itself, as far as the record has it. */
void history_placement(const ExplainSubject *subject);
void history_node_figures(const ExplainSubject *subject, const Sample *sample);

/* present.c: what the replayed cluster and its policy tell of the moment. */
void present_explain(const ExplainSubject *subject, Cluster *cluster);
