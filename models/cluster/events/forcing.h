/* Importance sampling of random faults: a run gets extra faults where they are most likely to lose data, and a weight
 * that undoes them. The mean of the weights of the runs that lose data is the chance of loss in a plain run.
 *
 * A *peril* is one entry of `faults` striking a node that holds the worst shard, while that shard has a certain number
 * of copies and a certain number of nodes is away. Its *exposure* is the cumulative hazard of such faults so far in the
 * run. A peril's hazard is raised by a factor of 1 + 1 / (scale + exposure). So it gets about one extra fault in a
 * whole run, however many harmless faults that has, and the weight grows no faster than the exposure. Any scales give
 * the right mean; good ones give it sooner.
 *
 * A fault that would wipe all of a shard's several copies at once is *fatal*, and a peril apart from the entry's
 * others. A repair that may be very long is a peril too, for each number of nodes that are away. Its exposure counts
 * the repairs.
 *
 * The shards with the fewest copies need not be those most at risk. So a run looks only at one kind of shard, its
 * *focus*, and answers only for that kind's part of the first loss. The parts of all kinds add up to the chance.
 */
#pragma once

#include "models/cluster/events/shard_kinds.h"

typedef struct {
    double scale;    /* 0 leaves the peril as it is */
    double exposure; /* set by the run */
    double forced;   /* set by the run: the sum, over the peril's faults, of the chance that each was an extra one */
} Peril;

/* How many perils the scenario has. Each keeps its number from run to run. */
size_t forcing_count_perils(const Scenario *scenario);
bool forcing_peril_is_a_repair(size_t number);
bool forcing_peril_has_absent_nodes(size_t number);
bool forcing_peril_is_fatal(size_t number);
/* Whether any entry of `faults` leaves the time of a failure to chance. */
bool forcing_is_possible(const Scenario *scenario);

/* What a forced run is given and leaves. The perils' sums start at 0. */
typedef struct Forcing {
    Peril *perils;
    const GArray *kinds; /* ShardKind. One that is not listed counts as the first */
    uint32_t focus;      /* an index into those */
    GArray *kinds_met;   /* the run adds those of its shards */
    double weight;
    double lost_share; /* of the shards that it lost, those in its focus; 0 without a loss */
} Forcing;

typedef struct Forcer Forcer;

Forcer *forcer_new(Cluster *cluster, Forcing *forcing);
void forcer_free(Forcer *forcer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forcer, forcer_free)

/* Called whenever all that was due has happened. */
void forcer_end_instant(Forcer *forcer);
/* Sets the weight and the share. No time may pass after it. */
void forcer_close(Forcer *forcer);
