/* Skips: reading an index's count on every node, to learn which nodes hold it and between what counts it lies.
 * Safe because: both are taken from those counts. A short list of holders then follows each change to them.
 * Invalidated by: any other change to the index's copies in the model, or one to its settings or to the nodes.
 */
#pragma once

#include "models/elasticsearch/allocator/weight_function.h"
#include "sim/util/dirty_set.h"

typedef struct {
    NodeId node;
    int32_t copies;
} Holder;

/* All that bounds an index's weights on some nodes. Most indices share theirs with many others. */
typedef struct {
    bool on_all_nodes;
    const bool *admits;  /* otherwise: see filter_index_nodes */
    float index_mean;    /* copies for each node */
    int32_t least, most; /* copies on one of those nodes */
    DataId first_member; /* of the indices whose relevant shape it is, or ID_NONE */
    float least_unit;    /* no copy of those weighs less */
} Shape;

typedef struct {
    uint32_t first, holders, room; /* in the pool of holders */
    uint32_t shape;                /* on all nodes */
    uint32_t relevant_shape;       /* on the nodes that admit it; on all, if it has strays */
    uint32_t confined_by;          /* the awareness attribute that keeps each copy in its zone: see zone_gaps.h */
    DataId previous_member, next_member;
    bool is_member;
    bool is_sparse;  /* it has too few copies to be on all the nodes that admit it, and no strays */
    bool has_strays; /* copies on nodes that do not admit it */
    bool listed;     /* the holders are true */
    bool known;      /* and so is all the rest */
} Spread;

/* In place of an attribute. */
enum { NOT_ASKED = INT32_MAX, NOT_CONFINED = INT32_MAX - 1 };
enum { NO_KIN = UINT16_MAX };

/* What ranking reads of every index, apart from the spreads so that it stays in the processor's cache. */
typedef struct {
    float heaviest; /* of its holders' weights, or NaN: see heaviest_holders.h */
    uint16_t shape; /* the spread's; NO_KIN if that is not known, or too high */
    uint16_t kin;   /* shared only by indices that have one relevant shape and no strays; or NO_KIN */
} Outline;

#define UNKNOWN_OUTLINE ((Outline){ NAN, NO_KIN, NO_KIN })

typedef struct IndexSpreads {
    GArray *of_index; /* Spread */
    GArray *outlines; /* Outline, by index */
    GArray *holders;  /* Holder; an index's are together, from the most copies down */
    GArray *shapes;   /* Shape */
    DirtySet changed; /* the indices that their shapes' members and least units may not stand for */
    /* What the heaviest holders were weighed with. */
    GArray *terms; /* float, as in Scales */
    float index_factor;
} IndexSpreads;

/* A copy of `original`, which may be NULL. */
IndexSpreads *index_spreads_new(const IndexSpreads *original);
void index_spreads_free(IndexSpreads *spreads);
/* Before each run of the balancer. Makes room for new indices, and numbers the shapes anew if many are left over. */
void index_spreads_prepare(IndexSpreads *spreads, const RoutingAllocation *allocation);
/* Works out every index's spread, so that the shapes' members and least units hold. Any index's function will do. */
void index_spreads_complete(IndexSpreads *spreads, const RoutingAllocation *allocation, const WeightFunction *function);
/* The sizes of any index may have changed. */
void index_spreads_forget_units(IndexSpreads *spreads);
void index_spreads_work_out(IndexSpreads *spreads, const RoutingAllocation *allocation, DataId index);
void index_spreads_forget(IndexSpreads *spreads, DataId index);
/* The index's count on the node rises or falls by one. */
void index_spreads_count(IndexSpreads *spreads, const RoutingAllocation *allocation, DataId index, NodeId node,
                         int sign);

static inline const Spread *index_spread(IndexSpreads *spreads, const RoutingAllocation *allocation, DataId index)
{
    const Spread *spread = &g_array_index(spreads->of_index, Spread, index);
    if (G_UNLIKELY(!spread->known))
        index_spreads_work_out(spreads, allocation, index);
    return spread;
}

static inline float spread_mean(const IndexSpreads *spreads, const Spread *spread)
{
    return g_array_index(spreads->shapes, Shape, spread->shape).index_mean;
}

/* They last until another spread is worked out. */
static inline const Holder *spread_holders(const IndexSpreads *spreads, const Spread *spread)
{
    return &g_array_index(spreads->holders, Holder, spread->first);
}

static inline bool shape_covers(const RoutingAllocation *allocation, const Shape *shape, NodeId node)
{
    return shape->on_all_nodes || (allocation->admitted.by_cluster[node] && (!shape->admits || shape->admits[node]));
}
