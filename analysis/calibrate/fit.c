/* All speeds start free, at what the records suggest. Each in turn is then put back to the scenario's value, and stays
 * there unless the fit gets clearly worse. Where several would explain the times equally well, the last one tried is
 * left, so the order decides whether a pace is laid to the setting or to the hardware. */
#include "analysis/calibrate/fit.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit_nlinear.h>
#include <math.h>

/* Errors past this count by their size and not its square, as a few records lack the company that slowed them. */
#define USUAL_ERROR 0.02
/* Differences to both sides and this wide see two speeds that tie, of which a raise of either alone changes nothing. */
#define PROBE_STEP 0.01
/* Holds a speed that changes nothing in its place. */
#define TETHER 1e-3
#define LEAST_DELAY_S 0.01
#define MOST_DELAY_S 600
#define NEAR 0.85
#define AT_LIMIT 0.05
#define RAISE_STEP 1.05

enum { DELAY = MOST_PACES, UNKNOWNS, MOST_ITERATIONS = 25, LEAST_WITNESSES = 2, LEAST_LATEST_PROOFS = 16 };

typedef struct {
    const History *history;
    bool *is_used; /* by copy */
    size_t used_count;
    double *times_s;
    Speeds start, speeds;
    bool is_free[UNKNOWNS];
    uint32_t free[UNKNOWNS];
    size_t free_count;
} Problem;

static double *unknown_in(Speeds *speeds, uint32_t unknown)
{
    return unknown == DELAY ? &speeds->delay_s : &speeds->paces_bytes_s[unknown];
}

/* Returns the loss, which is about the sum of the relative errors. `residuals` may be NULL. */
static double measure(const Problem *problem, const Speeds *speeds, gsl_vector *residuals)
{
    const GArray *copies = problem->history->copies;
    predict_times(problem->history, speeds, problem->times_s);
    double sum = 0;
    for (size_t i = 0, row = 0; i < copies->len; i++) {
        if (!problem->is_used[i])
            continue;
        double error = log(problem->times_s[i] / g_array_index(copies, PastCopy, i).time_s);
        double loss = hypot(USUAL_ERROR, error) - USUAL_ERROR;
        sum += loss;
        if (residuals)
            gsl_vector_set(residuals, row++, copysign(sqrt(loss), error));
    }
    return sum;
}

/* `x` has the logarithm of each free unknown over its start. */
static Speeds speeds_at(const Problem *problem, const gsl_vector *x)
{
    Speeds speeds = problem->start;
    for (size_t i = 0; i < problem->free_count; i++) {
        bool is_delay = problem->free[i] == DELAY;
        double *value = unknown_in(&speeds, problem->free[i]);
        *value = fmin(fmax(*value * exp(gsl_vector_get(x, i)), is_delay ? LEAST_DELAY_S : KIB),
                      is_delay ? MOST_DELAY_S : OPEN_BYTES_S);
    }
    return speeds;
}

static int residuals_at(const gsl_vector *x, void *context, gsl_vector *residuals)
{
    const Problem *problem = context;
    Speeds speeds = speeds_at(problem, x);
    measure(problem, &speeds, residuals);
    for (size_t i = 0; i < problem->free_count; i++)
        gsl_vector_set(residuals, problem->used_count + i, TETHER * gsl_vector_get(x, i));
    return GSL_SUCCESS;
}

static int slopes_at(const gsl_vector *x, void *context, gsl_matrix *slopes)
{
    gsl_vector *probe = gsl_vector_alloc(x->size), *below = gsl_vector_alloc(slopes->size1);
    for (size_t i = 0; i < x->size; i++) {
        gsl_vector_view column = gsl_matrix_column(slopes, i);
        gsl_vector_memcpy(probe, x);
        gsl_vector_set(probe, i, gsl_vector_get(x, i) + PROBE_STEP);
        residuals_at(probe, context, &column.vector);
        gsl_vector_set(probe, i, gsl_vector_get(x, i) - PROBE_STEP);
        residuals_at(probe, context, below);
        gsl_vector_sub(&column.vector, below);
        gsl_vector_scale(&column.vector, 1 / (2 * PROBE_STEP));
    }
    gsl_vector_free(probe);
    gsl_vector_free(below);
    return GSL_SUCCESS;
}

/* Sets the problem's speeds to the best, and returns their loss. */
static double solve(Problem *problem)
{
    problem->free_count = 0;
    for (uint32_t unknown = 0; unknown < UNKNOWNS; unknown++)
        if (problem->is_free[unknown])
            problem->free[problem->free_count++] = unknown;
    problem->speeds = problem->start;
    if (problem->free_count == 0)
        return measure(problem, &problem->speeds, NULL);
    gsl_multifit_nlinear_parameters options = gsl_multifit_nlinear_default_parameters();
    options.scale = gsl_multifit_nlinear_scale_levenberg;
    gsl_multifit_nlinear_fdf function = { .f = residuals_at,
                                          .df = slopes_at,
                                          .n = problem->used_count + problem->free_count,
                                          .p = problem->free_count,
                                          .params = problem };
    gsl_multifit_nlinear_workspace *work =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &options, function.n, function.p);
    gsl_vector *origin = gsl_vector_calloc(function.p);
    gsl_multifit_nlinear_init(origin, &function, work);
    double loss = INFINITY;
    for (int i = 0; i < MOST_ITERATIONS && gsl_multifit_nlinear_iterate(work) == GSL_SUCCESS; i++) {
        double before = loss;
        loss = pow(gsl_blas_dnrm2(gsl_multifit_nlinear_residual(work)), 2);
        if (before - loss < 1e-3 * (loss + USUAL_ERROR))
            break;
    }
    problem->speeds = speeds_at(problem, gsl_multifit_nlinear_position(work));
    gsl_vector_free(origin);
    gsl_multifit_nlinear_free(work);
    return measure(problem, &problem->speeds, NULL);
}

/* More than a few records' worth, and a good share. A needless speed gains a tenth or so by damping the noise. */
static bool is_clearly_worse(const Problem *problem, double loss, double best)
{
    return loss - best > fmax(4 * best / (double)problem->used_count, 0.3 * best) + USUAL_ERROR;
}

static bool is_worse(double loss, double best)
{
    return loss > best * (1 + USUAL_ERROR) + USUAL_ERROR;
}

/* A limit explains no copy that it never paused, and hardware none that was paused. */
static bool may_set_pace(const History *history, uint32_t pace)
{
    const unsigned *copies = history->evidence[pace].copies;
    Throttle witness = pace_kind(history->fleet, pace) == PACE_LIMIT ? THROTTLE_PAUSED : THROTTLE_IDLE;
    return copies[witness] + copies[THROTTLE_UNTOLD] >= LEAST_WITNESSES;
}

static bool is_outrun(const History *history, uint32_t pace)
{
    return pace_given(history->fleet, pace) < history->evidence[pace].least_bytes_s;
}

/* Without throttle times: a limit that was reached, or one that is only a default. As such a limit is usually one for
 * the whole cluster, it is not what holds a slower tier back. */
static bool limit_is_likely(const History *history, uint32_t pace, bool knows_limits)
{
    const Fleet *fleet = history->fleet;
    double guess = history->evidence[pace].guess_bytes_s, fastest = 0;
    for (uint32_t class = 0; class < fleet->class_count; class ++)
        fastest = fmax(fastest, history->evidence[pace_of(class, PACE_LIMIT)].guess_bytes_s);
    return guess >= NEAR * pace_given(fleet, pace) ||
           (!knows_limits && !pace_class(fleet, pace)->states_limit && guess >= NEAR * fastest);
}

/* The higher, the later it is put back. */
static double likelihood(const History *history, uint32_t pace, bool knows_limits)
{
    static const double usual[] = { [PACE_UPLINK] = 1, [PACE_READ] = 2, [PACE_WRITE] = 3 };
    const Evidence *evidence = &history->evidence[pace];
    PaceKind kind = pace_kind(history->fleet, pace);
    if (kind != PACE_LIMIT)
        return usual[kind] + (evidence->guess_bytes_s >= NEAR * pace_given(history->fleet, pace) ? 3 : 0);
    if (evidence->copies[THROTTLE_PAUSED] >= LEAST_WITNESSES)
        return 10 + evidence->paused_share;
    return limit_is_likely(history, pace, knows_limits) ? 10 : 0;
}

static void try_without(Problem *problem, uint32_t unknown, double value, double *best)
{
    Problem trial = *problem;
    trial.is_free[unknown] = false;
    *unknown_in(&trial.start, unknown) = value;
    double loss = solve(&trial);
    /* A limit that the scenario has wrong must change anyway, so leaving it open saves nothing. */
    bool is_opened = unknown != DELAY && pace_kind(problem->history->fleet, unknown) == PACE_LIMIT &&
                     is_outrun(problem->history, unknown);
    if (is_opened ? is_worse(loss, *best) : is_clearly_worse(problem, loss, *best))
        return;
    *problem = trial;
    *best = fmin(*best, loss);
}

static double resting_value(const History *history, uint32_t pace)
{
    return is_outrun(history, pace) ? OPEN_BYTES_S : pace_given(history->fleet, pace);
}

static void try_each(Problem *problem, bool knows_limits, double *best)
{
    const History *history = problem->history;
    bool is_tried[MOST_PACES] = { false };
    for (;;) {
        uint32_t next = ID_NONE;
        for (uint32_t pace = 0; pace < history->fleet->pace_count; pace++)
            if (problem->is_free[pace] && !is_tried[pace] &&
                (next == ID_NONE || likelihood(history, pace, knows_limits) < likelihood(history, next, knows_limits)))
                next = pace;
        if (next == ID_NONE)
            return;
        is_tried[next] = true;
        try_without(problem, next, resting_value(history, next), best);
    }
}

/* A speed may seem needed only while a needless one leads the search astray, so each is tried until none goes. */
static void put_back_needless(Problem *problem, bool knows_limits)
{
    double best = solve(problem), usual_delay_s = problem->start.delay_s;
    for (size_t before = SIZE_MAX; problem->free_count < before;) {
        before = problem->free_count;
        if (problem->is_free[DELAY])
            try_without(problem, DELAY, usual_delay_s, &best);
        try_each(problem, knows_limits, &best);
    }
}

/* Lowers a speed that was left open to the least that does as well, which may be the scenario's. */
static PaceState close_down(const Problem *problem, Speeds *speeds, uint32_t pace)
{
    const History *history = problem->history;
    double open_loss = measure(problem, speeds, NULL), given = pace_given(history->fleet, pace);
    double *value = &speeds->paces_bytes_s[pace];
    *value = given;
    if (!is_clearly_worse(problem, measure(problem, speeds, NULL), open_loss))
        return PACE_KEPT;
    while (*value < OPEN_BYTES_S && is_worse(measure(problem, speeds, NULL), open_loss))
        *value = fmin(*value * RAISE_STEP, OPEN_BYTES_S);
    return PACE_RAISED;
}

/* Over the latest third of the copies, as a limit may have been lowered since the others. */
static double lately_reached(const Evidence *evidence, unsigned left_out)
{
    unsigned count = evidence->proofs->len, latest = MIN(count, MAX(count / 3, LEAST_LATEST_PROOFS));
    double most = 0;
    for (unsigned i = count - latest; i < count; i++) {
        const Proof *proof = &g_array_index(evidence->proofs, Proof, i);
        most = proof->rank % FOLDS == left_out ? most : fmax(most, proof->bytes_s);
    }
    return fmin(most, OPEN_BYTES_S);
}

/* A copy whose company has left no record looks slow, and drags the fit down. Nothing makes one look fast. */
static void lift_to_proofs(const History *history, unsigned left_out, Fit *fit)
{
    double *speeds = fit->speeds.paces_bytes_s;
    for (uint32_t pace = 0; pace < history->fleet->pace_count; pace++) {
        double reached = lately_reached(&history->evidence[pace], left_out);
        PaceKind kind = pace_kind(history->fleet, pace);
        bool is_disk = kind == PACE_READ || kind == PACE_WRITE;
        double given = pace_given(history->fleet, pace), limit = is_disk ? speeds[pace - kind + PACE_LIMIT] : given;
        /* To reach just the limit is no chance, so less slack will do. */
        bool is_at_limit = fabs(reached / limit - 1) < AT_LIMIT;
        if (reached <= speeds[pace] * (is_at_limit ? 1 + AT_LIMIT : LIMIT_SLACK))
            continue;
        /* A disk that kept up with the limit may be any faster. */
        if (is_disk && reached * LIMIT_SLACK > limit) {
            fit->states[pace] = reached > given ? PACE_RAISED : PACE_KEPT;
            speeds[pace] = fmax(reached, given);
            continue;
        }
        fit->states[pace] = fit->states[pace] == PACE_FITTED ? PACE_FITTED : PACE_RAISED;
        fit->is_lifted[pace] = true;
        speeds[pace] = reached;
    }
}

Speeds fit_given_speeds(const History *history)
{
    const Fleet *fleet = history->fleet;
    Speeds speeds = { .delay_s = sim_seconds(fleet_setting(fleet, fleet->model->start_delay_key)->time_ns) };
    for (uint32_t pace = 0; pace < fleet->pace_count; pace++)
        speeds.paces_bytes_s[pace] = pace_given(fleet, pace);
    return speeds;
}

Fit fit_speeds(const History *history, unsigned left_out, bool knows_limits)
{
    const Fleet *fleet = history->fleet;
    const GArray *copies = history->copies;
    g_autofree bool *is_used = g_new0(bool, copies->len);
    g_autofree double *times_s = g_new(double, copies->len);
    Problem problem = { history, is_used, .times_s = times_s, .start = fit_given_speeds(history) };
    for (unsigned i = 0, timed = 0; i < copies->len; i++) {
        is_used[i] = g_array_index(copies, PastCopy, i).is_timed && timed++ % FOLDS != left_out;
        problem.used_count += is_used[i];
    }
    problem.start.trusts_throttles = true;
    if (!isnan(history->small_copy_s))
        problem.start.delay_s = CLAMP(history->small_copy_s, LEAST_DELAY_S, MOST_DELAY_S);
    problem.is_free[DELAY] = true;
    for (uint32_t pace = 0; pace < fleet->pace_count; pace++) {
        problem.is_free[pace] = may_set_pace(history, pace);
        problem.start.paces_bytes_s[pace] = problem.is_free[pace]
                                                ? fmin(history->evidence[pace].guess_bytes_s, OPEN_BYTES_S)
                                                : resting_value(history, pace);
    }
    put_back_needless(&problem, knows_limits);
    Fit fit = { .speeds = problem.speeds };
    fit.speeds.trusts_throttles = false;
    for (uint32_t pace = 0; pace < fleet->pace_count; pace++)
        fit.states[pace] = problem.is_free[pace]      ? PACE_FITTED
                           : is_outrun(history, pace) ? close_down(&problem, &fit.speeds, pace)
                                                      : PACE_KEPT;
    if (history->has_exact_sizes)
        lift_to_proofs(history, left_out, &fit);
    return fit;
}

void fit_add_errors(const History *history, const Speeds *speeds, unsigned fold, GArray *errors)
{
    g_autofree double *times_s = g_new(double, history->copies->len);
    predict_times(history, speeds, times_s);
    for (unsigned i = 0, timed = 0; i < history->copies->len; i++) {
        const PastCopy *copy = &g_array_index(history->copies, PastCopy, i);
        if (copy->is_timed && timed++ % FOLDS == fold)
            g_array_append_vals(errors, &(double){ fabs(times_s[i] / copy->time_s - 1) }, 1);
    }
}
