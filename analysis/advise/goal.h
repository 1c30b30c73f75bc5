/* The expect lines as the aim of a search: what their failure points to, and how far a run is from meeting them. */
#pragma once

#include "analysis/metrics/expect.h"

/* For a scenario without lines of its own, as a value of --set. */
#define DEFAULT_LINES "[unassigned_copies == 0, outcome != stuck, outcome != cycling, full_disks == 0]"

typedef struct {
    const Scenario *scenario;
    const Expectations *lines;
} Aim;

/* Each of these reads a run's summary as the runner gives it. */

/* The SYMPTOM_ bits of the lines that fail. */
unsigned aim_symptoms(Aim aim, const json_t *summary);
/* Adds the names of the nodes whose own figures fail. */
void aim_list_nodes(Aim aim, const json_t *summary, GPtrArray *names);
/* 0 if every line holds. A line that fails adds from 1 to 2, the more the further its figure is off. */
double aim_gap(Aim aim, const json_t *summary);
/* How a remedy's run is worse than the run `before` it, whatever the lines say; or NULL. */
const char *remedy_harm(const json_t *summary, const json_t *before);
/* Whether some live node has under half the copies that it has `before`. */
bool remedy_starves_a_node(const json_t *summary, const json_t *before);
/* Adds the failed lines with their figures, but for those that `texts` has. They are borrowed from the summary. */
void summary_list_failures(const json_t *summary, GPtrArray *texts);
/* NAN for a null. */
double summary_figure(const json_t *summary, const char *key);
bool summary_has_outcome(const json_t *summary, Outcome outcome);
