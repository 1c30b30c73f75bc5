#include "tests/tools/bench/measure.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { MOST_RUNS = 21, REPEAT_UNTIL_S = 5, LEAST_TURN_S = 1 };

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static void limit_cpu(void *limit_s)
{
    rlim_t most_s = (rlim_t)GPOINTER_TO_INT(limit_s);
    setrlimit(RLIMIT_CPU, &(struct rlimit){ most_s, most_s });
}

/* It says too little to fill the pipe, which is read once it has ended. */
typedef struct {
    const char *const *argv;
    int limit_s;
    GPid id;
    int output, status;
    struct rusage usage;
} Child;

static bool child_start(Child *child, GError **error)
{
    return g_spawn_async_with_pipes(NULL, (char **)child->argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, limit_cpu,
                                    GINT_TO_POINTER(child->limit_s), &child->id, NULL, &child->output, NULL, error);
}

/* False if it has only stopped, or, with WNOHANG, still runs. */
static bool child_has_ended(Child *child, int options)
{
    return wait4(child->id, &child->status, options, &child->usage) != 0 && !WIFSTOPPED(child->status);
}

/* Adds the time of the whole process to `spent_s`. */
static bool child_cost(const Child *child, Clock clock, Cost *cost, double *spent_s, GError **error)
{
    g_autoptr(GIOChannel) channel = g_io_channel_unix_new(child->output);
    g_io_channel_set_close_on_unref(channel, true);
    g_io_channel_set_encoding(channel, NULL, NULL);
    g_autofree char *said = NULL;
    gsize length = 0;
    if (g_io_channel_read_to_end(channel, &said, &length, error) != G_IO_STATUS_NORMAL)
        return false;
    *cost = (Cost){ .cpu_s = seconds(child->usage.ru_utime) + seconds(child->usage.ru_stime),
                    .peak_bytes = 1024 * (double)child->usage.ru_maxrss };
    *spent_s += cost->cpu_s;
    const char *note = strstr(said, ": ");
    if (child->status != 0 || (clock == CLOCK_OWN && !note)) {
        g_autofree char *command = g_strjoinv(" ", (char **)child->argv);
        /* The kernel counts in ticks for the limit, so the two clocks differ a little. */
        bool is_late = cost->cpu_s > 0.9 * child->limit_s;
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "this %s: %s",
                    is_late ? "reached the --limit of CPU time" : "failed", command);
        return false;
    }
    if (clock == CLOCK_OWN) {
        cost->cpu_s = g_ascii_strtod(said, NULL);
        g_strlcpy(cost->note, note + 2, sizeof cost->note);
        g_strchomp(cost->note);
    }
    return true;
}

static bool run_once(const char *const *argv, Clock clock, int limit_s, Cost *cost, double *spent_s, GError **error)
{
    Child child = { argv, limit_s, .status = -1 };
    return child_start(&child, error) && child_has_ended(&child, 0) && child_cost(&child, clock, cost, spent_s, error);
}

static int by_cpu(const void *left, const void *right)
{
    const Cost *a = left, *b = right;
    return (a->cpu_s > b->cpu_s) - (a->cpu_s < b->cpu_s);
}

bool measure(const char *const *argv, Clock clock, int limit_s, Cost *cost, GError **error)
{
    Cost runs[MOST_RUNS];
    size_t count = 0;
    for (double spent_s = 0; count < MOST_RUNS && (spent_s < REPEAT_UNTIL_S || count % 2 == 0); count++)
        if (!run_once(argv, clock, limit_s, &runs[count], &spent_s, error))
            return false;
    qsort(runs, count, sizeof *runs, by_cpu);
    *cost = runs[count / 2];
    size_t used = strlen(cost->note);
    if (count > 1)
        snprintf(cost->note + used, sizeof cost->note - used, "%smedian of %zu runs", used > 0 ? "; " : "", count);
    return true;
}

typedef struct {
    Cost last;
    double sum_s;
    size_t runs;
} Mean;

static void mean_add(Mean *mean)
{
    mean->sum_s += mean->last.cpu_s;
    mean->runs++;
}

static Cost mean_cost(Mean mean)
{
    size_t used = strlen(mean.last.note);
    if (mean.runs > 1)
        snprintf(mean.last.note + used, sizeof mean.last.note - used, "%smean of %zu runs", used > 0 ? "; " : "",
                 mean.runs);
    mean.last.cpu_s = mean.sum_s / (double)mean.runs;
    return mean.last;
}

/* Lets the child run for a turn. False if it is then stopped. */
static bool child_ends_within(Child *child, double turn_s)
{
    for (gint64 end = g_get_monotonic_time() + (gint64)(turn_s * G_USEC_PER_SEC); g_get_monotonic_time() < end;) {
        g_usleep(G_USEC_PER_SEC / 100);
        if (child_has_ended(child, WNOHANG))
            return true;
    }
    kill(child->id, SIGSTOP);
    return child_has_ended(child, WUNTRACED);
}

bool measure_in_turns(const char *const *longer, Clock clock, const char *const *shorter, int limit_s, Cost *of_longer,
                      Cost *of_shorter, GError **error)
{
    Mean long_runs = { 0 }, short_runs = { 0 };
    for (double spent_s = 0; spent_s < REPEAT_UNTIL_S;) {
        Child child = { longer, limit_s, .status = -1 };
        if (!child_start(&child, error))
            return false;
        for (bool has_ended = false; !has_ended;) {
            has_ended = child_ends_within(&child, MAX(LEAST_TURN_S, 2 * short_runs.last.cpu_s));
            bool has_run = run_once(shorter, CLOCK_WHOLE, limit_s, &short_runs.last, &spent_s, error);
            if (!has_ended)
                kill(child.id, has_run ? SIGCONT : SIGKILL);
            if (!has_run)
                return false;
            mean_add(&short_runs);
        }
        if (!child_cost(&child, clock, &long_runs.last, &spent_s, error))
            return false;
        mean_add(&long_runs);
    }
    *of_longer = mean_cost(long_runs);
    *of_shorter = mean_cost(short_runs);
    return true;
}
