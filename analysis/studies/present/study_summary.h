/* A study as JSON. docs/studies.md gives the keys. The caller frees each text. */
#pragma once

#include "analysis/studies/study.h"

/* Ends with NULL; indexed by StudyKind. */
extern const char *const study_kind_names[];

/* The text of summary.json, with a line for each run. */
char *study_summary_text(const Study *study);
/* The same without the runs. */
char *study_summary_head(const Study *study);

/* Adds `values` and `typed`. */
void study_summary_put_values(json_t *object, const Study *study, const StudyPoint *point);
