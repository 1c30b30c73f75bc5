#include "analysis/studies/rare/sampling.h"

#include "analysis/metrics/metric_value.h"
#include "analysis/studies/rare/pilot.h"
#include "analysis/studies/statistics/rare_loss.h"
#include "sim/kernel/random.h"
#include "sim/util/ids.h"

enum { PILOT_RUNS = 200, MOST_PILOT_ROUNDS = 12, GOOD_PILOT_ROUNDS = 2, FIRST_LATE_ROUND = 4 };
/* The first batch is large enough to meet a heavy weight that comes once in a few hundred runs. */
enum { FIRST_BATCH = 1000, LEAST_BATCH = 250, MOST_BATCH = 10000 };
/* No stratum has less than an even share of the runs over MOST_NEGLECT. */
enum { LOSSES_TO_EXPLORE = 10, MOST_NEGLECT = 4 };
/* A sample that has yet to meet its heaviest weights looks more exact than it is, so a batch aims past the goal. */
#define BATCH_MARGIN 1.5

/* The forced runs that aim at one kind of shard, and count its part of each first loss. */
typedef struct {
    Peril *perils;
    size_t good_rounds;  /* of its pilots */
    size_t runs, losses; /* of those that count. The losses are of any kind */
    double sum, squares; /* of the weights */
} Stratum;

typedef struct {
    Runner *runner;
    Original *original;
    VariantSpec spec;
    size_t budget, spent;
    uint64_t first_seed;
    size_t peril_count, fault_count;
    GArray *kinds;   /* ShardKind */
    Stratum *strata; /* one for each */
    Arena *arena;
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
static json_t *run_batch(Sampler *sampler, Forcing forcing, size_t runs, GError **error)
{
    g_autoptr(json_t) order = forced_run_order(&forcing, sampler->peril_count);
    VariantSpec spec = sampler->spec;
    spec.forcing = order;
    const Variant *variant = variant_new(sampler->original, &spec, NULL, error);
    uint64_t seed = sampler->first_seed + sampler->spent;
    sampler->spent += runs;
    return variant ? runner_collect(sampler->runner, &variant, 1, seed, runs, error) : NULL;
}

static Forcing forcing_of(const Sampler *sampler, uint32_t focus)
{
    return (Forcing){ .perils = sampler->strata[focus].perils, .kinds = sampler->kinds, .focus = focus };
}

static size_t pilot_round_runs(const Sampler *sampler)
{
    return CLAMP(sampler->budget / 2 / MOST_PILOT_ROUNDS / MAX(sampler->kinds->len, 1), 1, PILOT_RUNS);
}

static bool learn(Sampler *sampler, Stratum *stratum, const json_t *summaries, size_t round)
{
    return pilot_learn(stratum->perils, sampler->peril_count, sampler->fault_count, summaries,
                       round >= FIRST_LATE_ROUND);
}

/* The first round forces nothing. With one kind of shard, it is also that kind's first. */
static bool find_kinds(Sampler *sampler, GError **error)
{
    Forcing plain = { .perils = arena_alloc(sampler->arena, sampler->peril_count, sizeof(Peril)),
                      .kinds = sampler->kinds };
    g_autoptr(json_t) summaries = run_batch(sampler, plain, pilot_round_runs(sampler), error);
    EACH_ELEMENT (summaries, summary)
        forced_run_read_kinds(summary, sampler->kinds);
    if (sampler->kinds->len == 0)
        ids_add(sampler->kinds, 0);
    sampler->strata = arena_alloc(sampler->arena, sampler->kinds->len, sizeof(Stratum));
    for (guint i = 0; i < sampler->kinds->len; i++)
        sampler->strata[i].perils = arena_alloc(sampler->arena, sampler->peril_count, sizeof(Peril));
    if (summaries && sampler->kinds->len == 1)
        learn(sampler, sampler->strata, summaries, 0);
    return summaries != NULL;
}

/* They take at most half of the budget. */
static bool run_pilots(Sampler *sampler, GError **error)
{
    size_t runs = pilot_round_runs(sampler);
    for (size_t round = 1; round < MOST_PILOT_ROUNDS; round++) {
        for (guint i = 0; i < sampler->kinds->len && sampler->spent + runs <= sampler->budget / 2; i++) {
            Stratum *stratum = &sampler->strata[i];
            if (stratum->good_rounds == GOOD_PILOT_ROUNDS)
                continue;
            g_autoptr(json_t) summaries = run_batch(sampler, forcing_of(sampler, i), runs, error);
            if (!summaries)
                return false;
            stratum->good_rounds += learn(sampler, stratum, summaries, round);
        }
    }
    return true;
}

/* Its runs should have lost data, and may have missed a risk of any size if they have not. */
static bool is_unexplored(const Sampler *sampler, guint index)
{
    const Stratum *stratum = &sampler->strata[index];
    return stratum->runs == 0 ||
           (shard_kind_is_mortal(ids_at(sampler->kinds, index)) && stratum->losses < LOSSES_TO_EXPLORE);
}

/* As one sample, in which a run weighs the more, the fewer its stratum has. */
static void pool_strata(const Sampler *sampler, RareSample *sample)
{
    double squares = 0;
    sample->runs = sample->losses = sample->unexplored_kinds = 0;
    sample->mean = 0;
    for (guint i = 0; i < sampler->kinds->len; i++) {
        const Stratum *stratum = &sampler->strata[i];
        double runs = (double)MAX(stratum->runs, 1);
        sample->runs += stratum->runs;
        sample->losses += stratum->losses;
        sample->unexplored_kinds += is_unexplored(sampler, i);
        sample->mean += stratum->sum / runs;
        squares += stratum->squares / (runs * runs);
    }
    sample->effective_losses = squares > 0 ? sample->mean * sample->mean / squares : 0;
}

/* An unexplored stratum comes first, and then the one whose next run would narrow the interval most. None falls far
 * behind, as its heaviest weights may be yet to come. */
static guint neediest_stratum(const Sampler *sampler, const RareSample *sample)
{
    guint best = 0;
    double most[2] = { -1, 0 };
    for (guint i = 0; i < sampler->kinds->len; i++) {
        const Stratum *stratum = &sampler->strata[i];
        double runs = (double)stratum->runs;
        bool is_behind = is_unexplored(sampler, i) || sample->mean == 0 ||
                         stratum->runs * sampler->kinds->len * MOST_NEGLECT < sample->runs;
        double need = is_behind ? -runs : stratum->squares / (runs * runs * runs);
        if (is_behind > most[0] || (is_behind == most[0] && need > most[1])) {
            most[0] = is_behind;
            most[1] = need;
            best = i;
        }
    }
    return best;
}

static size_t next_batch(const Sampler *sampler, const Stratum *stratum, const RareSample *sample)
{
    size_t kinds = sampler->kinds->len;
    if (stratum->runs == 0)
        return MAX(1, MIN(MAX(FIRST_BATCH / kinds, LEAST_BATCH), (sampler->budget - sample->pilot_runs) / kinds));
    double more = (double)stratum->runs * fmin(rare_loss_shortfall(sample) * BATCH_MARGIN - 1, 1);
    return (size_t)CLAMP(more, LEAST_BATCH, MOST_BATCH);
}

static bool run_counted(Sampler *sampler, RareSample *sample, GError **error)
{
    while (sampler->spent < sampler->budget && rare_loss_shortfall(sample) > 1) {
        guint focus = neediest_stratum(sampler, sample);
        Stratum *stratum = &sampler->strata[focus];
        size_t runs = MIN(next_batch(sampler, stratum, sample), sampler->budget - sampler->spent);
        g_autoptr(json_t) summaries = run_batch(sampler, forcing_of(sampler, focus), runs, error);
        if (!summaries)
            return false;
        EACH_ELEMENT (summaries, summary) {
            ForcedRun run = forced_run_read(summary);
            stratum->runs += run.started;
            stratum->losses += run.lost;
            stratum->sum += run.loss_weight;
            stratum->squares += run.loss_weight * run.loss_weight;
        }
        pool_strata(sampler, sample);
        if (sample->runs == 0) /* the data do not fit */
            break;
    }
    return true;
}

bool sampling_run(Runner *runner, Original *original, VariantSpec spec, const Study *study, RareSample *sample,
                  GError **error)
{
    g_autoptr(Scenario) scenario = original_load(original, spec.overrides, spec.policy, error);
    if (!scenario)
        return false;
    g_autoptr(Arena) arena = arena_new();
    /* Studies on neighbouring seeds must not share their forced runs. */
    Sampler sampler = { runner,
                        original,
                        spec,
                        study->rare_budget,
                        .first_seed = random_hash(study->first_seed, "rare", 0) >> 2,
                        .peril_count = forcing_count_perils(scenario),
                        .fault_count = scenario->fault_count,
                        .kinds = arena_array(arena, sizeof(ShardKind)),
                        .arena = arena };
    if (!find_kinds(&sampler, error) || !run_pilots(&sampler, error))
        return false;
    *sample = (RareSample){ .duration_s = sim_seconds(scenario->duration_ns), .pilot_runs = sampler.spent };
    return run_counted(&sampler, sample, error);
}
