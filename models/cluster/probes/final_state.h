/* The state at the end of a run, written into its record. */
#pragma once

#include "models/cluster/cluster.h"

void final_state_take(const Cluster *cluster);
/* For a run that ended by itself: adds a finding if growth will fill a disk within a year. */
void final_state_note_growth(const Cluster *cluster);
