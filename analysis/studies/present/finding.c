#include "analysis/studies/present/finding.h"

#include "analysis/studies/present/cells.h"
#include "analysis/studies/present/rare_text.h"
#include "analysis/studies/statistics/differences.h"
#include "analysis/studies/statistics/points.h"
#include "analysis/studies/statistics/risks.h"
#include "analysis/studies/statistics/statistics.h"
#include "sim/util/each.h"

enum { MOST_DIFFERENCES_TOLD = 3 };

static void append_end(GString *text, const Study *study, const StudyPoint *point, size_t metric)
{
    cell_append_mean(text, study, point, metric);
    g_string_append_printf(text, study->key_count > 1 ? " at (%s)" : " at %s",
                           study_values_text(study->arena, study, point, STUDY_NONE));
}

static void append_difference(GString *text, const Study *study, const Difference *difference)
{
    const StudyMetric *metric = &study->metrics[difference->metric];
    const StudyPoint *lowest = difference->lowest;
    g_string_append_printf(text, "%s%s goes from ", text->len ? "; " : "", metric->key);
    append_end(text, study, lowest, difference->metric);
    /* Less is no merit there. */
    if (!metric->is_chance && metric->goal == GOAL_NONE && lowest->lost + lowest->stuck > 0)
        g_string_append(text, lowest->lost > 0 ? " (which loses data)" : " (which gets stuck)");
    g_string_append(text, " to ");
    append_end(text, study, difference->highest, difference->metric);
}

static bool read_alike(const Study *study, const StudyPoint *one, const StudyPoint *other, size_t metric)
{
    g_autoptr(GString) mine = g_string_new(NULL), theirs = g_string_new(NULL);
    cell_append_mean(mine, study, one, metric);
    cell_append_mean(theirs, study, other, metric);
    return g_string_equal(mine, theirs);
}

static bool is_eligible(const StudyPoint *point)
{
    return point->serves && point->lost == 0;
}

/* The eligible point with the least mean; NULL if they all read alike, or if one has no mean. */
static const StudyPoint *least_eligible(const Study *study, size_t metric)
{
    const StudyPoint *least = NULL, *most = NULL;
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        double mean = point->spreads[metric].mean;
        if (!is_eligible(point))
            continue;
        if (isnan(mean))
            return NULL;
        least = !least || mean < least->spreads[metric].mean ? point : least;
        most = !most || mean > most->spreads[metric].mean ? point : most;
    }
    return least && !read_alike(study, least, most, metric) ? least : NULL;
}

/* The first of the main figures that tells the eligible points apart ranks them. */
static void tell_best(GString *text, const Study *study)
{
    if (study->point_count < 2 || study->requirement_count + study->risk_line_count == 0)
        return;
    const StudyPoint *first = NULL;
    size_t count = 0, serving = 0;
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        first = !first && is_eligible(point) ? point : first;
        count += is_eligible(point);
        serving += point->serves;
    }
    const char *unharmed = serving > count ? " without losing data" : "";
    if (!first) {
        g_string_append_printf(text, "No point is shown to meet every expect line%s. ", unharmed);
        return;
    }
    if (count == 1) {
        g_string_append_printf(text, "Only %s meets every expect line%s. ", first->label, unharmed);
        return;
    }
    g_string_append_printf(text, "%zu of %zu points meet every expect line%s", count, study->point_count, unharmed);
    g_autoptr(GArray) headline = points_headline_metrics(study);
    EACH_ITEM (headline, const size_t, metric) {
        /* Nothing says that less of a plug-in's figure is better. */
        const StudyPoint *best = study->metrics[*metric].is_own ? NULL : least_eligible(study, *metric);
        if (!best)
            continue;
        g_string_append_printf(text, "; the best of them by %s is %s, with ", study->metrics[*metric].key, best->label);
        cell_append_mean(text, study, best, *metric);
        g_string_append(text, ". ");
        return;
    }
    g_string_append_printf(text, "; no main figure ranks them, and the first is %s. ", first->label);
}

static void append_lead(GString *text, const Study *study)
{
    g_string_append(text, study->seed_count > 1 ? "On average, as " : "On this seed, as ");
    for (size_t key = 0; key < study->key_count; key++)
        g_string_append_printf(text, "%s%s", key ? " and " : "", study->keys[key].name);
    g_string_append(text, study->key_count > 1 ? " vary" : " varies");
}

static void tell_differences(GString *text, const Study *study)
{
    g_autoptr(GArray) differences = differences_find(study);
    bool has_any = differences->len > 0;
    for (guint i = differences->len; i-- > 0;) {
        const Difference *difference = &g_array_index(differences, Difference, i);
        if (read_alike(study, difference->lowest, difference->highest, difference->metric))
            g_array_remove_index(differences, i);
    }
    if (differences->len == 0)
        g_string_append(text, has_any ? "The points' main figures differ by too little to show."
                                      : "The points show no difference in any figure that they share.");

    g_autoptr(GString) clear = g_string_new(NULL);
    g_autoptr(GString) noise = g_string_new(NULL);
    size_t told = 0;
    EACH_ITEM (differences, const Difference, difference) {
        if (study->seed_count > 1 && !difference->is_beyond_noise)
            g_string_append_printf(noise, "%s%s", noise->len ? ", " : "", study->metrics[difference->metric].key);
        else if (told++ < MOST_DIFFERENCES_TOLD)
            append_difference(clear, study, difference);
    }
    if (told > 0) {
        append_lead(text, study);
        g_string_append_printf(text, ", %s.", clear->str);
    }
    if (told > 0 && study->seed_count == 1)
        g_string_append(text, " One seed cannot tell that from noise: add --seeds 10.");
    if (noise->len > 0)
        g_string_append_printf(text, "%sThe differences in %s are within the noise of %zu seeds.", told ? " " : "",
                               noise->str, study->seed_count);
    if (noise->len > 0 && !statistics_can_tell(study->point_count, study->seed_count))
        g_string_append(text, " So few can agree by chance: add --seeds 10.");
}

static void tell_loss(GString *text, const Study *study)
{
    Estimate chance = study->points[0].loss_chance;
    if (isnan(chance.value))
        g_string_append(text, "There is nothing to measure.");
    else
        g_string_append_printf(
            text, "Over %zu seed%s, the chance of losing data is %.3g%% (95%% interval: %.3g%% to %.3g%%).",
            study->seed_count, study->seed_count == 1 ? "" : "s", chance.value * 100, chance.low * 100,
            chance.high * 100);
}

static void tell_troubles(GString *text, const Study *study)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    for (const Trouble *trouble = troubles; trouble->key; trouble++) {
        size_t count = 0;
        for (size_t i = 0; i < study->point_count; i++)
            count += trouble_count(trouble, &study->points[i]);
        if (count > 0)
            g_string_append_printf(counts, "%s%zu %s", counts->len ? ", " : "", count, trouble->words);
    }
    if (counts->len > 0)
        g_string_append_printf(text, " Of %zu run%s: %s.", study->run_count, study->run_count == 1 ? "" : "s",
                               counts->str);
}

/* For each line, the unproved point that is nearest to a proof. */
static void tell_unproved(GString *text, const Study *study)
{
    for (size_t line = 0; line < study->risk_line_count; line++) {
        const StudyPoint *nearest = NULL;
        for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++)
            if (point->risks[line].verdict == RISK_UNPROVED &&
                (!nearest || point->risks[line].misses < nearest->risks[line].misses))
                nearest = point;
        if (!nearest)
            continue;
        g_string_append_printf(text, study->key_count > 0 ? " At %s, " : " The line %s", nearest->label);
        risk_append_finding(text, &study->risk_lines[line], &nearest->risks[line], study->seed_count);
        g_string_append_c(text, '.');
    }
}

static void tell_failure(GString *text, const Study *study, const StudyPoint *point)
{
    g_string_append_printf(text, " At %s", study_value(study, point, 0)->text);
    const char *separator = ", ";
    if (point->failed > 0) {
        g_string_append_printf(text, ", the data do not fit on %zu of %zu seeds", point->failed, study->seed_count);
        separator = "; ";
    }
    for (size_t line = 0; line < study->requirement_count; line++) {
        size_t misses = study->seed_count - point->failed - point->held[line];
        if (misses == 0)
            continue;
        g_string_append_printf(text, "%s%s fails on %zu of %zu seeds", separator, study->requirements[line].line,
                               misses, study->seed_count);
        separator = "; ";
    }
    for (size_t line = 0; line < study->risk_line_count; line++) {
        if (point->risks[line].verdict == RISK_HOLDS)
            continue;
        risk_append_finding(g_string_append(text, separator), &study->risk_lines[line], &point->risks[line],
                            study->seed_count);
        separator = "; ";
    }
    size_t skips = study->seed_count - point->held[study->requirement_count];
    if (skips > 0)
        g_string_append_printf(text, "%san event never happens, or a request is refused, on %zu of %zu seeds",
                               separator, skips, study->seed_count);
    g_string_append_c(text, '.');
}

static void tell_answer(GString *text, const Study *study)
{
    const StudyKey *key = &study->keys[0];
    const StudyPoint *last = &study->points[study->point_count - 1];
    const char *meets =
        study->risk_line_count > 0 ? "is shown to meet every expect line" : "meets every expect line on every seed";
    if (study->answer == STUDY_NONE) {
        g_string_append_printf(text, "No %s from %s to %s %s.", key->name, key->values[0].text,
                               study_value(study, last, 0)->text, meets);
        tell_failure(text, study, last);
        return;
    }
    const StudyPoint *answer = &study->points[study->answer];
    g_string_append_printf(text, "The least %s that %s is %s.", key->name, meets, study_value(study, answer, 0)->text);
    if (study->answer > 0)
        tell_failure(text, study, answer - 1);
    else
        g_string_append(text, " That is the lowest value tried, so less may do.");
    const StudyPoint *open = study->points;
    while (open < answer && !risk_leaves_point_open(study, open))
        open++;
    if (open < answer)
        g_string_append_printf(text, " With more seeds, as little as %s may do.", study_value(study, open, 0)->text);
    if (answer->lost > 0 && !risk_bounds_loss(study))
        g_string_append_printf(text, " But %s loses data on %zu of %zu seeds, which no line forbids.",
                               study_value(study, answer, 0)->text, answer->lost, study->seed_count);
    const StudyPoint *worse = answer;
    while (worse <= last && worse->serves)
        worse++;
    if (worse <= last) {
        g_string_append(text, risk_leaves_point_open(study, worse) ? "" : " More is not always better.");
        tell_failure(text, study, worse);
    }
}

char *finding_text(const Study *study)
{
    GString *text = g_string_new(NULL);
    if (study->kind == STUDY_PLAN) {
        tell_answer(text, study);
    } else if (study->rare_budget > 0) {
        tell_best(text, study);
        rare_append_finding(text, study);
        tell_troubles(text, study);
    } else {
        tell_best(text, study);
        (study->point_count > 1 ? tell_differences : tell_loss)(text, study);
        tell_troubles(text, study);
        tell_unproved(text, study);
    }
    return g_string_free(text, FALSE);
}
