#include "models/pd/schedulers/hot_rank.h"

#include <glib.h>
#include <math.h>

static double nearly_balanced(double balanced)
{
    return fmax(2 * balanced - 1, balanced - 0.1);
}

/* The second dimension aims only at what counts as nearly balanced in the first (initRankV2). */
Scoring hot_scoring(bool first_dimension, double great_ratio, double least_rate)
{
    double balanced = first_dimension ? great_ratio : fmax(nearly_balanced(great_ratio), 0.7);
    double nearly = nearly_balanced(balanced);
    Scoring scoring = { balanced, nearly, balanced - 0.02, nearly - 0.03, 0.2, 0.02, least_rate };
    if (!first_dimension) {
        scoring.latitude = 0.3;
        scoring.least_share = 0.03;
    }
    return scoring;
}

/* The least and the most that leave the two stores within a ratio of each other. */
static double least_for(double heavy, double light, double ratio)
{
    return (heavy * ratio - light) / (1 + ratio);
}

static double most_for(double heavy, double light, double ratio)
{
    return (heavy - light * ratio) / (1 + ratio);
}

/* The closer the stores, the less may be pending on them. */
static bool tolerates_pending(Level heavy, Level light)
{
    if (heavy.now <= light.now)
        return false;
    double amplifier = 1 + 2 * heavy.now / (heavy.now - light.now);
    return heavy.now - amplifier * (heavy.high - heavy.low) > light.now + amplifier * (light.high - light.low);
}

Bands hot_bands(const Scoring *scoring, Level source, Level target, bool sends_back)
{
    double from = sends_back ? source.high : source.low;
    double to = sends_back ? target.low : target.high;
    Level heavy = from < to ? target : source;
    Level light = from < to ? source : target;
    double high = MAX(from, to);
    double low = MIN(from, to);
    double least = least_for(high, low, scoring->balanced);
    double most = most_for(high, low, scoring->balanced);
    Bands bands = { .sign = from < to ? -1 : 1, .best = { least, most }, .least_gain = INFINITY };
    if (low >= scoring->is_balanced * high) {
        bands.better = bands.harmless = (Band){ MIN(least, -scoring->least_rate), most };
        return bands;
    }
    bool nearly = low >= scoring->is_nearly * high;
    if (nearly) {
        bands.better = bands.best;
        bands.harmless = (Band){ MIN(least_for(high, low, scoring->nearly_balanced), -scoring->least_rate),
                                 most_for(high, low, scoring->nearly_balanced) };
    } else {
        bands.better.from = MIN(MIN(scoring->latitude * least, scoring->least_share * low), heavy.tenth);
        bands.better.to = most + scoring->latitude * (high - low - most - bands.better.from);
        bands.harmless = (Band){ -scoring->least_rate, most + scoring->latitude * (high - low - most) };
    }
    bool has_pending = heavy.high > heavy.low || light.high > light.low;
    if (!(nearly && has_pending) && tolerates_pending(heavy, light))
        bands.least_gain = scoring->least_rate;
    return bands;
}

bool hot_can_improve(const Scoring *scoring, Level source, Level target)
{
    return target.high < scoring->is_balanced * source.low && tolerates_pending(source, target);
}

int hot_rank(int first_score, int second_score)
{
    if (first_score > 0)
        return second_score > 0 ? 4 : second_score == 0 ? 3 : 2;
    if (second_score > 0)
        return first_score == 0 ? 1 : 0;
    return -1;
}
