#include "analysis/studies/statistics/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

static double standard_error(const double *figures, size_t count)
{
    return gsl_stats_sd(figures, 1, count) / sqrt((double)count);
}

Spread statistics_spread(const double *figures, size_t count, double least, double most)
{
    Spread spread = { NAN, NAN, NAN, NAN, NAN, count };
    if (count == 0)
        return spread;
    spread.mean = gsl_stats_mean(figures, 1, count);
    gsl_stats_minmax(&spread.min, &spread.max, figures, 1, count);
    if (count > 1) {
        double margin = gsl_cdf_tdist_Qinv(STATISTICS_EACH_TAIL, (double)count - 1) * standard_error(figures, count);
        spread.low = fmax(spread.mean - margin, fmin(least, spread.mean));
        spread.high = fmin(spread.mean + margin, fmax(most, spread.mean));
    }
    return spread;
}

/* By bisection: GSL's own inverse gives up on large counts. */
static double least_plausible_share(size_t hits, size_t count)
{
    double low = 0, high = 1;
    for (int halving = 0; hits > 0 && halving < 48; halving++) {
        double middle = (low + high) / 2;
        *(gsl_cdf_binomial_Q((unsigned)hits - 1, middle, (unsigned)count) < STATISTICS_EACH_TAIL ? &low : &high) =
            middle;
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

Estimate statistics_paired_shares(size_t only_first, size_t only_second, size_t pairs)
{
    double count = (double)pairs + 2, first = ((double)only_first + 1) / count,
           second = ((double)only_second + 1) / count;
    double centre = first - second;
    double margin = gsl_cdf_ugaussian_Qinv(STATISTICS_EACH_TAIL) * sqrt((first + second - centre * centre) / count);
    return (Estimate){ ((double)only_first - (double)only_second) / (double)pairs, fmax(centre - margin, -1),
                       fmin(centre + margin, 1) };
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
        if (below <= STATISTICS_EACH_TAIL)
            estimate.low = sorted[i];
        if (below >= 1 - STATISTICS_EACH_TAIL)
            estimate.high = sorted[i];
    }
    return estimate;
}

/* A t-test takes seeds that agree for proof. But a figure often has few values, such as one round of copying or two,
 * and then it happens by chance that each of two points has its own value on every seed. This is the most often. */
static double chance_of_lining_up(size_t seeds)
{
    return 2 * pow(0.25, (double)seeds);
}

/* Two seeds line up in 12% of sweeps of two points, and it takes this many points to bring that well under 5%. */
enum { FEWEST_ROWS_FOR_TWO_SEEDS = 8 };

bool statistics_can_tell(size_t rows, size_t seeds)
{
    return seeds > 2 || (seeds == 2 && rows >= FEWEST_ROWS_FOR_TWO_SEEDS);
}

/* Of a gap as wide in either direction, by Student's t. */
static double chance_of_gap(double gap, double error, size_t freedom)
{
    return error > 0 ? 2 * gsl_cdf_tdist_Q(gap / error, (double)freedom) : gap == 0;
}

/* The standard error of the gap between two rows, from what neither the rows nor the seeds explain. */
static double pooled_error(const double *table, size_t rows, size_t seeds)
{
    double mean = gsl_stats_mean(table, 1, rows * seeds);
    double squares = gsl_stats_tss_m(table, 1, rows * seeds, mean);
    for (size_t row = 0; row < rows; row++)
        squares -= (double)seeds * pow(gsl_stats_mean(table + row * seeds, 1, seeds) - mean, 2);
    for (size_t seed = 0; seed < seeds; seed++)
        squares -= (double)rows * pow(gsl_stats_mean(table + seed, seeds, rows) - mean, 2);
    return sqrt(2 * fmax(squares, 0) / (double)((rows - 1) * (seeds - 1) * seeds));
}

bool statistics_rows_differ(const double *table, size_t rows, size_t seeds, size_t tables)
{
    if (!statistics_can_tell(rows, seeds))
        return false;
    g_autofree double *means = g_new(double, rows);
    for (size_t row = 0; row < rows; row++)
        means[row] = gsl_stats_mean(table + row * seeds, 1, seeds);
    size_t low = 0, high = 0;
    gsl_stats_minmax_index(&low, &high, means, 1, rows);
    g_autofree double *differences = g_new(double, seeds);
    for (size_t seed = 0; seed < seeds; seed++)
        differences[seed] = table[high * seeds + seed] - table[low * seeds + seed];
    double gap = means[high] - means[low], error = standard_error(differences, seeds);
    double level = 2 * STATISTICS_EACH_TAIL / (double)tables, by_pair = chance_of_gap(gap, error, seeds - 1);
    if (rows == 2)
        return by_pair < level;
    /* The widest gap is the pick of all pairs, and either of two tests may say yes. The second judges the noise from
     * all rows, so that a few seeds suffice; the pair's own noise counts instead if it is larger. */
    level /= (double)(rows * (rows - 1));
    return fmax(by_pair, chance_of_lining_up(seeds)) < level ||
           chance_of_gap(gap, fmax(pooled_error(table, rows, seeds), error), (rows - 1) * (seeds - 1)) < level;
}
