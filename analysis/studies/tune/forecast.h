/* What a scenario says of its runs before any is made. A proof rests on these bounds, so each gives up where it cannot
 * be sure. */
#pragma once

#include "models/scenario/scenario.h"

/* No run has a lower monthly_cost. With `events_happen`, that is said only of runs that skip no event. */
double forecast_least_cost(const Scenario *scenario, bool events_happen);

/* The share of the disks that the data take in a run that ends with no copy missing. Its peak_disk is no lower, and
 * above 1 the copies do not fit. 0 if nothing is known. */
double forecast_least_disk(const Scenario *scenario);

typedef enum { FORECAST_MAY_SERVE, FORECAST_TOO_SMALL, FORECAST_TOO_DEAR } Prospect;

typedef struct {
    Prospect prospect;
    double least_cost; /* of a run whose lines hold */
} Forecast;

/* Holds the bounds against the scenario's expect lines, which are known to be good. */
Forecast forecast_of(const Scenario *scenario);
