/* Adds the labels of a chart's rules and notes to a layout whose plot has its place. */
#pragma once

#include "analysis/report/render/layout.h"

/* What the labels of the level rules need to the right of the plot. */
double captions_margin(const Layout *layout);
void captions_place(Layout *layout);
