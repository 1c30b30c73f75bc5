#include "analysis/studies/statistics/rare_loss.h"

#include <gsl/gsl_cdf.h>

/* Both ends of an interval are to be within this share of the estimate. */
#define GOAL 0.2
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
    /* The variance rests on the squares of the weights, of which far fewer count. */
    return gsl_cdf_tdist_Qinv(0.025, sample->effective_losses / 4) * sqrt(variance);
}

static bool is_sound(const RareSample *sample)
{
    return sample->effective_losses >= LEAST_EFFECTIVE_LOSSES && sample->unexplored_kinds == 0;
}

double rare_loss_shortfall(const RareSample *sample)
{
    if (!is_sound(sample))
        return INFINITY;
    return pow(log_margin(sample) / log1p(GOAL), 2);
}

/* If losses came at a constant rate. */
static double mean_time_s(double chance, double duration_s)
{
    return chance == 0 ? INFINITY : duration_s / -log1p(-chance);
}

static RareEnding estimate_chance(const RareSample *sample, Estimate *chance)
{
    Estimate plain = *chance;
    if (!is_sound(sample)) {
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
    point->mttdl = (Estimate){ chance.high < 1 ? mean_time_s(chance.value, duration_s) : NAN,
                               mean_time_s(chance.high, duration_s), mean_time_s(chance.low, duration_s) };
}

bool rare_loss_is_estimated(const StudyPoint *point)
{
    return point->rare_ending == RARE_PRECISE || point->rare_ending == RARE_SPENT;
}

static RiskVerdict verdict_on(const RiskLine *line, Estimate chance)
{
    if (chance.low <= line->bound && line->bound <= chance.high)
        return RISK_UNPROVED;
    return (chance.high < line->bound) == (line->comparison <= COMPARE_LE) ? RISK_HOLDS : RISK_FAILS;
}

void rare_loss_judge(const Study *study, StudyPoint *point)
{
    if (!rare_loss_is_estimated(point))
        return;
    point->serves = point->failed == 0;
    for (size_t line = 0; line <= study->requirement_count; line++)
        point->serves = point->serves && point->held[line] == point->seed_count;
    for (size_t line = 0; line < study->risk_line_count; line++) {
        RiskFinding *finding = &point->risks[line];
        if (isnan(study->risk_lines[line].quantile)) {
            finding->verdict = verdict_on(&study->risk_lines[line], point->loss_chance);
            finding->seeds_needed = NAN;
        }
        point->serves = point->serves && finding->verdict == RISK_HOLDS;
    }
}
