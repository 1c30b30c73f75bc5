#include "models/cluster/events/long_repair.h"

#include <math.h>

/* A repair's *rank* is the whole part of its cumulative hazard, so each is e times as rare as the one before. */
enum { RANKS = 24 };

bool long_repair_matters(Lifetime repair)
{
    return repair.sigma > 0 || repair.shape < 1;
}

/* The last rank has all the longer repairs too. */
static double chance_of_rank(int rank, int last)
{
    return exp(-rank) * (rank < last ? -expm1(-1) : 1);
}

/* A long repair has a rank in proportion to its chance and its length, and is a plain repair within that rank. */
LongRepair long_repair_draw(Lifetime repair, double seconds, double chance, double left_s, Random *random)
{
    double lengths_s[RANKS] = { 0 }, mean_s = 0;
    int last = (int)fmin(lifetime_hazard(repair, left_s), RANKS - 1);
    for (int rank = 0; rank <= last; rank++) {
        lengths_s[rank] = lifetime_seconds_at_hazard(repair, rank + 0.5);
        mean_s += chance_of_rank(rank, last) * lengths_s[rank];
    }
    int rank = (int)fmin(lifetime_hazard(repair, seconds), last);
    if (random_uniform(random) < chance) {
        double place = random_uniform(random) * mean_s;
        for (rank = 0; rank < last && place >= chance_of_rank(rank, last) * lengths_s[rank]; rank++)
            place -= chance_of_rank(rank, last) * lengths_s[rank];
        double within = random_uniform(random) * chance_of_rank(rank, last) / exp(-rank);
        seconds = lifetime_seconds_at_hazard(repair, rank - log1p(-within));
    }
    double forced = mean_s > 0 ? chance * lengths_s[rank] / mean_s : chance;
    return (LongRepair){ seconds, 1 - chance + forced, forced / (1 - chance + forced) };
}
