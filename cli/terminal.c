#include "cli/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "sim/util/printable.h"
#include "sim/util/texts.h"

enum { BAR_WIDTH = 20, USUAL_COLUMNS = 80, REDRAW_US = 100000 };

void terminal_print(FILE *stream, const char *format, ...)
{
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    fputs(make_printable(text), stream);
}

ProgressDisplay progress_start(FILE *stream, gint64 now_us)
{
    bool on_terminal = isatty(fileno(stream));
    return (ProgressDisplay){ stream, on_terminal, .next_us = on_terminal ? now_us : now_us + PROGRESS_LINE_US };
}

bool progress_is_due(const ProgressDisplay *progress, gint64 now_us)
{
    return now_us >= progress->next_us;
}

static int terminal_columns(FILE *stream)
{
    struct winsize size = { 0 };
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

static void draw_bar(ProgressDisplay *progress, double share_done, const char *detail)
{
    g_autofree char *filled = g_strnfill((gsize)(CLAMP(share_done, 0, 1) * BAR_WIDTH), '#');
    g_autofree char *line = g_strdup_printf("[%-*s] %s", BAR_WIDTH, filled, detail);
    /* A line that wraps cannot be redrawn. */
    int width = MIN(MAX((int)strlen(line), progress->drawn_width), terminal_columns(progress->stream) - 1);
    fprintf(progress->stream, "\r%-*.*s", width, width, line);
    progress->drawn_width = width;
}

void progress_show(ProgressDisplay *progress, gint64 now_us, double share_done, const char *detail)
{
    if (progress->on_terminal)
        draw_bar(progress, share_done, detail);
    else
        fprintf(progress->stream, "%s\n", detail);
    progress->next_us = now_us + (progress->on_terminal ? REDRAW_US : PROGRESS_LINE_US);
}

void progress_erase(ProgressDisplay *progress)
{
    if (progress->drawn_width > 0)
        fprintf(progress->stream, "\r%*s\r", progress->drawn_width, "");
    progress->drawn_width = 0;
}
