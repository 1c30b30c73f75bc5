/* Runs the programs that draw: gnuplot once for all charts, and rsvg-convert for each PNG or PDF. */
#pragma once

#include "analysis/report/charts/chart.h"
#include "analysis/report/report.h"

/* Adds charts/ to the output. `svgs` gets a wide <svg> element for each chart and then a narrow one for each, even if
 * only the conversion fails. */
bool draw_charts(Output *output, const GPtrArray *charts, ChartFormat format, GPtrArray **svgs, GError **error);
