/* Settings and nodes as changes that the search can try. The cluster is one whose run is over. */
#pragma once

#include "analysis/advise/remedy.h"

/* When an operator can act in a run. */
typedef struct {
    SimTime before_ns; /* shortly before there is first work to do */
    SimTime rest_ns;   /* once all is done; SIM_NEVER if that time does not come */
} Moments;

typedef struct {
    const Scenario *scenario; /* without any remedy */
    Cluster *cluster;
    Moments moments;
    GPtrArray *offers; /* Offer */
    Arena *arena;
} Offering;

/* Those that the system's advisor proposes for these symptoms, as in a Consultation. */
void offer_settings(const Offering *offering, unsigned symptoms, GPtrArray *named_nodes);
/* More nodes like those that there are. The cluster has had none added by a remedy. */
void offer_nodes(const Offering *offering);
