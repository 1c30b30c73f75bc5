/* Manual moves that are asked for together. Each is really started in a cluster whose run is over, so that the system
 * judges the next one as it would then. */
#pragma once

#include "analysis/advise/goal.h"
#include "analysis/advise/remedy.h"

typedef struct {
    Cluster *cluster;
    GArray *moves;      /* ManualMove */
    bool *has_moved;    /* by shard: none moves twice */
    uint32_t *arrivals; /* by node */
    Arena *scratch;
} Wave;

/* The cluster's policy has an advisor. */
Wave wave_new(Cluster *cluster, Arena *scratch);
bool wave_has_room(const Wave *wave, NodeId to);
bool wave_allows(const Wave *wave, ManualMove move);
/* False if the system refuses it after all. */
bool wave_add(Wave *wave, ManualMove move);
/* The wave as the one change of an offer; NULL if it is empty. */
const Offer *wave_offer(const Wave *wave, SimTime at_ns, Arena *arena);

/* Makes room for the copies that have no place. */
void wave_unblock(Wave *wave);
/* Brings the nodes within the bounds that the lines set. With `keeps_counts`, it leaves no node's count of copies, or
 * of a data set's copies, further from the others', so that a balancer of counts has nothing to answer. */
void wave_even_out(Wave *wave, Aim aim, bool keeps_counts);
/* The same with counts kept, by the fewest bytes that a limited search finds. In a larger cluster it adds nothing. */
enum { MOST_COPIES_SEARCHED = 96 };
void wave_even_out_cheaply(Wave *wave, Aim aim);
