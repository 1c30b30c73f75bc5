#include "analysis/report/draw.h"

#include <glib/gstdio.h>
#include <string.h>

#include "analysis/report/gnuplot.h"

const char *const chart_format_names[] = { [CHART_SVG] = "svg", [CHART_PNG] = "png", [CHART_PDF] = "pdf", NULL };

typedef struct {
    char *folder, *in, *out;
} Scratch;

static void scratch_clear(Scratch *scratch)
{
    if (!scratch->folder)
        return;
    g_remove(scratch->in);
    g_remove(scratch->out);
    g_rmdir(scratch->folder);
    g_free(scratch->in);
    g_free(scratch->out);
    g_free(scratch->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scratch, scratch_clear)

static bool scratch_open(Scratch *scratch, GError **error)
{
    scratch->folder = g_dir_make_tmp("shardsim-XXXXXX", error);
    if (!scratch->folder)
        return false;
    scratch->in = g_build_filename(scratch->folder, "in", NULL);
    scratch->out = g_build_filename(scratch->folder, "out", NULL);
    return true;
}

/* `argv` names the scratch's `in`, which is given `input` first. */
static bool run_program(const char *const *argv, const char *package, const Scratch *scratch, const char *input,
                        char **printed, GError **error)
{
    g_autofree char *program = g_find_program_in_path(argv[0]);
    if (!program) {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT,
                    "%s is not installed (on Debian or Ubuntu: apt-get "
                    "install %s)",
                    argv[0], package);
        return false;
    }
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_file_set_contents_full(scratch->in, input, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error) ||
        !g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, printed, &complaint, &status, error))
        return false;
    if (status != 0)
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%s failed: %s", argv[0], g_strstrip(complaint));
    return status == 0;
}

static GPtrArray *run_gnuplot(const Scratch *scratch, const GPtrArray *charts, GError **error)
{
    g_autoptr(GnuplotScript) script = gnuplot_script_new(charts);
    g_autofree char *printed = NULL;
    const char *const argv[] = { "gnuplot", "--default-settings", scratch->in, NULL };
    if (!run_program(argv, "gnuplot-nox", scratch, script->text->str, &printed, error))
        return NULL;
    g_autoptr(GPtrArray) pictures = gnuplot_script_pictures(script, printed);
    if (pictures->len == charts->len)
        return g_steal_pointer(&pictures);
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "gnuplot drew %u of %u charts", pictures->len, charts->len);
    return NULL;
}

static GBytes *convert(const Scratch *scratch, const char *svg, ChartFormat format, GError **error)
{
    const char *zoom = format == CHART_PNG ? "2" : "1";
    const char *const argv[] = { "rsvg-convert", "-f", chart_format_names[format], "-z", zoom, "-o", scratch->out,
                                 scratch->in,    NULL };
    char *bytes = NULL;
    gsize size = 0;
    if (!run_program(argv, "librsvg2-bin", scratch, svg, NULL, error) ||
        !g_file_get_contents(scratch->out, &bytes, &size, error))
        return NULL;
    return g_bytes_new_take(bytes, size);
}

static void add_file(Output *output, const Chart *chart, ChartFormat format, GBytes *contents)
{
    g_autofree char *name = g_strdup_printf("charts/%s.%s", chart->name, chart_format_names[format]);
    output_add(output, name, contents);
}

bool draw_charts(Output *output, const GPtrArray *charts, ChartFormat format, GPtrArray **pictures, GError **error)
{
    g_auto(Scratch) scratch = { 0 };
    *pictures = scratch_open(&scratch, error) ? run_gnuplot(&scratch, charts, error) : NULL;
    if (!*pictures)
        return false;
    char **svgs = (char **)(*pictures)->pdata;
    for (guint i = 0; i < charts->len; i++)
        add_file(output, charts->pdata[i], CHART_SVG, g_bytes_new(svgs[i], strlen(svgs[i])));
    for (guint i = 0; format != CHART_SVG && i < charts->len; i++) {
        GBytes *converted = convert(&scratch, svgs[i], format, error);
        if (!converted)
            return false;
        add_file(output, charts->pdata[i], format, converted);
    }
    return true;
}
