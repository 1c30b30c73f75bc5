#include "analysis/studies/statistics/rare_loss.h"

#include <gsl/gsl_cdf.h>

/* With fewer, the sample's variance says little of the true one. */
enum { LEAST_EFFECTIVE_LOSSES = 10 };
/* The plain runs refute an interval whose top is this far below the bottom of theirs. */
#define REFUTING_RATIO 10.0

/* Half of the interval of the mean's logarithm. The weights are skewed, so it is wider above the mean than below. */
static double log_margin(const RareSample *sample)
{
    double runs = (double)sample->runs;
    /* If every run lost data, their agreement does not show that the next would: 3.7 in `runs` might not. */
    double variance = fmax((runs / sample->effective_losses - 1) / (runs - 1), 4 / (runs * runs));
    return gsl_cdf_tdist_Qinv(0.025, sample->effective_losses - 1) * sqrt(variance);
}

double rare_loss_shortfall(const RareSample *sample)
{
    if (sample->effective_losses < LEAST_EFFECTIVE_LOSSES)
        return INFINITY;
    return pow(log_margin(sample) / log1p(RARE_GOAL), 2);
}

/* If losses came at a constant rate. */
static double mean_time_s(double chance, double duration_s)
{
    return chance > 0 ? duration_s / -log1p(-chance) : INFINITY;
}

static RareEnding estimate_chance(const RareSample *sample, Estimate *chance)
{
    Estimate plain = *chance;
    if (sample->effective_losses < LEAST_EFFECTIVE_LOSSES) {
        chance->value = plain.value > 0 ? plain.value : NAN;
        return sample->losses == 0 ? RARE_NO_LOSS : RARE_UNSURE;
    }
    double factor = exp(log_margin(sample)), value = fmin(sample->mean, 1);
    if (plain.low > value * factor * REFUTING_RATIO)
        return RARE_UNSURE;
    *chance = (Estimate){ value, value / factor, fmin(value * factor, 1) };
    return rare_loss_shortfall(sample) <= 1 ? RARE_PRECISE : RARE_SPENT;
}

void rare_loss_measure(StudyPoint *point)
{
    point->rare_ending = estimate_chance(point->rare, &point->loss_chance);
    Estimate chance = point->loss_chance;
    double duration_s = point->rare->duration_s;
    /* A loss that is all but certain says only that the mean time is short. */
    point->mttdl = (Estimate){ chance.value < 1 ? mean_time_s(chance.value, duration_s) : NAN,
                               isnan(chance.high) ? NAN : mean_time_s(chance.high, duration_s),
                               isnan(chance.low) ? NAN : mean_time_s(chance.low, duration_s) };
}
