#include "analysis/studies/rare/pilot.h"

#include "analysis/metrics/metric_value.h"

enum { LOSSES_TO_LEARN_FROM = 10 };
/* A peril that no loss has needed still gets one extra fault in about this many runs, as the pilots may be wrong.
 * Where a run meets more perils than that, they share one. */
#define MOST_SCALE_PER_EXPOSURE 8.0
/* Too small a scale gives the long exposures rare, heavy weights, which an interval may miss. Too large a scale costs
 * only runs, and this much larger costs next to none. */
#define CAUTION 2.5
/* Where repairs differ widely, so do the exposures, and it is the short ones that a large scale makes heavy. */
#define CAUTION_WITH_LONG_REPAIRS 1.0
/* Steep wear leaves new hardware an exposure so small that its inverse would overflow. */
#define LEAST_SCALE 1e-30

/* One peril, over the runs that were exposed to it. The sums of the losses are weighted. */
typedef struct {
    double runs, exposure;
    double loss_weight, loss_squares, loss_exposure, loss_forced;
} Sums;

static void add_run(Sums *sums, const Peril *peril, ForcedRun run)
{
    double weight = run.loss_weight;
    sums->runs++;
    sums->exposure += peril->exposure;
    sums->loss_weight += weight;
    sums->loss_squares += weight * weight;
    sums->loss_exposure += weight * peril->exposure;
    sums->loss_forced += weight * peril->forced;
}

/* The exposure for each extra fault in the runs that lost data. One made-up run is counted with those, in which the
 * entries of `faults` share one extra fault evenly. It decides while there are few. */
static double scale_from(const Sums *sums, double caution, size_t fault_count, double perils_per_run)
{
    double per_weight = sums->loss_squares > 0 ? sums->loss_weight / sums->loss_squares : 0;
    double exposure = sums->exposure / sums->runs + per_weight * sums->loss_exposure;
    double forced = 1 / (double)fault_count + per_weight * sums->loss_forced;
    double runs = 1 + per_weight * sums->loss_weight;
    return exposure / fmax(forced / caution, runs / fmax(MOST_SCALE_PER_EXPOSURE, perils_per_run));
}

bool pilot_learn(Peril *perils, size_t count, size_t fault_count, const json_t *summaries, bool is_late)
{
    g_autofree Sums *sums = g_new0(Sums, count);
    size_t losses = 0;
    EACH_ELEMENT (summaries, summary) {
        ForcedRun run = forced_run_read(summary);
        losses += run.loss_weight > 0;
        forced_run_read_perils(summary, perils, count);
        for (size_t i = 0; i < count; i++)
            if (perils[i].exposure > 0)
                add_run(&sums[i], &perils[i], run);
    }
    double perils_per_run = 0;
    bool has_long_repairs = false;
    for (size_t i = 0; i < count; i++) {
        perils_per_run += sums[i].runs / (double)json_array_size(summaries);
        has_long_repairs |= sums[i].runs > 0 && forcing_peril_is_a_repair(i);
    }
    bool found_more = false;
    for (size_t i = 0; i < count; i++) {
        if (sums[i].runs == 0)
            continue;
        found_more |= perils[i].scale == 0;
        bool lasts_a_repair = forcing_peril_is_a_repair(i) || forcing_peril_has_absent_nodes(i);
        double caution = has_long_repairs && lasts_a_repair ? CAUTION_WITH_LONG_REPAIRS : CAUTION;
        double scale = losses == 0 && is_late ? sums[i].exposure / sums[i].runs
                                              : scale_from(&sums[i], caution, fault_count, perils_per_run);
        /* A fatal fault loses data, though no pilot may have shown it. */
        if (forcing_peril_is_fatal(i))
            scale = fmin(scale, caution * sums[i].exposure / sums[i].runs);
        perils[i].scale = fmax(scale, LEAST_SCALE);
    }
    return !found_more && losses >= LOSSES_TO_LEARN_FROM;
}
