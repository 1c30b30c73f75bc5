/* What a study found, in a few sentences. */
#pragma once

#include "analysis/studies/study.h"

/* The points must be measured. The caller frees the text. */
char *finding_text(const Study *study);
