/* Makes a placement fit what _cat/allocation says of each node: so many copies, and so many bytes. */
#pragma once

#include "models/import/elasticsearch/elastic.h"

/* What the nodes count, and the imported cluster still lacks. */
typedef struct {
    Elastic *elastic;
    double *left, *left_bytes; /* by node; the bytes may be NAN */
    double unassigned;
    unsigned data_nodes, tier_count;
    GArray *members[MOST_GROUPS];               /* by tier, of int: the nodes that count copies */
    const Groups *zones;                        /* or NULL */
    double zone_left[MOST_GROUPS][MOST_GROUPS]; /* by tier, then zone */
    bool has_copy_in_each_zone;
    unsigned width; /* the copies of a whole synthetic shard */
    GRand *turns;
} CountFit;

/* `nodes` has a shard's `placed` copies so far. */
bool fit_may_join(const CountFit *fit, const int *nodes, unsigned placed, int node);
/* Adds a node of the tier to them, which then has a copy less left. False if no node with one left may join. */
bool fit_place(CountFit *fit, int tier, int *nodes, unsigned placed);

/* deal.c: places the indices that are listed without their shards. */
void fit_deal_indices(CountFit *fit);
/* synthesize.c */
void fit_synthesize_indices(CountFit *fit);
