#include "cli/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "sim/util/texts.h"

enum { BAR_WIDTH = 20, USUAL_COLUMNS = 80, REDRAW_US = 100000 };

void terminal_print(FILE *stream, const char *format, ...)
{
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\n')
            *at = '?';
    fputs(text, stream);
}

bool progress_is_wanted(void)
{
    return isatty(STDERR_FILENO);
}

bool progress_is_due(const ProgressBar *bar)
{
    return g_get_monotonic_time() >= bar->next_draw_us;
}

static int terminal_columns(void)
{
    struct winsize size = { 0 };
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

void progress_draw(ProgressBar *bar, double share_done, const char *detail)
{
    g_autofree char *filled = g_strnfill((gsize)(CLAMP(share_done, 0, 1) * BAR_WIDTH), '#');
    g_autofree char *line = g_strdup_printf("[%-*s] %s", BAR_WIDTH, filled, detail);
    /* A line that wraps cannot be redrawn. */
    int width = MIN(MAX((int)strlen(line), bar->drawn_width), terminal_columns() - 1);
    fprintf(stderr, "\r%-*.*s", width, width, line);
    bar->drawn_width = width;
    bar->next_draw_us = g_get_monotonic_time() + REDRAW_US;
}

void progress_erase(ProgressBar *bar)
{
    if (bar->drawn_width > 0)
        fprintf(stderr, "\r%*s\r", bar->drawn_width, "");
    bar->drawn_width = 0;
}
