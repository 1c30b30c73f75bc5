/* A tuning in words, for the terminal and the report. */
#pragma once

#include "analysis/studies/study.h"

/* The answer, and how sure it is. The caller frees it. */
char *tuning_finding_text(const Study *study);

/* Cells of a table. The last argument is unused. */
void tuning_append_value(GString *cell, const Study *study, const StudyPoint *point, size_t which);
void tuning_append_rating(GString *cell, const Study *study, const StudyPoint *point, size_t which);
