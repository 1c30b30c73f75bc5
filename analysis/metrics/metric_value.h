/* A measured value and its unit: how it is rounded, written and read. */
#pragma once

#include <stdbool.h>

#include "sim/util/json.h"
#include "sim/util/units.h"

typedef enum {
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_RATE,
    UNIT_SECONDS,
    UNIT_RATIO,
    UNIT_SHARE,
    UNIT_MONEY,  /* in the currency of the scenario's prices */
    UNIT_NUMBER, /* a plug-in's, of any magnitude */
    UNIT_WORD,
    UNIT_FLAG
} MetricUnit;

/* Null has no word and a NAN. A flag is 0 or 1. The word is borrowed. */
typedef struct {
    MetricUnit unit;
    double number;
    const char *word;
} MetricValue;

/* Rounds away the noise of floating-point sums, so that `expect` judges the same value that a user is shown. */
MetricValue metric_value_of(MetricUnit unit, double number);
MetricValue metric_value_of_word(const char *word);
bool metric_value_is_null(MetricValue value);

/* A word borrows `text`. The error gives the cause but no position. */
bool metric_value_parse(MetricUnit unit, const char *text, MetricValue *value, GError **error);

json_t *metric_value_json(MetricValue value);
/* A document is indented and ends with a newline; otherwise it is one line. The caller frees the text. */
char *json_to_text(const json_t *json, bool is_document);
/* In bytes and seconds, in any locale. Null adds nothing. */
void metric_value_append_plain(GString *text, MetricValue value);
/* In the units that people read. */
void metric_value_append_human(GString *text, MetricValue value);

/* "s", "B", "B/s", "1"; NULL for words and flags. */
const char *unit_symbol(MetricUnit unit);
/* Indexed by MetricUnit; ends with NULL. */
extern const char *const unit_names[];
