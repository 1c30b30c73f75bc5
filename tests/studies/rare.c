/* The intervals of rare loss against closed forms. SHARDSIM_RARE_SWEEPS=N repeats each case on N seeds, with a
 * budget of SHARDSIM_RARE_RUNS, and prints how often its interval held the truth. */
#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <stdio.h>

#include "analysis/studies/experiment.h"
#include "analysis/studies/statistics/rare_loss.h"

#define THREE "nodes: [{name: n, count: 3}]\ndata: [{name: d, shards: 1, copies: 3, shard_size: 1mb}]\n"
#define NO_REPAIR "mttr: {fixed: 10y}, wipe: true"
/* The shard with fewer copies has a sixteenth of the risk. */
#define SOUND_AND_FRAIL                                                                                                \
    "duration: 10d\nnodes: [{name: s, count: 2}, {name: f, count: 4}]\ndata:\n"                                        \
    "- {name: a, copies: 2, shard_size: 1mb, settings: {index.routing.allocation.require._name: s-*}}\n"               \
    "- {name: b, copies: 4, shard_size: 1mb, settings: {index.routing.allocation.require._name: f-*}}\n"               \
    "faults: [{nodes: s, mtbf: 100000d, " NO_REPAIR "}, {nodes: f, mtbf: 500d, " NO_REPAIR "}]"

typedef struct {
    const char *name, *yaml;
    double chance;
    size_t least_budget; /* where the usual one often gives no estimate */
} Case;

static bool go_on(G_GNUC_UNUSED StudyProgress progress, G_GNUC_UNUSED void *context)
{
    return true;
}

static StudyPoint sweep(const char *yaml, uint64_t seed, size_t budget, RareSample *sample)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "s.yaml", NULL);
    cr_assert(g_file_set_contents_full(path, yaml, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    OriginalRequest source = { .path = path };
    ExperimentRequest request = { STUDY_SWEEP, .first_seed = seed, .seeds = 1, .rare_budget = budget };
    g_autoptr(GError) error = NULL;
    g_autoptr(Original) original = original_open(&source, NULL);
    g_autoptr(Experiment) experiment = experiment_new(&request, &source, NULL);
    cr_assert(experiment_load(experiment, original, &error), "%s", error->message);
    Journal journal = { 0 };
    cr_assert(journal_open(folder, original, &journal, NULL));
    Ranks alone = { .size = 1 };
    g_autoptr(Runner) runner = runner_new(original, &(RunnerOptions){ &alone, 1, &journal, .progress = go_on }, NULL);
    cr_assert(experiment_run(experiment, runner, &error), "%s", error->message);
    cr_assert(g_remove(journal.path) == 0 && g_remove(path) == 0 && g_rmdir(folder) == 0);
    const StudyPoint *point = experiment->study->points;
    *sample = *point->rare;
    return (StudyPoint){ .loss_chance = point->loss_chance, .mttdl = point->mttdl, .rare_ending = point->rare_ending };
}

/* The Markov chain of up to three nodes that each hold a copy, in steps short enough for four digits. Times are days.
 */
static double chain(int copies, double mtbf, double mttr, double duration)
{
    double down[4] = { 1 }, step = mttr / 8;
    for (long steps = lround(duration / step); steps > 0; steps--) {
        double flow[3] = { 0 };
        for (int i = 0; i < copies; i++)
            flow[i] = step * (down[i] * (copies - i) / mtbf - (i + 1 < copies ? down[i + 1] * (i + 1) / mttr : 0));
        for (int i = 0; i < copies; i++) {
            down[i] -= flow[i];
            down[i + 1] += flow[i];
        }
    }
    return down[copies];
}

static double weibull_within(double days, double mean, double shape)
{
    return -expm1(-pow(days * tgamma(1 + 1 / shape) / mean, shape));
}

static double lognormal_within(double days, double median, double sigma)
{
    return erfc(-log(days / median) / sigma / G_SQRT2) / 2;
}

/* Of the example's three copies, with repairs of a day on average: the third fault comes while both repairs last.
 * It leaves out terms of a few percent at most. */
static double with_lognormal_repairs(double sigma)
{
    double repairing = 0, sum = 0;
    for (int step = 0; step < 3000; step++) {
        double days = 60 * exp((step - 2999.5) / 100);
        repairing += (1 - lognormal_within(days, exp(-sigma * sigma / 2), sigma)) * days / 100;
        sum += repairing * repairing * days / 100;
    }
    return 3 * sum / pow(1000, 3);
}

typedef struct {
    double sweeps, held, ratios, squares, runs;
} Score;

static void try_case(Score *score, const Case *one, uint64_t seed, size_t budget)
{
    RareSample sample = { 0 };
    Estimate chance = sweep(one->yaml, seed, MAX(budget, one->least_budget), &sample).loss_chance;
    double ratio = sample.mean / one->chance;
    cr_expect(ratio > 0.5 && ratio < 2 && chance.high < 10 * chance.low,
              "%s, seed %" G_GUINT64_FORMAT ": %g (%g to %g), not %g", one->name, seed, chance.value, chance.low,
              chance.high, one->chance);
    score->sweeps++;
    score->held += chance.low <= one->chance && one->chance <= chance.high;
    score->ratios += ratio;
    score->squares += ratio * ratio;
    score->runs += (double)(sample.pilot_runs + sample.runs);
}

static void print_score(const char *name, double chance, Score score)
{
    double mean = score.ratios / score.sweeps;
    printf("%-22s %.3g: held in %.0f of %.0f, mean ratio %.3f ± %.3f, %.0f runs\n", name, chance, score.held,
           score.sweeps, mean, 1.96 * sqrt((score.squares / score.sweeps - mean * mean) / (score.sweeps - 1)),
           score.runs / score.sweeps);
    fflush(stdout);
}

Test(rare, intervals_hold_the_closed_forms)
{
    double one = weibull_within(10, 10000, 1);
    const Case cases[] = {
        { "three copies", THREE "duration: 60d\nfaults: [{mtbf: 1000d, mttr: 1d, wipe: true}]",
          .chance = chain(3, 1000, 1, 60), .least_budget = 2500 },
        { "early failures", THREE "duration: 1d\nfaults: [{mtbf: {weibull: {mean: 100y, shape: 0.5}}, " NO_REPAIR "}]",
          .chance = pow(weibull_within(1, 36500, 0.5), 3) },
        { "wear", THREE "duration: 100d\nfaults: [{mtbf: {weibull: {mean: 1000d, shape: 3}}, " NO_REPAIR "}]",
          .chance = pow(weibull_within(100, 1000, 3), 3) },
        { "lognormal", THREE "duration: 50d\nfaults: [{mtbf: {lognormal: {median: 1000d, sigma: 1}}, " NO_REPAIR "}]",
          .chance = pow(lognormal_within(50, 1000, 1), 3) },
        { "fixed and random",
          THREE "duration: 10d\nfaults: [{nodes: n-1, mtbf: {fixed: 5d}, " NO_REPAIR "}, {mtbf: 10000d, " NO_REPAIR
                "}]",
          .chance = one * one },
        { "racks",
          "nodes: [{name: n, count: 6, labels: {rack: [a, b, c]}}]\nduration: 10d\n"
          "data: [{name: d, shards: 1, copies: 3, shard_size: 1mb, placement: [[n-1, n-2, n-3]]}]\n"
          "faults: [{per: rack, mtbf: 10000d, " NO_REPAIR "}]",
          .chance = pow(one, 3) },
        { "quorum", THREE "system: pd\nduration: 10d\nfaults: [{mtbf: 10000d, " NO_REPAIR "}]",
          .chance = 3 * one * one - 2 * pow(one, 3) },
        { "scripted failure",
          THREE "duration: 60d\nevents: [{at: 0s, fail: {nodes: n-1}}]\nfaults: [{mtbf: 10000d, mttr: 1d, wipe: true}]",
          .chance = chain(2, 10000, 1, 60) },
        { "outages and wipes", THREE "duration: 10d\nfaults: [{mtbf: 5d, mttr: 2h}, {mtbf: 10000d, " NO_REPAIR "}]",
          .chance = pow(one, 3) },
        /* Either the other copy fails in the minute before the rebuild, or the spare node is away. */
        { "two ways to lose",
          "nodes: [{name: n, count: 3}]\ndata: [{name: d, shards: 1, copies: 2, shard_size: 1mb}]\n"
          "duration: 60d\nfaults: [{mtbf: 1000d, mttr: {fixed: 1d}, wipe: true}]",
          .chance = 3 * 59.33 / 1e9 + 2 * 60 * (60.5 / 86400) / 1e6 },
        { "sound and frail nodes", SOUND_AND_FRAIL, .chance = pow(weibull_within(10, 500, 1), 4) + one * one / 100 },
        { "a recorded fault",
          THREE "duration: 60d\nfaults: [{recorded: {csv: \"node,start,end\\nn-1,50d,\"}}, {mtbf: 10000d, " NO_REPAIR
                "}]",
          .chance = pow(weibull_within(60, 10000, 1), 2) },
        /* The slowest by far, so it gets a tenth of the seeds. */
        { "300 harmless faults", THREE "duration: 2000d\nfaults: [{mtbf: 20d, mttr: 20m, wipe: true}]",
          .chance = chain(3, 20, 20.0 / 1440, 2000) },
    };
    const char *asked = g_getenv("SHARDSIM_RARE_SWEEPS");
    const char *runs = g_getenv("SHARDSIM_RARE_RUNS");
    uint64_t sweeps = asked ? g_ascii_strtoull(asked, NULL, 10) : 1;
    size_t budget = runs ? g_ascii_strtoull(runs, NULL, 10) : 1000;
    double held = 0, tried = 0, ratios = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Score score = { 0 };
        for (uint64_t seed = 1; seed <= (i + 1 < G_N_ELEMENTS(cases) ? sweeps : sweeps / 10); seed++)
            try_case(&score, &cases[i], i * sweeps + seed, budget);
        if (score.sweeps > 1)
            print_score(cases[i].name, cases[i].chance, score);
        held += score.held;
        tried += score.sweeps;
        ratios += score.ratios;
    }
    cr_expect_geq(held, 0.95 * tried - 3 * sqrt(0.05 * tried), "%.0f of %.0f", held, tried);
    cr_expect_float_eq(ratios / tried, 1, 0.15);
}

/* With the repairs that a plain run has, a few thousand runs would meet none of those that matter. */
Test(rare, long_repairs_are_forced)
{
    RareSample sample = { 0 };
    sweep(THREE "duration: 60d\nfaults: [{mtbf: 1000d, mttr: {lognormal: {mean: 1d, sigma: 3}}, wipe: true}]", 1, 5000,
          &sample);
    cr_expect_gt(sample.effective_losses, 15);
    cr_expect_float_eq(sample.mean / with_lognormal_repairs(3), 1, 0.4);
}

Test(rare, a_kind_of_shard_that_was_never_lost_leaves_no_estimate)
{
    RareSample sample = { 0 };
    StudyPoint point = sweep("duration: 10d\nnodes: [{name: s, count: 2}, {name: f, count: 2}]\ndata:\n"
                             "- {name: a, shard_size: 1mb, placement: [[s-1, s-2]]}\n"
                             "- {name: b, shard_size: 1mb, placement: [[f-1, f-2]]}\n"
                             "settings: {cluster.routing.allocation.enable: none}\n"
                             "faults: [{nodes: s, mtbf: 1000d, " NO_REPAIR "},\n"
                             "         {nodes: f, mtbf: {lognormal: {median: 100y, sigma: 0.1}}, " NO_REPAIR "}]",
                             1, 1000, &sample);
    cr_expect(sample.effective_losses > 10 && sample.unexplored_kinds == 1 && point.rare_ending == RARE_UNSURE);
}

/* A bias that each fault compounds would leave a few runs with all the weight. */
Test(rare, a_hundred_harmless_faults_leave_the_weights_alike)
{
    RareSample sample = { 0 };
    sweep(THREE "duration: 700d\nfaults: [{mtbf: 20d, mttr: {fixed: 20m}, wipe: true}]", 1, RARE_LEAST_RUNS, &sample);
    cr_expect_gt(sample.effective_losses, 0.25 * (double)sample.losses);
    cr_expect_float_eq(sample.mean / chain(3, 20, 20.0 / 1440, 700), 1, 0.4);
}

Test(rare, faults_that_lose_nothing_give_no_estimate)
{
    RareSample sample = { 0 };
    StudyPoint point = sweep(THREE "duration: 1d\nfaults: [{mtbf: 1y, mttr: 1h}]", 1, RARE_LEAST_RUNS, &sample);
    cr_expect_eq(point.rare_ending, RARE_NO_LOSS);
    cr_expect_eq(sample.pilot_runs + sample.runs, RARE_LEAST_RUNS);
    cr_expect(isnan(point.loss_chance.value) && isnan(point.mttdl.value));
    cr_expect(point.loss_chance.low == 0 && point.loss_chance.high > 0.9);
}

static StudyPoint measured(RareSample sample, Estimate plain)
{
    StudyPoint point = { .rare = &sample, .loss_chance = plain };
    rare_loss_measure(&point);
    point.rare = NULL;
    return point;
}

Test(rare, an_interval_needs_enough_losses_of_like_weight)
{
    Estimate none = { 0, 0, 0.3 };
    RareSample sample = { .duration_s = 100, .runs = 5000, .losses = 900, .mean = 1e-6, .effective_losses = 3 };
    cr_expect_eq(measured(sample, none).rare_ending, RARE_UNSURE);
    cr_expect_eq(measured(sample, none).loss_chance.high, none.high);
    sample.effective_losses = 50;
    cr_expect_eq(measured(sample, none).rare_ending, RARE_SPENT);
    sample.effective_losses = 200;
    StudyPoint point = measured(sample, none);
    cr_expect_eq(point.rare_ending, RARE_PRECISE);
    cr_expect_float_eq(point.mttdl.value, 1e8, 100);
    cr_expect(point.mttdl.low < 0.9e8 && point.mttdl.high > 1.1e8);
    cr_expect_eq(measured(sample, (Estimate){ 0.5, 0.2, 0.8 }).rare_ending, RARE_UNSURE, "the plain runs refute it");
}
