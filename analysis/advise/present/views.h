/* An advice_summary for people. */
#pragma once

#include "analysis/store/output.h"
#include "sim/util/json.h"

/* For the terminal. The caller frees it. */
char *advice_text(const json_t *summary);
/* report.html. `remedy_yaml` may be NULL. */
void advice_add_page(Output *output, const json_t *summary, const char *remedy_yaml);
