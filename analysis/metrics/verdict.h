/* What a run came to, in a few lines for a person. */
#pragma once

#include "models/record/record.h"

/* The caller frees the text. */
char *verdict_text(const Record *record);
