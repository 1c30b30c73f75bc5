#include "analysis/calibrate/findings.h"

#include <math.h>

#include "sim/util/each.h"

#define POOR_ERROR 0.25
#define NOTABLE_ERROR 0.02

enum { MOST_NAMED = 5 };

#define SAY(list, ...) g_ptr_array_add(calibration->list, arena_printf(history->fleet->arena, __VA_ARGS__))

static void judge_limit(const History *history, const Fit *fit, const Choice *choice, uint32_t pace,
                        Calibration *calibration)
{
    const Fleet *fleet = history->fleet;
    const Evidence *evidence = &history->evidence[pace];
    double given = pace_given(fleet, pace), fitted = fit->speeds.paces_bytes_s[pace];
    const char *name = pace_name(fleet, pace);
    Quantity setting = given < OPEN_BYTES_S ? units_rate(given) : (Quantity){ "no limit" };
    const char *outcome =
        choice->speeds.paces_bytes_s[pace] != given ? ""
        : pace_class(fleet, pace)->states_limit
            ? " It is kept, as the records may be older; remove it from the scenario to have it fitted."
            : " It is kept, as the records may be older.";
    if (evidence->least_bytes_s > given * LIMIT_SLACK)
        SAY(contradictions, "%s is %s, but they copied faster than that allows: at %s or more.%s", name, setting.text,
            units_rate(evidence->least_bytes_s).text, outcome);
    else if (fit->states[pace] == PACE_FITTED && fitted * LIMIT_SLACK < given)
        SAY(contradictions, "%s is %s, but they %s throttled at %s.%s", name, setting.text,
            evidence->copies[THROTTLE_PAUSED] > 0 ? "were" : "seem to have been", units_rate(fitted).text, outcome);
    if (choice->is_changed[pace])
        SAY(warnings, "A sweep of the cluster's %s does not change the limit of %s, which is their own.",
            fleet->model->rate_key, pace_class(fleet, pace)->name);
}

static void warn_of_guess(const History *history, uint32_t pace, Calibration *calibration)
{
    const Fleet *fleet = history->fleet;
    bool is_limit = pace_kind(fleet, pace) == PACE_LIMIT;
    calibration->guesses_cause = true;
    SAY(warnings,
        "%s is a guess at the cause, as the records have no throttle times. If %s set the pace instead, a sweep of the "
        "limit %s. %s",
        pace_name(fleet, pace), is_limit ? "a disk or link" : "a rate limit",
        is_limit ? "promises gains that will not come" : "hides what a higher one would gain",
        fleet->model->apply_rate_key ? "State the stores' limit of that time in the scenario, and calibrate again."
                                     : "The output of GET _recovery settles it.");
}

/* Whether the copies would take longer if it were a little lower. */
static bool sets_pace(const History *history, const Speeds *speeds, uint32_t pace)
{
    size_t count = history->copies->len, slowed = 0;
    g_autofree double *times_s = g_new(double, 2 * count);
    Speeds lower = *speeds;
    lower.paces_bytes_s[pace] *= 0.9;
    predict_times(history, speeds, times_s);
    predict_times(history, &lower, times_s + count);
    for (size_t i = 0; i < count; i++)
        slowed += times_s[count + i] > 1.02 * times_s[i];
    return slowed > 1;
}

void findings_on_paces(const History *history, const Fit *fit, const Choice *choice, Calibration *calibration)
{
    const Fleet *fleet = history->fleet;
    for (uint32_t pace = 0; pace < fleet->pace_count; pace++) {
        const Evidence *evidence = &history->evidence[pace];
        double given = pace_given(fleet, pace), fitted = fit->speeds.paces_bytes_s[pace];
        PaceKind kind = pace_kind(fleet, pace);
        const char *name = pace_name(fleet, pace);
        bool is_fitted = fit->states[pace] == PACE_FITTED;
        if (kind == PACE_LIMIT)
            judge_limit(history, fit, choice, pace, calibration);
        if (is_fitted && choice->speeds.paces_bytes_s[pace] != given && evidence->copies[THROTTLE_UNTOLD] > 0 &&
            evidence->copies[kind == PACE_LIMIT ? THROTTLE_PAUSED : THROTTLE_IDLE] == 0)
            warn_of_guess(history, pace, calibration);
        if (fit->is_lifted[pace] && choice->speeds.paces_bytes_s[pace] != given)
            SAY(warnings,
                "%s is what the latest copies reached. Most were slower, as they are when the records lack recoveries "
                "that ran beside them or a setting has changed.",
                name);
        if (evidence->guess_bytes_s == 0)
            SAY(undetermined, "%s: no record shows it.", name);
        else if (values_agree(fitted, given) && (is_fitted || sets_pace(history, &fit->speeds, pace)))
            SAY(confirmed, "%s, at %s.", name, units_rate(given).text);
        else if (!is_fitted)
            SAY(undetermined, "%s is at least %s. It never set the pace%s.", name,
                units_rate(fit->states[pace] == PACE_RAISED ? fitted : evidence->least_bytes_s).text,
                kind == PACE_LIMIT ? "" : ", so the time at a higher rate limit rests on an assumed speed");
    }
}

static void note_counts(const History *history, const Recoveries *recoveries, Calibration *calibration)
{
    const RecordCounts *counts = &history->counts;
    const struct {
        unsigned count;
        const char *what;
    } kinds[] = {
        { recoveries->repeats, "repeated" },
        { recoveries->cut_lines, "on lines that are cut short" },
        { counts->small, "under 1mb" },
        { counts->unfinished, "unfinished" },
        { counts->restored, "from a repository" },
        { counts->undated, "without a start_time" },
        { counts->unsized, "without a size" },
        { counts->replaying, "with a replay of writes" },
        { counts->unplaced, "on nodes of an unknown tier" },
        { counts->older, "older than the latest of their tier" },
    };
    GString *text = arena_string(history->fleet->arena);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].count > 0)
            g_string_append_printf(text, "%s%u %s", text->len ? ", " : "", kinds[i].count, kinds[i].what);
    if (text->len > 0)
        SAY(notes, "Records that no rate is fitted to: %s.", text->str);
}

static void note_strangers(const History *history, Calibration *calibration)
{
    const GPtrArray *strangers = history->strangers;
    GString *names = arena_string(history->fleet->arena);
    for (unsigned i = 0; i < MIN(strangers->len, MOST_NAMED); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", (char *)strangers->pdata[i]);
    if (strangers->len > MOST_NAMED)
        g_string_append_printf(names, " and %u more", strangers->len - MOST_NAMED);
    if (strangers->len > 0)
        SAY(notes, "The records name nodes that the scenario lacks: %s. %s.", names->str,
            history->fleet->class_count == 1 ? "They are taken to be like the others"
                                             : "Their copies only take a share from the others");
}

void findings_on_records(const History *history, const Recoveries *recoveries, Calibration *calibration)
{
    const Scenario *scenario = history->fleet->scenario;
    note_counts(history, recoveries, calibration);
    note_strangers(history, calibration);
    if (recoveries->assumes_bytes)
        SAY(notes, "A table's sizes without a unit are taken as bytes (--bytes).");
    if (recoveries->format->counts_region_sizes)
        SAY(notes, "A snapshot is taken to be %.2f times its region's size, as the scenario's compression has it.",
            history->compression);
    if (history->includes_replay)
        SAY(warnings, "Some times include a replay of writes, so the rates may be too low. GET _recovery tells the two "
                      "apart.");
    if (calibration->error_after > POOR_ERROR)
        SAY(warnings, "The scenario still predicts these records poorly. They may be from times with other settings or "
                      "load, or lack recoveries that ran beside them.");
    else if (calibration->changes->len > 0 && calibration->error_after > calibration->error_before + NOTABLE_ERROR)
        SAY(warnings, "The given scenario predicts these records better than the fitted one.");
    bool changes_nodes = false, adds_nodes = false;
    EACH_ITEM (calibration->changes, const Change, change)
        changes_nodes |= change->entries != NULL;
    for (size_t i = 0; i < scenario->event_count; i++)
        adds_nodes |= scenario->events[i].kind == EVENT_ADD_NODES;
    if (changes_nodes && adds_nodes)
        SAY(notes, "Nodes that an event adds get the fitted hardware only through `like`.");
}
