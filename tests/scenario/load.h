/* Loads text as "test.yaml", under the systems of systems.h. */
#pragma once

#include <criterion/criterion.h>

#include "sim/util/units.h"
#include "tests/scenario/systems.h"

/* Two lines, so what follows starts on line 3. */
#define SMALL_CLUSTER                                                                                                  \
    "nodes: [{name: node, count: 4, labels: {zone: [a, b], rack: r1}}]\n"                                              \
    "data: [{name: logs, count: 2, shards: 3}]\n"
#define WITH_EVENT(event) SMALL_CLUSTER "events:\n- " event
#define OVERRIDES(...) ((const char *[]){ __VA_ARGS__, NULL })

/* These fail the test if the text is refused. */
Scenario *load(const char *text);
Scenario *load_with(const char *text, const char *const *overrides);

/* Expects an INPUT_ERROR whose message holds `message`. */
void expect_refusal(const char *text, const char *const *overrides, const char *message);

typedef struct {
    const char *text, *message;
} Refusal;
/* The table ends with a row that has no text. */
void expect_refusals(const Refusal *refusals);

/* `joined` has the words with | between them. */
void expect_words(Words words, const char *joined);
/* As in "zone=a|b rack=r1". */
void expect_labels(LabelSpecs labels, const char *joined);
void expect_name(const Naming *naming, uint32_t ordinal, const char *name);
