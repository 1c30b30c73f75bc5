#include "analysis/studies/cells.h"

#include "analysis/studies/points.h"

void cell_append_amount(GString *cell, Unit unit, double amount)
{
    if (isnan(amount) || isinf(amount))
        g_string_append(cell, isnan(amount) ? "?" : "never");
    else if (unit == UNIT_COUNT && amount != round(amount))
        g_string_append_printf(cell, "%.*f", amount < 1 ? 2 : 1, amount);
    else
        figure_append_human(cell, figure_of(unit, amount));
}

/* One that the unit's usual decimals would round to 0 gets its first digit. */
static void append_margin(GString *cell, Unit unit, double margin)
{
    double shown = unit == UNIT_SHARE ? margin * 100 : margin;
    double least = unit == UNIT_SHARE ? 0.05 : unit == UNIT_RATIO || unit == UNIT_COUNT ? 0.005 : 0;
    g_string_append(cell, " ± ");
    if (shown > 0 && shown < least)
        g_string_append_printf(cell, "%.*f%s", (int)-floor(log10(shown)), shown, unit == UNIT_SHARE ? "%" : "");
    else
        cell_append_amount(cell, unit, margin);
}

void cell_append_spread(GString *cell, const Study *study, const StudyPoint *point, size_t metric)
{
    Spread spread = point->spreads[metric];
    if (spread.count == 0) {
        g_string_append(cell, "-");
        return;
    }
    cell_append_amount(cell, study->metrics[metric].unit, spread.mean);
    if (spread.max > spread.min)
        append_margin(cell, study->metrics[metric].unit, spread.high - spread.mean);
    if (spread.count < study->seed_count)
        g_string_append_printf(cell, " (%zu of %zu)", spread.count, study->seed_count);
}

void cell_append_troubles(GString *cell, const StudyPoint *point)
{
    for (const Trouble *trouble = troubles; trouble->key; trouble++)
        if (trouble_count(trouble, point) > 0)
            g_string_append_printf(cell, "%s%zu %s", cell->len ? ", " : "", trouble_count(trouble, point),
                                   trouble->words);
}
