#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memfd_create
#include "analysis/report/render/draw.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "analysis/report/render/arrange.h"
#include "analysis/report/render/gnuplot.h"
#include "analysis/store/swap.h"

const char *const chart_format_names[] = { [CHART_SVG] = "svg", [CHART_PNG] = "png", [CHART_PDF] = "pdf", NULL };

/* A child's standard input and output are files in memory, of which nothing outlasts the two processes. */
typedef struct {
    int in, out;
} Streams;

static void streams_clear(Streams *streams)
{
    close(streams->in);
    close(streams->out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Streams, streams_clear)

static void prepare_child(void *context)
{
    const Streams *streams = context;
    dup2(streams->in, STDIN_FILENO);
    dup2(streams->out, STDOUT_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* What the program prints for `input`. */
static GBytes *filter(const char *const *argv, const char *package, const char *input, GError **error)
{
    g_autofree char *program = g_find_program_in_path(argv[0]);
    if (!program) {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT,
                    "%s is not installed (on Debian or Ubuntu: apt-get install %s)", argv[0], package);
        return NULL;
    }
    g_auto(Streams) streams = { memfd_create("in", MFD_CLOEXEC), memfd_create("out", MFD_CLOEXEC) };
    if (streams.out < 0 || pwrite(streams.in, input, strlen(input), 0) != (ssize_t)strlen(input)) {
        file_fail("give the input to", argv[0], error);
        return NULL;
    }
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, prepare_child, &streams, NULL, &complaint,
                      &status, error))
        return NULL;
    if (status != 0) {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%s failed: %s", argv[0], g_strstrip(complaint));
        return NULL;
    }
    g_autoptr(GMappedFile) printed = g_mapped_file_new_from_fd(streams.out, FALSE, error);
    return printed ? g_mapped_file_get_bytes(printed) : NULL;
}

static GPtrArray *run_gnuplot(const GPtrArray *charts, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *layouts = arena_list(arena);
    for (guint i = 0; i < charts->len; i++)
        g_ptr_array_add(layouts, (Layout *)arrange_chart(arena, charts->pdata[i], LAYOUT_WIDE));
    for (guint i = 0; i < charts->len; i++)
        g_ptr_array_add(layouts, (Layout *)arrange_chart(arena, charts->pdata[i], LAYOUT_NARROW));
    const char *const argv[] = { "gnuplot", "--default-settings", NULL };
    g_autoptr(GBytes) printed = filter(argv, "gnuplot-nox", gnuplot_script(arena, layouts), error);
    if (!printed)
        return NULL;
    g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(printed, NULL), (gssize)g_bytes_get_size(printed));
    g_autoptr(GPtrArray) svgs = gnuplot_svgs(layouts, text->str);
    if (svgs->len == layouts->len)
        return g_steal_pointer(&svgs);
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "gnuplot drew %u of %u charts", svgs->len, layouts->len);
    return NULL;
}

static GBytes *convert(const char *svg, ChartFormat format, GError **error)
{
    const char *zoom = format == CHART_PNG ? "2.25" : "1";
    const char *const argv[] = { "rsvg-convert", "-f", chart_format_names[format], "-z", zoom, NULL };
    return filter(argv, "librsvg2-bin", svg, error);
}

static void add_file(Output *output, const Chart *chart, ChartFormat format, GBytes *contents)
{
    g_autofree char *name = g_strdup_printf("charts/%s.%s", chart->name, chart_format_names[format]);
    output_add(output, name, contents);
}

bool draw_charts(Output *output, const GPtrArray *charts, ChartFormat format, GPtrArray **svgs, GError **error)
{
    *svgs = run_gnuplot(charts, error);
    if (!*svgs)
        return false;
    char **texts = (char **)(*svgs)->pdata;
    for (guint i = 0; i < charts->len; i++)
        add_file(output, charts->pdata[i], CHART_SVG, g_bytes_new(texts[i], strlen(texts[i])));
    for (guint i = 0; format != CHART_SVG && i < charts->len; i++) {
        GBytes *converted = convert(texts[i], format, error);
        if (!converted)
            return false;
        add_file(output, charts->pdata[i], format, converted);
    }
    return true;
}
