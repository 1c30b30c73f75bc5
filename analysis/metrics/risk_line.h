/* An `expect` line on many runs: `loss_chance < 1%` or `recovery_tail.p95 < 2h`. */
#pragma once

#include "models/scenario/expect_line.h"

typedef struct {
    const char *line, *key;
    Comparison comparison; /* neither == nor != */
    double bound;          /* a share of the runs, or seconds */
    double quantile;       /* of the recovery time, with 1 for `max`; NAN for the chance of loss */
} RiskLine;

/* Borrows the texts. Errors are INPUT_ERRORs that point at the line. */
bool risk_line_read(const Expectation *line, RiskLine *risk, GError **error);
/* The same from its text alone, as saved results have it. */
bool risk_line_parse(Arena *arena, const char *text, RiskLine *risk);

/* For a command that judges each run alone: fails if the scenario has lines, but only on many runs. */
bool risk_lines_check_not_alone(const Scenario *scenario, const char *command, GError **error);
