#include "models/pd/core/hull_moving_average.h"

#include <glib.h>

/* The newest sample weighs `length`, the one before it one less, and so on. */
static double weights_in_use(uint64_t count, uint64_t length)
{
    uint64_t used = MIN(count, length);
    return (double)(used * (2 * length - used + 1)) / 2;
}

void hull_add(HullAverage *average, double bytes)
{
    static const uint64_t lengths[] = { HULL_SHORT, HULL_LONG };
    int64_t sample = (int64_t)MIN(bytes, 2e15);
    uint64_t count = average->count++;
    double means[2];
    for (int i = 0; i < 2; i++) {
        average->weighted_sums[i] += (int64_t)lengths[i] * sample - average->sums[i];
        average->sums[i] += sample - average->samples[(count + HULL_LONG - lengths[i]) % HULL_LONG];
        means[i] = (double)average->weighted_sums[i] / weights_in_use(count + 1, lengths[i]);
    }
    average->samples[count % HULL_LONG] = sample;
    for (int age = HULL_OUTER - 1; age >= 0; age--)
        average->inner[age] = age > 0 ? average->inner[age - 1] : 2 * means[0] - means[1];
}

double hull_value(const HullAverage *average)
{
    double sum = 0;
    for (int age = HULL_OUTER - 1; age >= 0; age--)
        sum += (HULL_OUTER - age) * average->inner[age];
    return sum > 0 ? (double)(int64_t)(sum / weights_in_use(average->count, HULL_OUTER)) : 0;
}
