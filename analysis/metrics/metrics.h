/* The figures of a run, each declared once. The summary, the verdict, `expect` lines, studies and the `totals` of
 * results.h5 all read these tables. */
#pragma once

#include "analysis/metrics/metric_value.h"
#include "models/record/record.h"

typedef enum {
    /* A member of Totals, which is also a column of results.h5. */
    SOURCE_REAL,   /* double */
    SOURCE_COUNT,  /* uint64_t */
    SOURCE_CHOICE, /* an enum, named by `words` */
    /* Worked out from the record, so that stored results have it too. */
    SOURCE_DERIVED,
    SOURCE_WORD,
} MetricSource;

/* What a time measures the way to: every copy back, or all the work done. */
typedef enum { GOAL_NONE, GOAL_RECOVERY, GOAL_REST } Goal;

typedef struct {
    const char *key;
    const char *name; /* in words, for a heading */
    MetricUnit unit;
    MetricSource source;
    size_t offset; /* of a member of Totals */
    /* The record's moves, placement, log and samples are NULL, since a study's runs keep no history. A figure of
     * those must be a member of Totals. */
    double (*derive)(const Record *record, const Sample *last);
    const char *(*word)(const Record *record);
    const char *const *words; /* those that it can be; ends with NULL */

    /* In the verdict, neighbouring rows of one topic share a line. A row without a topic is left out. */
    const char *topic;
    const char *before, *after;
    const char *if_null; /* said in place of all three. A null is left out without it */
    bool shown_if_zero;

    bool names_setting; /* besides `words`, it can be a setting's name */

    /* For studies. */
    bool is_chance;     /* each run has 0 or 1, so that the mean is a share of the runs */
    bool null_is_never; /* a moment that never came. Any other null time or size is a sum without end */
    Goal goal;
} Metric;

/* A figure for each of several names: `crossing_bytes.zone`. */
typedef struct {
    const char *key;
    size_t offset; /* of the record's list of Tally */
    MetricUnit unit;
    bool per_label;   /* otherwise per limit */
    double if_absent; /* for a name that the list lacks */
} TallyMetric;

typedef struct {
    const char *key;
    MetricUnit unit;
    double (*measure)(const RecordNode *node, const NodeSample *state);
} NodeMetric;

/* A figure of each tier: `tiers.hot.peak_disk`. */
typedef struct {
    const char *key;
    MetricUnit unit;
    double (*measure)(const Record *record, uint32_t tier);
} TierMetric;

/* Each ends with a row that has no key. */
extern const Metric metrics[];
extern const TallyMetric tally_metrics[];
extern const NodeMetric node_metrics[];
extern const TierMetric tier_metrics[];

/* Indexed by Outcome; ends with NULL. */
extern const char *const outcome_names[];

/* NULL if there is none. */
const Metric *metric_find(const char *key);
MetricValue metric_measure(const Metric *metric, const Record *record);

const GArray *tally_metric_list(const TallyMetric *metric, const Record *record);
MetricValue tally_metric_measure(const TallyMetric *metric, const Record *record, const char *name);
/* The first of equals; NULL if none is above 0. */
const Tally *tally_largest(const GArray *tallies);

#define WATERMARKS_KEY "watermarks"
/* When a disk first reached it. Null if none did, or the record has no such watermark. */
MetricValue watermark_measure(const Record *record, const char *name);
/* The same for the disks of one tier. */
MetricValue tier_watermark_measure(const Record *record, const char *tier, const char *name);
/* Of that time of the run, in UTC, as strftime would write it. NULL if either is unknown. The caller frees it. */
char *calendar_date(const Record *record, double time_s, const char *format);

#define TIERS_KEY "tiers"
/* NULL if there is none. */
const TierMetric *tier_metric_find(const char *key);
/* Null if the record has no tier of that name. */
MetricValue tier_metric_measure(const TierMetric *metric, const Record *record, const char *tier);

/* At the end of the run. */
MetricValue node_metric_measure(const NodeMetric *metric, const Record *record, uint32_t node);
