#include "analysis/studies/present/rare_text.h"

#include "analysis/studies/present/cells.h"
#include "analysis/studies/statistics/rare_loss.h"

const char *const rare_headings[RARE_COLUMNS] = { "loss_chance", "mttdl", "forced runs", "stopped" };
const char rare_caption[] =
    "From forced runs, which no other figure counts, with 95% intervals. The mttdl assumes a constant rate of loss.";

static const struct {
    const char *name, *words;
} endings[] = {
    [RARE_PRECISE] = { "precise", "within 20%" },
    [RARE_SPENT] = { "budget", "budget spent" },
    [RARE_UNSURE] = { "unsure", "no sound estimate" },
    [RARE_NO_LOSS] = { "no_loss", "budget spent, no loss" },
};

static void append_chance(GString *cell, Estimate chance)
{
    g_string_append_printf(cell, "%.3g (%.3g to %.3g)", chance.value, chance.low, chance.high);
}

static void append_mttdl(GString *cell, Estimate time_s)
{
    bool in_years = time_s.high >= RARE_YEAR_S;
    double unit_s = in_years ? RARE_YEAR_S : 86400;
    const char *unit = in_years ? "years" : "days";
    if (isnan(time_s.value))
        g_string_append_printf(cell, "under %.3g %s", time_s.high / unit_s, unit);
    else
        g_string_append_printf(cell, "%.3g %s (%.3g to %.3g)", time_s.value / unit_s, unit, time_s.low / unit_s,
                               time_s.high / unit_s);
}

void rare_append_cell(GString *cell, G_GNUC_UNUSED const Study *study, const StudyPoint *point, size_t column)
{
    if (column == RARE_RUNS)
        g_string_append_printf(cell, "%zu", point->rare->pilot_runs + point->rare->runs);
    else if (column == RARE_STOPPED)
        g_string_append(cell, point->rare->runs > 0 ? endings[point->rare_ending].words : "could not start");
    else if (!rare_loss_is_estimated(point))
        g_string_append(cell, "unknown");
    else if (column == RARE_CHANCE)
        append_chance(cell, point->loss_chance);
    else
        append_mttdl(cell, point->mttdl);
}

static void append_place(GString *text, const Study *study, const StudyPoint *point)
{
    if (study->key_count > 0)
        g_string_append_printf(text, study->key_count > 1 ? " at (%s)" : " at %s",
                               study_values_text(study->arena, study, point, STUDY_NONE));
}

static void tell_estimates(GString *text, const Study *study, const StudyPoint *least, const StudyPoint *most)
{
    if (least == most) {
        g_string_append(text, "The chance of losing data within ");
        cell_append_amount(text, UNIT_SECONDS, least->rare->duration_s);
        append_place(text, study, least);
        append_chance(g_string_append(text, " is "), least->loss_chance);
        append_mttdl(g_string_append(text, ", and the mean time to data loss is "), least->mttdl);
        g_string_append_c(text, '.');
        return;
    }
    Quantity lowest = units_number("%.3g", least->loss_chance.value);
    if (g_str_equal(lowest.text, units_number("%.3g", most->loss_chance.value).text)) {
        g_string_append_printf(text, "The chance of losing data is %s at each point that has an estimate.",
                               lowest.text);
        return;
    }
    g_string_append_printf(text, "The chance of losing data goes from %.3g", least->loss_chance.value);
    append_place(text, study, least);
    g_string_append_printf(text, " to %.3g", most->loss_chance.value);
    append_place(text, study, most);
    g_string_append(text, least->loss_chance.high < most->loss_chance.low ? "." : ", but their intervals overlap.");
}

static void tell_shortfall(GString *text, const Study *study, RareEnding ending, const char *what)
{
    size_t count = 0;
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++)
        count += point->rare_ending == ending && point->rare->runs > 0;
    if (count == 0)
        return;
    g_string_append(text, text->len ? " " : "");
    if (study->point_count > 1)
        g_string_append_printf(text, "At %zu of %zu points, the", count, study->point_count);
    else
        g_string_append(text, "The");
    g_string_append_printf(text, " budget of %zu forced runs %s.", study->rare_budget, what);
}

void rare_append_finding(GString *text, const Study *study)
{
    const StudyPoint *least = NULL, *most = NULL;
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        if (!rare_loss_is_estimated(point))
            continue;
        least = !least || point->loss_chance.value < least->loss_chance.value ? point : least;
        most = !most || point->loss_chance.value >= most->loss_chance.value ? point : most;
    }
    if (least)
        tell_estimates(text, study, least, most);
    tell_shortfall(text, study, RARE_SPENT, "was spent before the interval was within 20%; raise --runs");
    tell_shortfall(text, study, RARE_UNSURE,
                   "gave no sound estimate: too few losses weigh alike, some shards that can be lost hardly ever were, "
                   "or the plain runs show more loss; raise --runs");
    tell_shortfall(text, study, RARE_NO_LOSS,
                   "gave no loss. That is no proof of a chance of 0, unless these faults cannot destroy data");
    if (text->len == 0)
        g_string_append(text, "There is nothing to measure.");
}

json_t *rare_json(const StudyPoint *point)
{
    const RareSample *sample = point->rare;
    return json_pack("{ss sf sI sI sI sf sf sI}", "stopped", endings[point->rare_ending].name, "duration",
                     sample->duration_s, "pilot_runs", (json_int_t)sample->pilot_runs, "runs", (json_int_t)sample->runs,
                     "losses", (json_int_t)sample->losses, "effective_losses", sample->effective_losses, "mean",
                     sample->mean, "unexplored_kinds", (json_int_t)sample->unexplored_kinds);
}

static bool read_sample(json_t *stored, RareSample *sample)
{
    json_int_t pilot_runs = 0, runs = 0, losses = 0;
    if (json_unpack(stored, "{sF sI sI sI sF sF}", "duration", &sample->duration_s, "pilot_runs", &pilot_runs, "runs",
                    &runs, "losses", &losses, "effective_losses", &sample->effective_losses, "mean",
                    &sample->mean) != 0)
        return false;
    sample->pilot_runs = (size_t)pilot_runs;
    sample->runs = (size_t)runs;
    sample->losses = (size_t)losses;
    sample->unexplored_kinds = (size_t)json_integer_value(json_object_get(stored, "unexplored_kinds"));
    return pilot_runs >= 0 && runs <= RARE_MOST_RUNS && losses >= 0 && losses <= runs && sample->duration_s > 0 &&
           sample->effective_losses <= (double)losses + 1 && (sample->mean > 0 || sample->effective_losses == 0);
}

bool rare_read(Study *study, const json_t *summary)
{
    study->rare_budget = (size_t)json_integer_value(json_object_get(summary, "rare_budget"));
    for (size_t i = 0; study->rare_budget > 0 && i < study->point_count; i++) {
        RareSample *sample = arena_alloc(study->arena, 1, sizeof *sample);
        study->points[i].rare = sample;
        if (!read_sample(json_object_get(json_array_get(json_object_get(summary, "points"), i), "rare"), sample))
            return false;
    }
    return true;
}
