/* How even a cluster is at one sample: its busiest live data node over the mean.
 *
 * 1 when all are idle, and NAN when none is alive.
 */
#pragma once

#include "models/cluster/record.h"

double skew_of_shards(const Record *record, const Sample *sample);
double skew_of_disks(const Record *record, const Sample *sample);
double skew_of_leaders(const Record *record, const Sample *sample);
double skew_of_load(const Record *record, const Sample *sample);
