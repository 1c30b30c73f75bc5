/* Charts as a gnuplot script, and gnuplot's output as SVG documents.
 *
 * gnuplot gives meaning to quotes, backquotes, %, backslashes and "&#x", so it never sees a label. It draws the lines
 * and shapes, and the labels are added to its SVG.
 */
#pragma once

#include "analysis/report/render/layout.h"

const char *gnuplot_script(Arena *arena, const GPtrArray *layouts);

/* One <svg> element for each layout in what gnuplot printed. The caller frees the list. */
GPtrArray *gnuplot_svgs(const GPtrArray *layouts, const char *printed);
