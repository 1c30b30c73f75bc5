/* Shorthand for the scenario tests of this folder. */
#pragma once

#include <criterion/criterion.h>

#include "models/elasticsearch/settings/settings.h"
#include "tests/support/simulate.h"

#define GB (1024.0 * 1024 * 1024)
#define OS3 "system=opensearch-3"
#define E7 "system=elasticsearch-7"
#define NO_REBALANCE "cluster.routing.rebalance.enable=none"

/* RUN(yaml, overrides...) runs the scenario. The record lives until the next RUN, or the end of the test. */
#define RUN(...) run_with(__VA_ARGS__, NULL)
const Record *run_with(const char *yaml, ...);

#define assert_says(text, part) cr_assert(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)
#define assert_near(got, want, slack) cr_assert(fabs((got) - (want)) <= (slack), "%s is %g", #got, (double)(got))
#define assert_count(got, want) assert_near((double)(got), want, 0)

/* The text of the first mark of its kind, or "". */
const char *finding(const Record *record);
const char *refusal(const Record *record);
/* The first of its kind to end. There must be one. */
const RecordMove *first_move(const Record *record, MoveKind kind);
/* The moves of that kind that began before the time. */
uint32_t begun_by(const Record *record, MoveKind kind, double time_s);
