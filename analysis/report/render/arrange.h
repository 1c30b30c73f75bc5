/* Gives a chart's title, axes, plot and legend their places. */
#pragma once

#include "analysis/report/render/layout.h"

const Layout *arrange_chart(Arena *arena, const Chart *chart, int width);
/* Whether it has any point to draw. */
bool arrange_shows(const Plot *plot);
