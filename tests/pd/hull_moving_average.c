#include <criterion/criterion.h>
#include <math.h>

#include "models/pd/core/hull_moving_average.h"

static double weighted_mean(const double *samples, int newest, int length)
{
    double sum = 0;
    double weights = 0;
    for (int age = 0; age < length && age <= newest; age++) {
        sum += (length - age) * samples[newest - age];
        weights += length - age;
    }
    return sum / weights;
}

Test(hull, equals_its_definition_overshoots_a_step_and_settles)
{
    enum { STEP_AT = 100, SAMPLES = 170 };
    double samples[SAMPLES];
    double inner[SAMPLES];
    HullAverage average = { 0 };
    double lowest = INFINITY;
    double got = 0;
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = i < STEP_AT ? 9e11 + 1e6 * (i * 37 % 11) : 5e11;
        inner[i] = 2 * weighted_mean(samples, i, 30) - weighted_mean(samples, i, 60);
        hull_add(&average, samples[i]);
        got = hull_value(&average);
        cr_assert_leq(fabs(got - weighted_mean(inner, i, 7)), 1.01, "sample %d", i);
        lowest = fmin(lowest, got);
    }
    cr_assert_lt(lowest, 4.5e11);
    cr_assert_eq(got, 5e11);
}
