/* The verdict that leads every page. One rule judges each run, and several runs stand as the worst of them. */
#pragma once

#include "analysis/studies/study.h"

/* The better first. */
typedef enum { SAFETY_SAFE, SAFETY_AT_RISK, SAFETY_LOST, SAFETIES } Safety;

/* Each adds to `why` what keeps its subject from being safe, as clauses with semicolons between. The caller of the
 * first judges the run's expect lines. */
Safety safety_of_run(const json_t *summary, GString *why);
Safety safety_of_point(const Study *study, const StudyPoint *point, GString *why);
/* For a reason that no run's figures show. */
Safety safety_doubt(Safety safety, GString *why, const char *clause);
Safety safety_doubt_line(Safety safety, GString *why, const char *line);

/* What a safe run has shown, as a clause. */
extern const char safety_shown[];

/* `text` follows the verdict's sign and name, and gets a full stop. */
void safety_append_banner(GString *body, Safety safety, const char *text);
void safety_append_cell(GString *body, Safety safety);
