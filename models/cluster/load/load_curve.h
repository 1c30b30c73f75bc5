/* Load that follows a daily cycle, a trend or a recording, in steps. */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver load_curves_observer;

LoadCurves *load_curves_new(void);
void load_curves_free(LoadCurves *load_curves);

/* Adds a workload to the data set's, and returns its load at this moment. */
Load load_curves_add(Cluster *cluster, DataId data, const WorkloadSpec *spec);
void load_curves_stop(Cluster *cluster, DataId data, bool reads_too);
double load_curves_mean_reads(const Cluster *cluster, DataId data);
/* The data set's reads go on at this mean rate, in the shape that they had. False if it has none to change. */
bool load_curves_set_reads(Cluster *cluster, DataId data, double mean_bytes_s);
/* For a run that is not played on: gives the load of the daily cycle's next hour. False after the last. */
bool load_curves_rehearse_hour(Cluster *cluster);
