/* What a person sees: messages, and progress. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Through make_printable. */
void terminal_print(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* On a terminal, one line that is redrawn in place a few times a second. Elsewhere, a plain line twice a minute, and
 * none in the first half minute. Times are those of g_get_monotonic_time. */
typedef struct {
    FILE *stream;
    bool on_terminal;
    gint64 next_us;
    int drawn_width;
} ProgressDisplay;

enum { PROGRESS_LINE_US = 30 * G_USEC_PER_SEC };

ProgressDisplay progress_start(FILE *stream, gint64 now_us);
bool progress_is_due(const ProgressDisplay *progress, gint64 now_us);
/* `detail` is ASCII. Only a terminal shows the share. */
void progress_show(ProgressDisplay *progress, gint64 now_us, double share_done, const char *detail);
void progress_erase(ProgressDisplay *progress);
