/* Advice in words and figures, which the terminal, summary.json and the page all show. */
#pragma once

#include "analysis/advise/advice.h"

/* What summary.json holds. docs/guides/advise.md describes it. */
json_t *advice_summary(const Advice *advice);
/* One line on the `cost` of a remedy in that summary. The caller frees it. */
char *cost_text(const json_t *cost);
/* The slowdown in it, likewise. */
char *clients_text(const json_t *cost);
