/* CPU time and peak memory of a program. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    double cpu_s;      /* 0 if it was not measured; the note then says why */
    double peak_bytes; /* of the largest process; 0 if there was none */
    double transfers;  /* moves and rebuilds, of a run of a scenario */
    char note[256];
} Cost;

typedef enum {
    CLOCK_WHOLE, /* user and system time of the process */
    CLOCK_OWN,   /* it prints "SECONDS s of CPU: NOTE" for the part that counts */
} Clock;

/* Repeats a short program, and gives the run with the median time. Fails unless it exits with 0. Each of its
 * processes is ended after `limit_s` of CPU time. */
bool measure(const char *const *argv, Clock clock, int limit_s, Cost *cost, GError **error);
/* For a ratio of two programs, on a machine whose speed drifts. The longer is stopped every few seconds for a run of
 * the shorter, so that both meet the same spells. Both are repeated while they are short, and the means are given. */
bool measure_in_turns(const char *const *longer, Clock clock, const char *const *shorter, int limit_s, Cost *of_longer,
                      Cost *of_shorter, GError **error);
