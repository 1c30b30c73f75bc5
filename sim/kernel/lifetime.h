/* The distributions of the time to a failure or a repair. */
#pragma once

#include "sim/kernel/clock.h"
#include "sim/kernel/random.h"

/* Lognormal if `sigma` is above 0, and otherwise Weibull. A shape of 1 is the exponential distribution, and INFINITY is
 * always the mean. */
typedef struct {
    SimTime mean_ns;
    double shape;
    double sigma; /* of the logarithm */
} Lifetime;

/* Takes one number of the stream whatever the distribution, so that changing one leaves later draws where they were. */
double lifetime_draw_seconds(Lifetime lifetime, Random *random);

/* The cumulative hazard: the chance of lasting longer than that is exp(-hazard). It is INFINITY from a fixed time on.
 */
double lifetime_hazard(Lifetime lifetime, double seconds);
/* Its inverse. */
double lifetime_seconds_at_hazard(Lifetime lifetime, double hazard);
