#include "analysis/studies/rare/sampling.h"

#include "analysis/metrics/metric_value.h"
#include "analysis/studies/rare/pilot.h"
#include "analysis/studies/statistics/rare_loss.h"
#include "sim/kernel/random.h"

enum { PILOT_RUNS = 200, MOST_PILOT_ROUNDS = 12, GOOD_PILOT_ROUNDS = 2 };
/* The first batch is large enough to meet a heavy weight that comes once in a few hundred runs. */
enum { FIRST_BATCH = 1000, LEAST_BATCH = 250, MOST_BATCH = 10000 };
/* A sample that has yet to meet its heaviest weights looks more exact than it is, so a batch aims past the goal. */
#define BATCH_MARGIN 1.5

typedef struct {
    Runner *runner;
    Original *original;
    VariantSpec spec;
    size_t budget, spent;
    uint64_t first_seed;
    Peril *perils;
    size_t peril_count, fault_count;
} Sampler;

bool sampling_check(const Scenario *scenario, const char *path, const char *label, GError **error)
{
    return forcing_is_possible(scenario) ||
           input_error(path, error,
                       "--rare needs faults that come at random, and there are none%s%s; add some, such as "
                       "faults: [{mtbf: 3y, mttr: 1d, wipe: true}], or use --seeds",
                       *label ? " at " : "", label);
}

/* The summaries of the next runs, with the scales as they are. */
static json_t *run_batch(Sampler *sampler, size_t runs, GError **error)
{
    g_autoptr(json_t) forcing = forced_run_order(sampler->perils, sampler->peril_count);
    VariantSpec spec = sampler->spec;
    spec.forcing = forcing;
    const Variant *variant = variant_new(sampler->original, &spec, NULL, error);
    uint64_t seed = sampler->first_seed + sampler->spent;
    sampler->spent += runs;
    return variant ? runner_collect(sampler->runner, &variant, 1, seed, runs, error) : NULL;
}

/* They take at most half of the budget. */
static bool run_pilots(Sampler *sampler, GError **error)
{
    size_t runs = MIN(PILOT_RUNS, sampler->budget / 2 / MOST_PILOT_ROUNDS);
    for (size_t round = 0, good = 0; round < MOST_PILOT_ROUNDS && good < GOOD_PILOT_ROUNDS; round++) {
        g_autoptr(json_t) summaries = run_batch(sampler, runs, error);
        if (!summaries)
            return false;
        good += pilot_learn(sampler->perils, sampler->peril_count, sampler->fault_count, summaries);
    }
    return true;
}

static size_t next_batch(const RareSample *sample)
{
    if (sample->runs == 0)
        return FIRST_BATCH;
    double more = (double)sample->runs * fmin(rare_loss_shortfall(sample) * BATCH_MARGIN - 1, 1);
    return (size_t)CLAMP(more, LEAST_BATCH, MOST_BATCH);
}

static bool run_counted(Sampler *sampler, RareSample *sample, GError **error)
{
    double sum = 0, squares = 0;
    while (sampler->spent < sampler->budget && rare_loss_shortfall(sample) > 1) {
        g_autoptr(json_t) summaries =
            run_batch(sampler, MIN(next_batch(sample), sampler->budget - sampler->spent), error);
        if (!summaries)
            return false;
        EACH_ELEMENT (summaries, summary) {
            ForcedRun run = forced_run_read(summary);
            sample->runs += run.started;
            sample->losses += run.lost;
            sum += run.lost ? run.weight : 0;
            squares += run.lost ? run.weight * run.weight : 0;
        }
        if (sample->runs == 0) /* the data do not fit */
            break;
        sample->mean = sum / (double)sample->runs;
        sample->effective_losses = squares > 0 ? sum * sum / squares : 0;
    }
    return true;
}

bool sampling_run(Runner *runner, Original *original, VariantSpec spec, const Study *study, RareSample *sample,
                  GError **error)
{
    g_autoptr(Scenario) scenario = original_load(original, spec.overrides, spec.policy, error);
    if (!scenario)
        return false;
    g_autofree Peril *perils = g_new0(Peril, forcing_count_perils(scenario));
    /* Studies on neighbouring seeds must not share their forced runs. */
    Sampler sampler = { runner,
                        original,
                        spec,
                        study->rare_budget,
                        .first_seed = random_hash(study->first_seed, "rare", 0) >> 2,
                        .perils = perils,
                        .peril_count = forcing_count_perils(scenario),
                        .fault_count = scenario->fault_count };
    if (!run_pilots(&sampler, error))
        return false;
    *sample = (RareSample){ .duration_s = sim_seconds(scenario->duration_ns), .pilot_runs = sampler.spent };
    return run_counted(&sampler, sample, error);
}
