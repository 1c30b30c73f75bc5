/* An answer to "why?": headed sections of lines, which policies and the analysis both add to. It owns its texts. */
#pragma once

#include "models/cluster/cluster.h"

typedef struct {
    double time_s;    /* NAN unless it tells of something that happened */
    const char *node; /* these two are NULL unless it is a rule's verdict on a node */
    const char *rule;
    bool temporary; /* the rule only makes the copy wait */
    const char *text;
} Remark;

typedef struct {
    const char *heading;
    GArray *remarks; /* Remark */
} Section;

typedef struct {
    GArray *sections; /* Section */
    GStringChunk *texts;
} Explanation;

/* A policy's account of the present moment. The run goes no further on the record. */
typedef struct Explainer {
    void (*shard)(void *policy, ShardId shard, Explanation *explanation);
    void (*node)(void *policy, NodeId node, Explanation *explanation);
    /* The shard that is worst off among those with a copy that is missing or must leave; or ID_NONE. */
    ShardId (*troubled_shard)(void *policy);
    /* What in the settings could keep this shard moving for ever; may add nothing. */
    void (*cycle)(void *policy, ShardId shard, Explanation *explanation);
} Explainer;

Explanation *explanation_new(void);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)

void explanation_section(Explanation *explanation, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds to the last section. `remark` gives all but the text. */
void explanation_remark(Explanation *explanation, Remark remark, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define explanation_say(explanation, ...) explanation_remark(explanation, (Remark){ .time_s = NAN }, __VA_ARGS__)

static inline Remark remark_verdict(const char *node, const char *rule, bool temporary)
{
    return (Remark){ .time_s = NAN, .node = node, .rule = rule, .temporary = temporary };
}
