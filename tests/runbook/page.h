/* A runbook for tests, and what its commands send. Any error fails the test. */
#pragma once

#include "analysis/runbook/runbook.h"
#include "sim/util/json.h"
#include "tests/support/program.h"

/* The caller frees each text. */
char *page_with(const char *yaml, RunbookOptions options);
char *page_of(const char *yaml);
/* From that heading to the next of the same level or a higher one. */
char *page_section(const char *page, const char *heading);
/* The section of that name within a step. */
char *page_part(const char *page, unsigned step, const char *part);

/* Runs the text's commands in a scratch folder, against stand-ins for curl and pd-ctl. Returns a list of the calls,
 * each a list of its arguments. `variables` are assignments for the shell. */
json_t *page_calls(const char *text, const char *variables);

#define assert_has(text, part) cr_assert(strstr(text, part), "no %s in:\n%s", part, text)
#define assert_lacks(text, part) cr_assert(!strstr(text, part), "%s is in:\n%s", part, text)
void assert_part_has(const char *page, unsigned step, const char *part, const char *text);
