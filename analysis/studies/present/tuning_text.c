#include "analysis/studies/present/tuning_text.h"

#include <inttypes.h>

#include "analysis/studies/present/cells.h"
#include "analysis/studies/statistics/risks.h"

void tuning_append_value(GString *cell, const Study *study, const StudyPoint *point, G_GNUC_UNUSED size_t which)
{
    if (isnan(point->tuned->value))
        g_string_append(cell, "-");
    else
        cell_append_amount(cell, study->tuning.unit, point->tuned->value);
}

void tuning_append_rating(GString *cell, const Study *study, const StudyPoint *point, G_GNUC_UNUSED size_t which)
{
    const TunedPoint *tuned = point->tuned;
    g_string_append(cell, (size_t)(point - study->points) == study->answer ? "best" : rating_names[tuned->rating]);
    if (tuned->rating == RATING_PARTIAL)
        g_string_append_printf(cell, " (%zu of %zu seeds)", tuned->seed_count, study->seed_count);
    cell_append_troubles(cell, point);
}

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static size_t count_rated(const Study *study, Rating rating)
{
    size_t count = 0;
    for (size_t i = 0; i < study->point_count; i++)
        count += study->points[i].tuned->rating == rating;
    return count;
}

static void append_seeds(GString *text, const char *kind, uint64_t first, size_t count)
{
    g_string_append_printf(text, "%sseed%s %" PRIu64, kind, plural((double)count), first);
    if (count > 1)
        g_string_append_printf(text, " to %" PRIu64, first + count - 1);
}

static void tell_best(GString *text, const Study *study, const StudyPoint *best)
{
    const TunedPoint *tuned = best->tuned;
    g_string_append_printf(text, "The least %s%s is ", study->tuning.figure, study->tuning.open > 0 ? " found" : "");
    cell_append_amount(text, study->tuning.unit, tuned->value);
    g_string_append_printf(text, ", at %s. It serves on ", best->label);
    append_seeds(text, "", study->first_seed, study->seed_count);
    append_seeds(text, " and on the fresh ", study->first_seed + study->seed_count, tuned->fresh_count);
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GString) fresh_value = g_string_new(NULL);
    cell_append_amount(value, study->tuning.unit, tuned->value);
    cell_append_amount(fresh_value, study->tuning.unit, tuned->fresh_value);
    if (!g_string_equal(value, fresh_value))
        g_string_append_printf(text, ", where the figure is %s", fresh_value->str);
    g_string_append_c(text, '.');
    size_t runs = tuned->seed_count + tuned->fresh_count, lost = 0, stuck = 0;
    for (const StudyRun *run = best->runs; run < best->runs + runs; run++) {
        if (run->standing.lost && risk_bounds_loss(study))
            continue;
        lost += run->standing.lost;
        stuck += run->standing.stuck;
    }
    if (lost + stuck > 0)
        g_string_append_printf(text, " But it %s on %zu of these %zu seeds, which no expect line forbids.",
                               lost ? "loses data" : "gets stuck", lost ? lost : stuck, runs);
}

static void tell_certainty(GString *text, const Study *study)
{
    const Tuning *tuning = &study->tuning;
    bool found = study->answer != STUDY_NONE;
    if (tuning->open == 0 && tuning->spared[SPARED_UNLOADABLE] > 0) {
        g_string_append(text, " That is proved only for the points that can be loaded.");
        return;
    }
    if (tuning->open == 0) {
        g_string_append(text, found ? " That is proved: no other point of the grid serves with less on these seeds."
                                    : " That is proved for the whole grid.");
        return;
    }
    g_string_append_printf(text, " That is not proved: %.15g point%s could still %s, and --runs is %zu.", tuning->open,
                           plural(tuning->open), found ? "be better" : "serve", tuning->most_runs);
}

static void tell_effort(GString *text, const Study *study)
{
    static const char *const reasons[SPARINGS] = {
        [SPARED_UNLOADABLE] = "cannot be loaded",
        [SPARED_TOO_SMALL] = "cannot hold the data",
        [SPARED_TOO_DEAR] = "would cost more than an expect line allows",
        [SPARED_NO_BETTER] = "cannot be better",
    };
    const Tuning *tuning = &study->tuning;
    g_string_append_printf(text, " The search made %zu run%s of %zu point%s, where a sweep makes %.15g.",
                           study->run_count, plural((double)study->run_count), study->point_count,
                           plural((double)study->point_count), tuning->grid * (double)study->seed_count);
    size_t told = 0;
    for (Sparing why = 0; why < SPARINGS; why++)
        if (tuning->spared[why] > 0)
            g_string_append_printf(text, "%s%.15g %s", told++ ? ", " : " Of the other points, ", tuning->spared[why],
                                   reasons[why]);
    g_string_append(text, told ? "." : "");
    size_t refuted = count_rated(study, RATING_REFUTED), without = count_rated(study, RATING_NO_FIGURE);
    if (refuted > 0)
        g_string_append_printf(text, " Fresh seeds refuted %zu point%s; more --seeds make the answer safer.", refuted,
                               plural((double)refuted));
    if (without > 0)
        g_string_append_printf(text, " At %zu point%s the lines hold, but %s is null or has no end.", without,
                               plural((double)without), tuning->figure);
}

static bool fails_a_point_for_risk(const Study *study)
{
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++)
        for (size_t line = 0; point->tuned->rating == RATING_FAILS && line < study->risk_line_count; line++)
            if (!risk_is_shown(&study->risk_lines[line], point->risks[line].misses, study->seed_count))
                return true;
    return false;
}

char *tuning_finding_text(const Study *study)
{
    GString *text = g_string_new(NULL);
    if (study->answer != STUDY_NONE)
        tell_best(text, study, &study->points[study->answer]);
    else
        g_string_append(text, study->tuning.open == 0 ? "No point serves." : "No point was found to serve.");
    tell_certainty(text, study);
    if (fails_a_point_for_risk(study))
        g_string_append_printf(
            text, " A point fails if %zu seeds do not establish a line on many runs, so with more seeds one may serve.",
            study->seed_count);
    tell_effort(text, study);
    return g_string_free(text, FALSE);
}
