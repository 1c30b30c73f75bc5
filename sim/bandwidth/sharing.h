/* The inside of the bandwidth solver: who gets what rate. It knows no time and no bytes. See docs/bandwidth.md.
 *
 * Each link has a level, and a flow's rate is the lowest level on its path. The rates are max-min fair when every
 * link is either full, with its fastest flow at its level, or not full and LEVEL_OPEN. Between calls, that holds
 * for every link that is not in `suspects`.
 */
#pragma once

#include "sim/bandwidth/level.h"
#include "sim/bandwidth/links.h"
#include "sim/kernel/heap.h"

typedef struct {
    double level;
    double load;  /* the sum of the flows' rates, give or take rounding */
    double alarm; /* a change that leaves the load at or above this makes the link a suspect */
    double capacity;
    FlowId *flows; /* the first bound_count have this link as their bottleneck */
    uint32_t bound_count;
    uint32_t flow_count;
    uint32_t flow_room;
    uint32_t shifts_left; /* until the load is summed afresh */
    bool changed;         /* listed in `changed` */
    bool filling;         /* reached by the progressive filling under way */
} Link;

typedef struct {
    double rate;
    LinkId bottleneck;
    uint32_t link_count;
    LinkId links[FLOW_MAX_LINKS];
} Flow;

typedef struct {
    Link *links;
    uint32_t link_count;
    uint32_t link_room;
    Flow *flows;
    uint32_t flow_room;
    Heap suspects;   /* links whose level may be wrong, lowest first */
    LinkId *changed; /* links that gained or lost a bound flow, or changed level */
    uint32_t changed_count;
    double *demands;  /* scratch, one per flow of a link */
    FlowId *visiting; /* scratch: a copy of a link's flows, which binding reorders */
} Sharing;

/* All zeros is an empty network. */
void sharing_clear(Sharing *sharing);
LinkId sharing_add_link(Sharing *sharing, double capacity);
void sharing_set_capacity(Sharing *sharing, LinkId id, double capacity);
/* The caller picks an id that is not in use. */
void sharing_add_flow(Sharing *sharing, FlowId id, const LinkId *links, size_t link_count);
void sharing_remove_flow(Sharing *sharing, FlowId id);

/* Repairs suspects one at a time. False if some are left after `most_steps`. */
bool sharing_repair(Sharing *sharing, uint64_t most_steps);
/* Solves everything connected to a suspect from scratch, by progressive filling. */
void sharing_refill(Sharing *sharing);
/* Takes one link off `changed`; LINK_NONE if there is none. */
LinkId sharing_take_changed(Sharing *sharing);
