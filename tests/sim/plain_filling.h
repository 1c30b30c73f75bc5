/* Max-min fairness by the textbook: raise every rate together, and freeze the flows of each link as it fills. */
#pragma once

#include "sim/bandwidth/bandwidth.h"

typedef struct {
    LinkId links[FLOW_MAX_LINKS];
    size_t link_count; /* 0: no flow here */
    double rate;
    LinkId bottleneck; /* the first of its links that is full and carries no faster flow */
} PlainFlow;

/* Sets each flow's rate and bottleneck. Every flow crosses a finite link. */
void plain_fill(const double *capacities, size_t link_count, PlainFlow *flows, size_t flow_count);
