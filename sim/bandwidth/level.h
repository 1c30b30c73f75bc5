/* A link's level: the most that it gives any one flow. */
#pragma once

#include <stdint.h>

/* The level of a link that limits nothing. Finite, so that sums and differences of rates stay numbers. */
#define LEVEL_OPEN 1e30
/* Levels this close are a tie, and a link this close to its capacity is full. */
#define LEVEL_TIE 1e-10
/* A level that moves by less has only been rounded another way. */
#define LEVEL_NOISE 1e-13

static inline double level_full_load(double capacity)
{
    return capacity * (1 - LEVEL_TIE);
}

/* The level that just fills the link when no flow takes more than it demands, or LEVEL_OPEN if none does.
 * A good guess only saves time. */
double level_find(const double *demands, uint32_t count, double capacity, double guess);
