/* What a run came to, in a few lines for a person. */
#pragma once

#include "models/cluster/record.h"
#include "models/scenario/scenario.h"

/* The caller frees the text. */
char *verdict_text(const Record *record);

/* Why the scenario's `expect` line of this index fails, or NULL if it holds. The caller frees the text. */
char *verdict_of_line(const Scenario *scenario, size_t line, const Record *record);
