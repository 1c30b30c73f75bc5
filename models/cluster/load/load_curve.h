/* Load that follows a daily cycle, a trend or a recording, in steps. For this floor and the run loop. */
#pragma once

#include "models/cluster/cluster.h"

Tides *tides_new(void);
void tides_free(Tides *tides);

/* Adds a workload to the data set's, and returns its load at this moment. */
Load tides_add(Cluster *cluster, DataId data, const WorkloadSpec *spec);
void tides_stop(Cluster *cluster, DataId data, bool reads_too);
/* The data set's reads go on at this mean rate, in the shape that they had. False if it has none to change. */
bool tides_set_reads(Cluster *cluster, DataId data, double mean_bytes_s);
/* For a run that ended at rest, and is not played on: its peaks take in each hour of the daily cycle. */
void tides_rehearse_day(Cluster *cluster);
