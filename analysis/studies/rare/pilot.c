#include "analysis/studies/rare/pilot.h"

#include "analysis/metrics/metric_value.h"

enum { LOSSES_TO_LEARN_FROM = 10 };
/* A peril that no loss has needed still gets one extra fault in about this many runs, as the pilots may be wrong.
 * With more perils than that, they share one in each run. */
#define MOST_SCALE_PER_EXPOSURE 8.0
/* Too small a scale gives the long exposures rare, heavy weights, which an interval may miss. Too large a scale costs
 * only runs, and this much larger costs next to none. */
#define CAUTION 2.5
/* Steep wear leaves new hardware an exposure so small that its inverse would overflow. */
#define LEAST_SCALE 1e-30

/* One peril, over the runs that were exposed to it. The sums of the losses are weighted. */
typedef struct {
    double runs, exposure;
    double loss_weight, loss_squares, loss_exposure, loss_forced;
} Sums;

static void add_run(Sums *sums, const Peril *peril, ForcedRun run)
{
    double weight = run.lost ? run.weight : 0;
    sums->runs++;
    sums->exposure += peril->exposure;
    sums->loss_weight += weight;
    sums->loss_squares += weight * weight;
    sums->loss_exposure += weight * peril->exposure;
    sums->loss_forced += weight * peril->forced;
}

/* The exposure for each extra fault in the runs that lost data. One made-up run is counted with those, in which the
 * entries of `faults` share one extra fault evenly. It decides while there are few. */
static double scale_from(const Sums *sums, size_t fault_count, size_t perils_met)
{
    double per_weight = sums->loss_squares > 0 ? sums->loss_weight / sums->loss_squares : 0;
    double exposure = sums->exposure / sums->runs + per_weight * sums->loss_exposure;
    double forced = 1 / (double)fault_count + per_weight * sums->loss_forced;
    double runs = 1 + per_weight * sums->loss_weight;
    return exposure / fmax(forced / CAUTION, runs / fmax(MOST_SCALE_PER_EXPOSURE, (double)perils_met));
}

bool pilot_learn(Peril *perils, size_t count, size_t fault_count, const json_t *summaries)
{
    g_autofree Sums *sums = g_new0(Sums, count);
    size_t losses = 0, met = 0;
    EACH_ELEMENT (summaries, summary) {
        ForcedRun run = forced_run_read(summary);
        losses += run.lost;
        forced_run_read_perils(summary, perils, count);
        for (size_t i = 0; i < count; i++)
            if (perils[i].exposure > 0)
                add_run(&sums[i], &perils[i], run);
    }
    for (size_t i = 0; i < count; i++)
        met += sums[i].runs > 0;
    bool found_more = false;
    for (size_t i = 0; i < count; i++) {
        if (sums[i].runs == 0)
            continue;
        found_more |= perils[i].scale == 0;
        perils[i].scale = fmax(scale_from(&sums[i], fault_count, met), LEAST_SCALE);
    }
    return !found_more && losses >= LOSSES_TO_LEARN_FROM;
}
