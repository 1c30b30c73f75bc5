/* A study's tables and finding, for a terminal. */
#pragma once

#include "analysis/studies/study.h"

/* The caller frees the text. */
char *overview_text(const Study *study);
