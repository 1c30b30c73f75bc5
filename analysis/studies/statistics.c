#include "analysis/studies/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

#define EACH_TAIL 0.025

static double standard_error(const double *figures, size_t count)
{
    return gsl_stats_sd(figures, 1, count) / sqrt((double)count);
}

Spread statistics_spread(const double *figures, size_t count)
{
    Spread spread = { NAN, NAN, NAN, NAN, NAN, 0 };
    g_autofree double *known = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        if (!isnan(figures[i]))
            known[spread.count++] = figures[i];
    if (spread.count == 0)
        return spread;
    spread.mean = gsl_stats_mean(known, 1, spread.count);
    gsl_stats_minmax(&spread.min, &spread.max, known, 1, spread.count);
    if (spread.count > 1) {
        double margin = gsl_cdf_tdist_Qinv(EACH_TAIL, (double)spread.count - 1) * standard_error(known, spread.count);
        spread.low = spread.mean - margin;
        spread.high = spread.mean + margin;
    }
    return spread;
}

/* By bisection: GSL's own inverse gives up on large counts. */
static double least_plausible_share(size_t hits, size_t count)
{
    double low = 0, high = 1;
    for (int halving = 0; hits > 0 && halving < 48; halving++) {
        double middle = (low + high) / 2;
        *(gsl_cdf_binomial_Q((unsigned)hits - 1, middle, (unsigned)count) < EACH_TAIL ? &low : &high) = middle;
    }
    return low;
}

Estimate statistics_share(size_t hits, size_t count)
{
    if (count == 0)
        return (Estimate){ NAN, NAN, NAN };
    return (Estimate){ (double)hits / (double)count, least_plausible_share(hits, count),
                       1 - least_plausible_share(count - hits, count) };
}

Estimate statistics_quantile(const double *sorted, size_t count, double share)
{
    Estimate estimate = { NAN, NAN, NAN };
    if (count == 0)
        return estimate;
    estimate.value = sorted[(size_t)ceil(share * (double)count - 1e-9) - 1];
    for (unsigned i = 0; i < count && isnan(estimate.high); i++) {
        /* The chance that the true quantile lies below sorted[i]. */
        double below = share < 1 ? gsl_cdf_binomial_P(i, share, (unsigned)count) : 0;
        if (below <= EACH_TAIL)
            estimate.low = sorted[i];
        if (below >= 1 - EACH_TAIL)
            estimate.high = sorted[i];
    }
    return estimate;
}

bool statistics_differ(const double *differences, size_t count, double tests)
{
    if (count < 2)
        return false;
    double mean = fabs(gsl_stats_mean(differences, 1, count)), error = standard_error(differences, count);
    return error == 0 ? mean > 0 : gsl_cdf_tdist_Q(mean / error, (double)count - 1) < EACH_TAIL / tests;
}
