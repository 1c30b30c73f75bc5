/* What a person sees: messages, and the progress bar. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Control characters other than a newline print as '?', so that a name in a scenario cannot drive the terminal. */
void terminal_print(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One line on standard error, redrawn in place. Starts zeroed. */
typedef struct {
    gint64 next_draw_us;
    int drawn_width;
} ProgressBar;

bool progress_is_wanted(void);
/* True a few times a second. */
bool progress_is_due(const ProgressBar *bar);
/* `detail` is ASCII. */
void progress_draw(ProgressBar *bar, double share_done, const char *detail);
void progress_erase(ProgressBar *bar);
