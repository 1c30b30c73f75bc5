/* Charts as a gnuplot script, and gnuplot's output as SVG documents.
 *
 * gnuplot gives meaning to quotes, backquotes, %, backslashes and "&#x", so it never sees a label. It lays out a
 * stand-in of the same width, which is replaced in the SVG.
 */
#pragma once

#include "analysis/report/charts/chart.h"

typedef struct {
    GString *text;
    GPtrArray *labels;
} GnuplotScript;

GnuplotScript *gnuplot_script_new(Arena *arena, const GPtrArray *charts);

/* One <svg> element for each chart in what gnuplot printed. The caller frees the list. */
GPtrArray *gnuplot_script_svgs(const GnuplotScript *script, const char *printed);
