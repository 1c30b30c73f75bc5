/* Claims about the summary of a run. */
#pragma once

#include <criterion/criterion.h>

#include "tests/support/simulate.h"

/* `claims` is "KEY=VALUE ...", with the keys and units of the summary, "crossing_bytes.zone", or "n-1.disk_used". */
void expect_claims(const Record *record, const char *claims);
/* Runs the scenario first. */
void expect_run(const char *yaml, const char *claims);
/* With one --set. */
void expect_run_with(const char *yaml, const char *override, const char *claims);

/* `times` is when the marks that contain `part` were made, in seconds: "10 70". */
void expect_marks_at(const Record *record, const char *part, const char *times);
/* A checker has found a fault whose text contains `part`. Frees the text. */
void expect_fault(char *fault, const char *part);
