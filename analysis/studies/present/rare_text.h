/* The rare losses of a sweep in words, and as summary.json keeps them. */
#pragma once

#include <jansson.h>

#include "analysis/studies/study.h"

typedef enum { RARE_CHANCE, RARE_MTTDL, RARE_RUNS, RARE_STOPPED, RARE_COLUMNS } RareColumn;
extern const char *const rare_headings[RARE_COLUMNS];
/* What stands under the table. */
extern const char rare_caption[];

void rare_append_cell(GString *cell, const Study *study, const StudyPoint *point, size_t column);
void rare_append_finding(GString *text, const Study *study);

/* A point's `rare`. */
json_t *rare_json(const StudyPoint *point);
/* Takes the budget and the points' samples from a summary, if it has them. False if they are damaged. */
bool rare_read(Study *study, const json_t *summary);
