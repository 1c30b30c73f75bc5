/* The figures of a run, each declared once. The summary, `expect` lines and the verdict all read these tables. */
#pragma once

#include "analysis/results/figure.h"
#include "models/cluster/record.h"

typedef enum { SOURCE_REAL, SOURCE_COUNT, SOURCE_LAST_SAMPLE, SOURCE_WORD, SOURCE_ANY } MetricSource;

typedef struct {
    const char *key;
    Unit unit;
    MetricSource source;
    size_t offset; /* in Totals, for a real or a count. SOURCE_ANY is 1 if that real is above 0 */
    double (*of_sample)(const Record *record, const Sample *sample);
    const char *(*word)(const Record *record);
    const char *const *words; /* those that it can be; ends with NULL */

    /* In the verdict, neighbouring rows of one topic share a line. A row without a topic is left out. */
    const char *topic;
    const char *before, *after;
    const char *if_null; /* a null is left out without it */
    bool shown_if_zero;

    bool names_setting; /* besides `words`, it can be a setting's name */
} Metric;

/* A figure for each of several names: `crossing_bytes.zone`. */
typedef struct {
    const char *key;
    size_t offset; /* of the record's list of Tally */
    Unit unit;
    bool per_label;   /* otherwise per limit */
    double if_absent; /* for a name that the list lacks */
} TallyMetric;

typedef struct {
    const char *key;
    Unit unit;
    double (*measure)(const RecordNode *node, const NodeSample *state);
} NodeMetric;

/* Each ends with a row that has no key. */
extern const Metric metrics[];
extern const TallyMetric tally_metrics[];
extern const NodeMetric node_metrics[];

/* Indexed by Outcome; ends with NULL. */
extern const char *const outcome_names[];

/* NULL if there is none. */
const Metric *metric_find(const char *key);
Figure metric_measure(const Metric *metric, const Record *record);

const GArray *tally_metric_list(const TallyMetric *metric, const Record *record);
Figure tally_metric_measure(const TallyMetric *metric, const Record *record, const char *name);
/* The first of equals; NULL if none is above 0. */
const Tally *tally_largest(const GArray *tallies);

#define WATERMARKS_KEY "watermarks"
/* When a disk first reached it. Null if none did, or the record has no such watermark. */
Figure watermark_measure(const Record *record, const char *name);

/* At the end of the run. */
Figure node_metric_measure(const NodeMetric *metric, const Record *record, uint32_t node);
