/* How even a cluster is at one sample: its busiest live data node over the mean of that node's tier.
 *
 * 1 when all are idle, and NAN when none is alive.
 */
#pragma once

#include "models/record/record.h"

typedef enum { BURDEN_SHARDS, BURDEN_DISK, BURDEN_LEADERS, BURDEN_LOAD, BURDENS } Burden;

double skew_in_tier(const Record *record, const Sample *sample, uint32_t tier, Burden burden);
uint32_t skew_live_nodes(const Record *record, const Sample *sample, uint32_t tier);

/* The highest of any tier. */
double skew_of_shards(const Record *record, const Sample *sample);
double skew_of_disks(const Record *record, const Sample *sample);
double skew_of_leaders(const Record *record, const Sample *sample);
double skew_of_load(const Record *record, const Sample *sample);
