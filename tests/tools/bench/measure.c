#include "tests/tools/bench/measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { MOST_RUNS = 21, REPEAT_UNTIL_S = 5 };

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static void limit_cpu(void *limit_s)
{
    rlim_t most_s = (rlim_t)GPOINTER_TO_INT(limit_s);
    setrlimit(RLIMIT_CPU, &(struct rlimit){ most_s, most_s });
}

/* Adds the time of the whole process to `spent_s`. */
static bool run_once(const char *const *argv, Clock clock, int limit_s, Cost *cost, double *spent_s, GError **error)
{
    GPid child = 0;
    int output = -1;
    if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, limit_cpu,
                                  GINT_TO_POINTER(limit_s), &child, NULL, &output, NULL, error))
        return false;
    g_autoptr(GIOChannel) channel = g_io_channel_unix_new(output);
    g_io_channel_set_close_on_unref(channel, true);
    g_io_channel_set_encoding(channel, NULL, NULL);
    g_autofree char *said = NULL;
    gsize length = 0;
    if (g_io_channel_read_to_end(channel, &said, &length, error) != G_IO_STATUS_NORMAL)
        return false;

    int status = -1;
    struct rusage usage = { 0 };
    wait4(child, &status, 0, &usage);
    *cost = (Cost){ .cpu_s = seconds(usage.ru_utime) + seconds(usage.ru_stime),
                    .peak_bytes = 1024 * (double)usage.ru_maxrss };
    *spent_s += cost->cpu_s;
    const char *note = strstr(said, ": ");
    if (status != 0 || (clock == CLOCK_OWN && !note)) {
        g_autofree char *command = g_strjoinv(" ", (char **)argv);
        /* The kernel counts in ticks for the limit, so the two clocks differ a little. */
        bool is_late = cost->cpu_s > 0.9 * limit_s;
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
