/* Answers "why?" from a run's record. The run is replayed, so that the policy that decided can be asked. */
#pragma once

#include "models/cluster/explanation.h"

/* With neither a shard nor a node, it is about the whole run. */
typedef struct {
    const char *shard; /* DATA/N */
    const char *node;
    SimTime at_ns; /* SIM_NEVER, or any time past the end: the end */
} Inquiry;

typedef struct {
    double at_s;
    char *not_replayed; /* why the policy could not be asked; NULL if it was */
    Explanation *explanation;
} Answer;

/* A name that the run does not have is an INPUT_ERROR. */
bool explain(const Record *record, Inquiry inquiry, Answer *answer, GError **error);
void answer_clear(Answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)

/* The caller frees these. */
char *answer_text(const Answer *answer, const Record *record);
char *answer_json(const Answer *answer, const Record *record);
