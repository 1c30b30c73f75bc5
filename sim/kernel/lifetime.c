#include "sim/kernel/lifetime.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static double weibull_scale_s(Lifetime lifetime)
{
    return sim_seconds(lifetime.mean_ns) / tgamma(1 + 1 / lifetime.shape);
}

static double lognormal_median_s(Lifetime lifetime)
{
    return sim_seconds(lifetime.mean_ns) * exp(-lifetime.sigma * lifetime.sigma / 2);
}

double lifetime_draw_seconds(Lifetime lifetime, Random *random)
{
    return lifetime_seconds_at_hazard(lifetime, -log1p(-random_uniform(random)));
}

/* Here and in the inverse, each half of the normal distribution is taken from its own tail, which keeps its digits. */
double lifetime_hazard(Lifetime lifetime, double seconds)
{
    if (lifetime.sigma > 0) {
        double normal = log(seconds / lognormal_median_s(lifetime)) / lifetime.sigma;
        return normal < 0 ? -log1p(-erfc(-normal / G_SQRT2) / 2) : -log(erfc(normal / G_SQRT2) / 2);
    }
    if (isinf(lifetime.shape))
        return seconds < sim_seconds(lifetime.mean_ns) ? 0 : INFINITY;
    return pow(seconds / weibull_scale_s(lifetime), lifetime.shape);
}

double lifetime_seconds_at_hazard(Lifetime lifetime, double hazard)
{
    if (lifetime.sigma == 0)
        return weibull_scale_s(lifetime) * pow(hazard, 1 / lifetime.shape);
    double normal = hazard < G_LN2 ? gsl_cdf_ugaussian_Pinv(-expm1(-hazard)) : gsl_cdf_ugaussian_Qinv(exp(-hazard));
    return lognormal_median_s(lifetime) * exp(lifetime.sigma * normal);
}
