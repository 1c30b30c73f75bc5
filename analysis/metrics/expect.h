/* A scenario's `expect` lines: checked against the scenario before a run, and judged against the record after it. */
#pragma once

#include "analysis/metrics/metrics.h"
#include "models/scenario/scenario.h"

/* Borrows from its scenario. */
typedef struct Expectations Expectations;

/* Errors are INPUT_ERRORs that point at the line. */
Expectations *expectations_new(const Scenario *scenario, GError **error);
void expectations_free(Expectations *expectations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expectations, expectations_free)

/* The unit of a key that a line could test. It fails as such a line would, at `flag`. */
bool expectations_unit_of(Expectations *expectations, const char *flag, const char *key, MetricUnit *unit,
                          GError **error);

/* What a line tests. */
typedef struct {
    const char *figure;      /* the last part of its key, or `watermarks` or a tally's key */
    const char *node, *tier; /* whose figure it is, or NULL */
    const char *part;        /* the watermark, label or setting; or NULL */
    MetricValue wanted;
} LineSubject;

LineSubject expectations_line_subject(const Expectations *expectations, size_t line);

MetricValue expectations_line_found(const Expectations *expectations, size_t line, const Record *record);
/* What the run ended in, if the line sets an upper limit to a figure that this cut short; else NULL. */
const char *expectations_line_cut_short_by(const Expectations *expectations, size_t line, const Record *record);
/* A message with the line's location and the figure, or NULL if the line holds. The caller frees it. */
char *expectations_line_failure(const Expectations *expectations, size_t line, const Record *record);
/* The same for what every `expect` implies, unless it tests skipped_events or refused itself: all that the scenario
 * asks for happened. */
char *expectations_omission(const Expectations *expectations, const Record *record);
#define EXPECT_OMISSION_REMARK ", but the run fails, as an event never happened or was refused"
/* All such messages. The caller frees the list. */
GPtrArray *expectations_failures(const Expectations *expectations, const Record *record);
