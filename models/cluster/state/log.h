/* The run's log, and the names in its record. actions.h has the part that a policy uses. */
#pragma once

#include "models/cluster/actions.h"

/* False while the data is being placed, and after the end. */
bool log_is_open(const Cluster *cluster);

/* Where a run goes past what the model can stand for. */
typedef enum { CAVEAT_OVERLOAD, CAVEAT_OVERFILL } Caveat;
/* True the first time only, and never off the record: the caller then adds the finding. */
bool log_first_caveat(Cluster *cluster, Caveat caveat);

/* The position of that name in one of the record's lists of Tally, to which it is added if it is new. */
uint32_t log_tally(Record *record, GArray *tallies, const char *name);
