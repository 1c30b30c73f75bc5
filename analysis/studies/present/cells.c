#include "analysis/studies/present/cells.h"

#include "analysis/studies/statistics/points.h"

/* Seeds that differ by less than this share agree, as far as a table can show. */
#define SAME_TO_WITHIN 1e-6

void cell_append_amount(GString *cell, MetricUnit unit, double amount)
{
    if (isnan(amount) || isinf(amount))
        g_string_append(cell, isnan(amount) ? "?" : "never");
    else if (unit == UNIT_COUNT && amount != round(amount))
        g_string_append_printf(cell, "%.*f", amount < 1 ? 1 - (int)floor(log10(amount)) : 1, amount);
    else
        metric_value_append_human(cell, metric_value_of(unit, amount));
}

/* One that the unit's usual decimals would round to 0 gets its first digit. */
static void append_margin(GString *cell, MetricUnit unit, double margin)
{
    double shown = unit == UNIT_SHARE ? margin * 100 : margin;
    double least = unit == UNIT_SHARE                                               ? 0.05
                   : unit == UNIT_RATIO || unit == UNIT_COUNT || unit == UNIT_MONEY ? 0.005
                                                                                    : 0;
    g_string_append(cell, " ± ");
    if (shown > 0 && shown < least)
        g_string_append_printf(cell, "%.*f%s", (int)-floor(log10(shown)), shown, unit == UNIT_SHARE ? "%" : "");
    else
        cell_append_amount(cell, unit, margin);
}

void cell_append_chance(GString *cell, Estimate chance)
{
    g_string_append_printf(cell, "%.3g%% (%.3g to %.3g)", chance.value * 100, chance.low * 100, chance.high * 100);
}

const char *cell_null_words(const StudyMetric *metric)
{
    return metric->null_is_endless ? "no end" : "no figure";
}

void cell_append_mean(GString *cell, const Study *study, const StudyPoint *point, size_t metric)
{
    const StudyMetric *about = &study->metrics[metric];
    Spread spread = point->spreads[metric];
    size_t nulls = point->seed_count - spread.count;
    if (nulls == 0 && about->is_chance)
        g_string_append_printf(cell, "%.3g%%", spread.mean * 100);
    else if (nulls == 0)
        cell_append_amount(cell, about->unit, spread.mean);
    else
        g_string_append(cell, nulls == point->failed ? "no figure" : cell_null_words(about));
    if (nulls > 0 && spread.count > 0)
        g_string_append_printf(cell, " in %zu of %zu", nulls, point->seed_count);
}

static void append_estimate(GString *cell, const StudyMetric *metric, Spread spread)
{
    if (metric->is_chance) {
        cell_append_chance(cell, (Estimate){ spread.mean, spread.low, spread.high });
        return;
    }
    cell_append_amount(cell, metric->unit, spread.mean);
    if (spread.max - spread.min <= SAME_TO_WITHIN * spread.max)
        return;
    double below = spread.mean - spread.low, above = spread.high - spread.mean;
    if (fabs(above - below) <= 1e-6 * above) {
        append_margin(cell, metric->unit, above);
        return;
    }
    cell_append_amount(g_string_append(cell, " ("), metric->unit, spread.low);
    cell_append_amount(g_string_append(cell, " to "), metric->unit, spread.high);
    g_string_append_c(cell, ')');
}

void cell_append_spread(GString *cell, const Study *study, const StudyPoint *point, size_t metric)
{
    Spread counted = point->counted[metric];
    if (point->failed == point->seed_count) {
        g_string_append(cell, "-");
        return;
    }
    if (counted.count < point->seed_count) {
        cell_append_mean(cell, study, point, metric);
        g_string_append(cell, counted.count > 0 ? ", else " : "");
    }
    if (counted.count > 0)
        append_estimate(cell, &study->metrics[metric], counted);
}

static void append_signed(GString *cell, const StudyMetric *metric, double amount)
{
    g_string_append(cell, amount > 0 ? "+" : amount < 0 ? "-" : "");
    if (metric->unit == UNIT_SHARE || metric->unit == UNIT_RATIO)
        g_string_append_printf(cell, metric->unit == UNIT_SHARE ? "%.3g%%" : "%.3g",
                               fabs(amount) * (metric->unit == UNIT_SHARE ? 100 : 1));
    else
        cell_append_amount(cell, metric->unit, fabs(amount));
}

void cell_append_difference(GString *cell, const Study *study, const StudyPoint *point, size_t metric)
{
    if (!point->differences || point->differences[metric].pairs == 0) {
        g_string_append(cell, point->differences ? "no pairs" : "baseline");
        return;
    }
    PairedDifference difference = point->differences[metric];
    Estimate gap = difference.gap;
    append_signed(cell, &study->metrics[metric], gap.value);
    if (gap.high - gap.low > SAME_TO_WITHIN * fabs(gap.value)) {
        append_signed(g_string_append(cell, " ("), &study->metrics[metric], gap.low);
        append_signed(g_string_append(cell, " to "), &study->metrics[metric], gap.high);
        g_string_append_c(cell, ')');
    }
    if (difference.pairs < study->seed_count)
        g_string_append_printf(cell, " on %zu of %zu", difference.pairs, study->seed_count);
}

void cell_append_risk(GString *cell, G_GNUC_UNUSED const Study *study, const StudyPoint *point, size_t line)
{
    const RiskFinding *finding = &point->risks[line];
    g_string_append(cell, risk_verdict_names[finding->verdict]);
    if (finding->verdict == RISK_UNPROVED && isfinite(finding->seeds_needed))
        g_string_append_printf(cell, ", needs %.0f seeds", finding->seeds_needed);
}

void cell_append_troubles(GString *cell, const StudyPoint *point)
{
    for (const Trouble *trouble = troubles; trouble->key; trouble++)
        if (trouble_count(trouble, point) > 0)
            g_string_append_printf(cell, "%s%zu %s", cell->len ? ", " : "", trouble_count(trouble, point),
                                   trouble->words);
}
