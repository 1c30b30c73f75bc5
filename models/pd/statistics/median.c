#include "models/pd/statistics/median.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>
#include <string.h>

Median median_filled(double sample)
{
    Median median = { .count = MEDIAN_WINDOW, .repeats = MEDIAN_WINDOW, .value = sample };
    for (int i = 0; i < MEDIAN_WINDOW; i++)
        median.samples[i] = sample;
    return median;
}

/* The least and the greatest of four cannot be the median of five, which leaves three. */
static double median_of_five(const double *samples)
{
    G_STATIC_ASSERT(MEDIAN_WINDOW == 5);
    double a = MAX(MIN(samples[0], samples[1]), MIN(samples[2], samples[3]));
    double b = MIN(MAX(samples[0], samples[1]), MAX(samples[2], samples[3]));
    return MAX(MIN(a, b), MIN(MAX(a, b), samples[4]));
}

bool median_add(Median *median, double sample)
{
    bool same = median->count > 0 && sample == median->samples[(median->next + MEDIAN_WINDOW - 1) % MEDIAN_WINDOW];
    if (same && median->repeats >= MEDIAN_WINDOW)
        return false;
    median->repeats = same ? (uint8_t)(median->repeats + 1) : 1;
    median->samples[median->next] = sample;
    median->next = (uint8_t)((median->next + 1) % MEDIAN_WINDOW);
    median->count = (uint8_t)MIN(median->count + 1, MEDIAN_WINDOW);
    if (median->count == MEDIAN_WINDOW) {
        median->value = median_of_five(median->samples);
        return true;
    }
    double window[MEDIAN_WINDOW];
    memcpy(window, median->samples, sizeof window);
    median->value = median->repeats > median->count / 2 ? sample : gsl_stats_median(window, 1, median->count);
    return true;
}
