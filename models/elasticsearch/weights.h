/* The balancer's model: the copies on each node, and the weights that follow from them (BalancedShardsAllocator).
 *
 * The model follows the routing table. During a reroute it may also hold placements that were throttled; they are
 * undone at its end. All arithmetic is float32 in upstream's order, because its rounding decides which nodes tie.
 */
#pragma once

#include "models/elasticsearch/hooks.h"

typedef struct {
    int32_t *copies, *primaries; /* by node */
    /* The extremes of the index's weights, and how many nodes are at each. */
    bool extremes_known;
    float least, most;
    int32_t at_least, at_most;
    double write_load, largest_bytes; /* of one copy; see weights_add_sizes */
} IndexModel;

typedef struct {
    EntryId entry;
    NodeId from, to; /* `from` is ID_NONE for an unassigned entry */
} Pretence;

struct Balancer {
    int32_t *copies, *primaries; /* by node */
    int64_t total_copies;
    double *loads, *bytes; /* by node; NULL until weights_add_sizes */
    double mean_load, mean_bytes;
    GArray *indices;   /* IndexModel */
    GArray *pretences; /* Pretence */

    /* The nodes' totals, and the mean, that the known extremes are for. */
    int32_t *ranked_copies;
    float ranked_mean;

    /* One array is sorted again and again in a reroute, so that ties keep the order of the sort before. */
    NodeId *order;
    float *weights;    /* beside `order` */
    GArray *postponed; /* indices by which `order` has yet to be sorted, oldest first */
};

/* What the weights of one index need besides the counts. */
typedef struct {
    const Balancer *balancer;
    const IndexModel *model;
    float shard_factor, index_factor, load_factor, bytes_factor, mean, index_mean;
    /* A node at or past a cap gets a penalty. INT32_MAX: no such cap. */
    int32_t copies_cap, index_primaries_cap, primaries_cap;
    int64_t primaries_penalty;
    const Allocator *hooked; /* NULL unless a hook has the last word */
    DataId index;
} Scale;

typedef enum { FOR_PLACING, FOR_MOVING } Use;
enum { INDEX_PENALTY = 1000000 };

Balancer *weights_new(void);
Balancer *weights_copy(const Allocator *allocator);
void weights_free(Balancer *balancer);
int32_t *counts_widen(int32_t *counts, uint32_t old_room, uint32_t room);
void weights_make_room(Allocator *allocator, uint32_t old_room);
void weights_add_index(Allocator *allocator, DataId index);
void weights_remove_index(Allocator *allocator, DataId index);
/* Settings, members or an index's number of copies have changed. */
void weights_reset(Allocator *allocator);

/* From now on write load and bytes weigh too, as in version 8. The snapshot must not change before they are dropped. */
void weights_add_sizes(Allocator *allocator);
void weights_drop_sizes(Balancer *balancer);

void weights_count(Allocator *allocator, const Entry *entry, NodeId node, int sign);
/* Puts the entry on the node in the model alone. */
void weights_pretend(Allocator *allocator, Entry *entry, NodeId node);
void weights_end_pretences(Allocator *allocator);

/* Holds until the model's total of copies changes. */
Scale weights_scale(const Allocator *allocator, DataId index, Use use);

/* The weight of one copy of the index, which is the unit of the threshold. */
float weights_of_one_copy(const Allocator *allocator, DataId index);

static inline IndexModel *index_model(const Allocator *allocator, DataId index)
{
    return &g_array_index(allocator->balancer->indices, IndexModel, index);
}

static inline float plain_weight(const Scale *scale, int32_t copies, int32_t index_copies)
{
    return scale->shard_factor * ((float)copies - scale->mean) +
           scale->index_factor * ((float)index_copies - scale->index_mean);
}

static inline float own_weight(const Scale *scale, NodeId node)
{
    int32_t index_copies = scale->model->copies[node];
    const Balancer *balancer = scale->balancer;
    if (balancer->bytes)
        return plain_weight(scale, balancer->copies[node], index_copies) +
               scale->load_factor * (float)(balancer->loads[node] - balancer->mean_load) +
               scale->bytes_factor * (float)(balancer->bytes[node] - balancer->mean_bytes);
    int64_t penalty = (index_copies >= scale->copies_cap ? INDEX_PENALTY : 0) +
                      (scale->model->primaries[node] >= scale->index_primaries_cap ? INDEX_PENALTY : 0) +
                      (scale->balancer->primaries[node] >= scale->primaries_cap ? scale->primaries_penalty : 0);
    return plain_weight(scale, scale->balancer->copies[node], index_copies) + (float)penalty;
}

static inline float weight_of(const Scale *scale, NodeId node)
{
    float weight = own_weight(scale, node);
    if (G_LIKELY(!scale->hooked))
        return weight;
    Weighing weighing = { node, scale->index, scale->balancer->copies[node], scale->model->copies[node], weight };
    return scale->hooked->hooks->weigh(scale->hooked, weighing);
}

/* Brings every index's extremes up to date, at a cost that follows what has changed. */
void weights_refresh_extremes(Allocator *allocator);
/* The highest weight for the index less the lowest, measured afresh. */
float weights_measure_spread(const Allocator *allocator, DataId index);
