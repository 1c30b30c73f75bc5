#include "analysis/calibrate/choice.h"

#include <math.h>

#include "models/import/yaml_text.h"

#define AGREEMENT 0.05
/* Limits that are fitted this close are more likely one setting than two. */
#define ONE_SETTING 0.15

bool values_agree(double a, double b)
{
    return fabs(a - b) <= AGREEMENT * fmax(a, b);
}

/* The mean of the highest limits that change; 0 if none does. */
static double highest_limit(const Fleet *fleet, const Choice *choice)
{
    const double *speeds = choice->speeds.paces_bytes_s;
    double highest = 0, mean = 0, count = 0;
    for (uint32_t pace = PACE_LIMIT; pace < pace_of(fleet->class_count, 0); pace += PACES_PER_CLASS)
        highest = choice->is_changed[pace] ? fmax(highest, speeds[pace]) : highest;
    for (uint32_t pace = PACE_LIMIT; pace < pace_of(fleet->class_count, 0); pace += PACES_PER_CLASS)
        if (choice->is_changed[pace] && speeds[pace] >= (1 - ONE_SETTING) * highest)
            mean += (speeds[pace] - mean) / ++count;
    return mean;
}

static bool is_near(double limit, double common)
{
    return fabs(limit - common) <= ONE_SETTING * common;
}

/* One setting serves all that it can, as a sweep of it passes over nodes that have their own. */
static void share_limit(const History *history, const Fit *fit, Choice *choice)
{
    const Fleet *fleet = history->fleet;
    double common = highest_limit(fleet, choice), *speeds = choice->speeds.paces_bytes_s;
    bool follows[MOST_PACES] = { false };
    for (uint32_t pace = PACE_LIMIT; common > 0 && pace < pace_of(fleet->class_count, 0); pace += PACES_PER_CLASS) {
        if (pace_class(fleet, pace)->states_limit)
            continue;
        const Evidence *evidence = &history->evidence[pace];
        bool is_pinned = fit->states[pace] == PACE_FITTED ||
                         (fit->states[pace] == PACE_KEPT && values_agree(evidence->guess_bytes_s, speeds[pace]));
        follows[pace] = is_pinned ? is_near(speeds[pace], common) : evidence->least_bytes_s * (1 - AGREEMENT) <= common;
        if (!follows[pace] && !choice->is_changed[pace])
            return;
    }
    choice->common_limit_bytes_s = common;
    for (uint32_t pace = 0; pace < fleet->pace_count; pace++) {
        speeds[pace] = follows[pace] ? common : speeds[pace];
        choice->is_changed[pace] &= !follows[pace];
    }
}

Choice choose_values(const History *history, const Fit *fit, bool knows_limits)
{
    const Fleet *fleet = history->fleet;
    Choice choice = { .speeds = fit_given_speeds(history) };
    if (!values_agree(fit->speeds.delay_s, choice.speeds.delay_s))
        choice.speeds.delay_s = fit->speeds.delay_s;
    for (uint32_t pace = 0; pace < fleet->pace_count; pace++) {
        double fitted = fit->speeds.paces_bytes_s[pace], *value = &choice.speeds.paces_bytes_s[pace];
        bool is_known = pace_kind(fleet, pace) == PACE_LIMIT && (knows_limits || pace_class(fleet, pace)->states_limit);
        choice.is_changed[pace] = !is_known && !values_agree(fitted, *value);
        *value = choice.is_changed[pace] ? fitted : *value;
    }
    share_limit(history, fit, &choice);
    return choice;
}

static void add_rate(const Fleet *fleet, GArray *changes, Change change)
{
    change.text = arena_text(fleet->arena, yaml_rate(change.value).text);
    units_parse_rate(change.text, &change.value, NULL);
    g_array_append_val(changes, change);
}

static void add_time(const Fleet *fleet, GArray *changes, const char *key, double time_s)
{
    if (!key || isnan(time_s) || values_agree(time_s, sim_seconds(fleet_setting(fleet, key)->time_ns)))
        return;
    double millis = fmax(1, round(time_s * 1e3));
    Change change = { CHANGE_SETTING, key, .name = key, .text = arena_printf(fleet->arena, "%.0fms", millis),
                      .value = millis / 1e3 };
    g_array_append_val(changes, change);
}

static void add_pace(const Fleet *fleet, uint32_t pace, Change change, GArray *changes)
{
    PaceKind kind = pace_kind(fleet, pace);
    if (kind == PACE_UPLINK) {
        change.kind = CHANGE_UPLINK;
        change.key = pace_uplink(fleet, pace)->label;
        add_rate(fleet, changes, change);
        return;
    }
    const NodeClass *class = pace_class(fleet, pace);
    const char *keys[] = { fleet->model->rate_key, "read", "write" };
    change.kind = kind == PACE_LIMIT ? CHANGE_NODE_SETTING : CHANGE_DISK;
    change.key = keys[kind];
    change.entries = class->entries;
    change.value += class->clients_bytes_s[kind];
    add_rate(fleet, changes, change);
}

/* The bytes that passed a disk passed the NIC too. */
static void add_nic(const Fleet *fleet, uint32_t index, const Choice *choice, GArray *changes)
{
    const NodeClass *class = &fleet->classes[index];
    double least = 0;
    for (uint32_t pace = pace_of(index, PACE_READ); pace <= pace_of(index, PACE_WRITE); pace++)
        least = choice->is_changed[pace] ? fmax(least, choice->speeds.paces_bytes_s[pace]) : least;
    if (least > class->nic_bytes_s)
        add_rate(fleet, changes,
                 (Change){ CHANGE_NIC, "nic", class->entries, arena_printf(fleet->arena, "nic of %s", class->name),
                           .value = least, .is_lower_bound = true });
}

void choice_list_changes(const History *history, const Fit *fit, const Choice *choice, GArray *changes)
{
    const Fleet *fleet = history->fleet;
    const TransferModel *model = fleet->model;
    bool is_lower_bound = true;
    for (uint32_t pace = PACE_LIMIT; pace < pace_of(fleet->class_count, 0); pace += PACES_PER_CLASS)
        is_lower_bound &=
            fit->states[pace] != PACE_FITTED || !is_near(fit->speeds.paces_bytes_s[pace], choice->common_limit_bytes_s);
    if (choice->common_limit_bytes_s > 0)
        add_rate(fleet, changes,
                 (Change){ CHANGE_SETTING, model->rate_key, .name = model->rate_key,
                           .value = choice->common_limit_bytes_s, .is_lower_bound = is_lower_bound });
    for (uint32_t pace = 0; pace < fleet->pace_count; pace++)
        if (choice->is_changed[pace])
            add_pace(fleet, pace,
                     (Change){ .name = pace_name(fleet, pace),
                               .value = choice->speeds.paces_bytes_s[pace],
                               .is_lower_bound = fit->states[pace] == PACE_RAISED },
                     changes);
    for (uint32_t index = 0; index < fleet->class_count; index++)
        add_nic(fleet, index, choice, changes);
    add_time(fleet, changes, model->start_delay_key, choice->speeds.delay_s);
    add_time(fleet, changes, model->local_time_key, history->local_s);
}
