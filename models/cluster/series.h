/* Samples the cluster at an even interval, which doubles whenever the samples outgrow their budget. */
#pragma once

#include "models/cluster/cluster.h"

typedef struct {
    SimTime interval_ns;
    uint32_t most_missing, most_unavailable; /* since the last sample */
} Series;

void series_start(Series *series);
/* Takes the samples due before `to_ns`, moving the clock to each. */
void series_sample_until(Series *series, Cluster *cluster, SimTime to_ns, uint32_t limit);
void series_sample_now(Series *series, Cluster *cluster, uint32_t limit);
