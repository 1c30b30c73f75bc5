/* What a worker is asked and what it answers, as texts, so that the same go to a process here and to another rank. */
#pragma once

#include "analysis/studies/runner/variant.h"

typedef struct {
    size_t id;
    json_t *order; /* of its variant */
} TaskRun;

/* Runs on one seed. If there are several, they have the same past at the junction. */
typedef struct {
    uint64_t seed;
    uint32_t junction;
    GArray *runs; /* TaskRun */
} Task;

/* The caller frees the text. */
char *task_to_text(const Task *task);
Task task_from_text(const char *text, Arena *arena);

/* The id of an error that no one run had. */
#define REPLY_OF_NO_RUN SIZE_MAX

/* One for each run of a task. It has either a summary or an error. */
typedef struct {
    size_t id;
    bool is_last;       /* of its task */
    bool is_branch;     /* it went on from another run's state */
    bool past_is_cheap; /* so that branching gains nothing over a start from the beginning */
    char *summary;
    GError *error;
} Reply;

/* The caller frees the text. */
char *reply_to_text(const Reply *reply);
Reply *reply_from_text(const char *text);
bool reply_text_is_last(const char *text);
void reply_free(Reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)
