/* Importance sampling of one repair. If a few repairs take far longer than most, the risk lies in those few. */
#pragma once

#include <stdbool.h>

#include "sim/kernel/lifetime.h"

/* Whether its long times are more likely than those of an exponential distribution. */
bool long_repair_matters(Lifetime repair);

typedef struct {
    double seconds;
    double ratio;  /* of its likelihood with the forcing to that without */
    double forced; /* the chance, given its length, that it was drawn anew */
} LongRepair;

/* With that `chance`, draws a long repair in place of one of `seconds`. The run has `left_s` to go. */
LongRepair long_repair_draw(Lifetime repair, double seconds, double chance, double left_s, Random *random);
