#include "sim/bandwidth/level.h"

#include <glib.h>

/* One step of Newton's method: what is left for each flow that wants `guess` or more. Never above the true level. */
static double share_above(const double *demands, uint32_t count, double capacity, double guess)
{
    double taken = 0;
    uint32_t wanting = 0;
    for (uint32_t i = 0; i < count; i++) {
        taken += MIN(demands[i], guess);
        wanting += demands[i] >= guess;
    }
    return guess + (capacity - taken) / wanting;
}

double level_find(const double *demands, uint32_t count, double capacity, double guess)
{
    double total = 0;
    double most = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += demands[i];
        most = MAX(most, demands[i]);
    }
    if (total < level_full_load(capacity))
        return LEVEL_OPEN;
    if (total <= capacity)
        return most;
    /* Rounding must not carry a guess out of these bounds: above them, no flow would want it. */
    most = MIN(most, capacity);
    double least = MIN(most, capacity / count);
    double level = share_above(demands, count, capacity, MIN(guess, most));
    for (;;) {
        level = CLAMP(level, least, most);
        double next = share_above(demands, count, capacity, level);
        next = CLAMP(next, least, most);
        if (next <= level * (1 + LEVEL_NOISE))
            return next;
        level = next;
    }
}
