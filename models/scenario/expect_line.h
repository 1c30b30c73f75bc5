/* Lines of `expect`, apart from the scenario that they came in. */
#pragma once

#include "models/scenario/scenario.h"

/* Ends the note that a scenario has for each risk line. A study judges these lines, and leaves the note out. */
#define RISK_LINE_NOTE " is about many runs, so only sweep, plan and tune judge it"

/* False unless the text has the form KEY OP VALUE. */
bool expectation_parse(Arena *arena, const char *text, Expectation *line);
