#include "models/pd/hot_rank.h"

#include <glib.h>
#include <math.h>

Scoring hot_scoring(bool first_dimension, double great_ratio, double least_rate)
{
    if (!first_dimension)
        return (Scoring){ 0.90, 0.80, 0.88, 0.77, 0.3, 0.03, least_rate };
    double nearly = fmax(2 * great_ratio - 1, 0.7);
    return (Scoring){ great_ratio, nearly, great_ratio - 0.02, nearly - 0.03, 0.2, 0.02, least_rate };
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

int hot_score(const Scoring *scoring, Level source, Level target, double load)
{
    double from = load < 0 ? source.high : source.low;
    double to = load < 0 ? target.low : target.high;
    Level heavy = from < to ? target : source;
    Level light = from < to ? source : target;
    double high = MAX(from, to);
    double low = MIN(from, to);
    load = from < to ? -load : load;

    double least = least_for(high, low, scoring->balanced);
    double most = most_for(high, low, scoring->balanced);
    if (low >= scoring->is_balanced * high)
        return load >= MIN(least, -scoring->least_rate) && load <= most ? 0 : -2;
    bool nearly = low >= scoring->is_nearly * high;
    double better_from = nearly ? least : MIN(MIN(scoring->latitude * least, scoring->least_share * low), heavy.tenth);
    double better_to = nearly ? most : most + scoring->latitude * (high - low - most - better_from);
    double harmless_from =
        nearly ? MIN(least_for(high, low, scoring->nearly_balanced), -scoring->least_rate) : -scoring->least_rate;
    double harmless_to =
        nearly ? most_for(high, low, scoring->nearly_balanced) : most + scoring->latitude * (high - low - most);

    if (load < better_from)
        return load >= harmless_from ? 0 : -2;
    if (load > better_to)
        return load <= harmless_to ? -1 : -2;
    bool has_pending = heavy.high > heavy.low || light.high > light.low;
    if (load < scoring->least_rate || (nearly && has_pending) || !tolerates_pending(heavy, light))
        return 0;
    return load < least ? 2 : load > most ? 1 : 3;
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
