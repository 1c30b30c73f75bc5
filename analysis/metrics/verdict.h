/* What a run came to, in a few lines for a person. */
#pragma once

#include "models/record/record.h"

/* The caller frees the text. */
char *verdict_text(const Record *record);
/* What those two figures mean for clients, as a clause. The caller frees it. */
char *verdict_slowdown_text(double peak_slowdown, double slow_s);
