/* The formulas, against a simulation of every request and chunk. The device moves one byte a second. */
#include "sim/queueing/slowdown.h"

#include <criterion/criterion.h>
#include <gsl/gsl_randist.h>
#include <math.h>

#include "sim/kernel/random.h"

enum { REQUESTS = 100000, MOST_JOBS = 512, CHUNK_BYTES = 4 };

typedef struct {
    double load;  /* of requests, whose mean size is one byte */
    double limit; /* the streams' rate limit, as a share of the spare speed */
    int chunks;
    bool is_even; /* the limit lets chunks go at even intervals, and not at random ones */
} Trial;

typedef struct {
    double left_bytes;
    double arrived_s; /* NAN for a chunk */
} Job;

typedef struct {
    double request_s, rate_bytes_s;
} Measured;

static double next_release(Trial trial, Random *random, double now_s)
{
    double mean_s = CHUNK_BYTES / (trial.limit * (1 - trial.load));
    return now_s + (trial.is_even ? mean_s : gsl_ran_exponential(random, mean_s));
}

/* The clients have a stream of their own, so that the same requests come with and without copying. */
static Measured simulate(Trial trial)
{
    g_autoptr(Random) clients = random_new(1, "clients");
    g_autoptr(Random) limiter = random_new(1, "limiter");
    Job jobs[MOST_JOBS];
    int count = 0, held = trial.chunks, served = 0;
    double now_s = 0, spent_s = 0, copied_bytes = 0, arrival_s = 0, release_s = held > 0 ? 0 : INFINITY;
    while (served < REQUESTS) {
        int first = 0;
        for (int i = 1; i < count; i++)
            first = jobs[i].left_bytes < jobs[first].left_bytes ? i : first;
        double finish_s = count > 0 ? now_s + jobs[first].left_bytes * count : INFINITY;
        double next_s = MIN(finish_s, MIN(arrival_s, release_s));
        for (int i = 0; i < count; i++)
            jobs[i].left_bytes -= (next_s - now_s) / count;
        now_s = next_s;
        g_assert(count < MOST_JOBS);
        if (now_s == arrival_s) {
            jobs[count++] = (Job){ gsl_ran_exponential(clients, 1), now_s };
            arrival_s += gsl_ran_exponential(clients, 1 / trial.load);
        } else if (now_s == release_s) {
            jobs[count++] = (Job){ CHUNK_BYTES, NAN };
            release_s = --held > 0 ? next_release(trial, limiter, now_s) : INFINITY;
        } else if (count > 0) {
            bool is_chunk = isnan(jobs[first].arrived_s);
            copied_bytes += is_chunk ? CHUNK_BYTES : 0;
            spent_s += is_chunk ? 0 : now_s - jobs[first].arrived_s;
            served += !is_chunk;
            if (is_chunk && held++ == 0)
                release_s = next_release(trial, limiter, now_s);
            jobs[first] = jobs[--count];
        }
    }
    return (Measured){ spent_s / REQUESTS, copied_bytes / now_s };
}

static double predict(double load, Streams streams)
{
    return slowdown_of_path(&(SharedDevice){ .spare_bytes_s = 1 - load, .present = streams }, 1);
}

/* The formula's slowdown over the simulated one must lie between the two bounds. */
static void compare(bool is_even, double least, double most)
{
    const double loads[] = { 0.2, 0.5, 0.8 }, limits[] = { 0.3, 0.7, 1.1, INFINITY };
    const int chunks[] = { 1, 2, 4, 16 };
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        double alone_s = simulate((Trial){ .load = loads[i] }).request_s;
        for (size_t j = 0; j < G_N_ELEMENTS(limits) * G_N_ELEMENTS(chunks); j++) {
            Trial trial = { loads[i], limits[j / G_N_ELEMENTS(chunks)], chunks[j % G_N_ELEMENTS(chunks)], is_even };
            Measured measured = simulate(trial);
            double ratio =
                predict(trial.load, (Streams){ measured.rate_bytes_s, trial.chunks }) / (measured.request_s / alone_s);
            cr_expect(ratio > least && ratio < most, "load %g, limit %g, %d chunks: %.3f times the simulated slowdown",
                      trial.load, trial.limit, trial.chunks, ratio);
        }
    }
}

Test(slowdown, agrees_with_a_simulation_of_each_request)
{
    compare(false, 0.82, 1.16);
}

Test(slowdown, overstates_the_harm_of_evenly_paced_chunks)
{
    compare(true, 0.96, 1.64);
}

Test(slowdown, is_finite_and_rises_with_the_rate_and_the_chunks)
{
    for (int chunks = 1; chunks <= 64; chunks++) {
        for (int step = 1; step <= 100; step++) {
            double slowdown = predict(0.5, (Streams){ step / 200.0, chunks });
            cr_assert_gt(slowdown, predict(0.5, (Streams){ (step - 1) / 200.0, chunks }));
            cr_assert_gt(slowdown, predict(0.5, (Streams){ step / 200.0, chunks - 1 }));
        }
        cr_assert_float_eq(predict(0.5, (Streams){ 0.5, chunks }), 1 + chunks, 1e-12);
        cr_assert_float_eq(predict(0.5, (Streams){ 0.6, chunks }), 1 + chunks, 1e-12);
    }
}

Test(slowdown, weighs_each_device_by_the_time_that_a_request_spends_there)
{
    /* A byte takes 1 s at the first and 0.25 s at the second, where two chunks triple that. */
    const SharedDevice path[] = { { .spare_bytes_s = 1 }, { .spare_bytes_s = 4, .present = { 4, 2 } } };
    cr_assert_float_eq(slowdown_of_path(path, 2), 1.75 / 1.25, 1e-12);
}
