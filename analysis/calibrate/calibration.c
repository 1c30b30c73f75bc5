#include "analysis/calibrate/calibration.h"

#include "analysis/calibrate/findings.h"

/* Sizes in kilobytes, read as bytes, make every copy a thousand times slower. */
static bool check_sizes(const History *history, const Recoveries *recoveries, GError **error)
{
    bool is_plausible = !recoveries->assumes_bytes;
    for (uint32_t pace = 0; pace < history->fleet->pace_count; pace++)
        is_plausible |= history->evidence[pace].guess_bytes_s >= MIB;
    return is_plausible ||
           input_error("calibrate", error,
                       "the sizes have no unit, and as bytes no node copied 1mb a second; name it, as in --bytes kb");
}

static bool check_history(const History *history, GError **error)
{
    const RecordCounts *counts = &history->counts;
    if (counts->timed >= FOLDS)
        return true;
    if (counts->undated > 0)
        return input_error(
            "calibrate", error,
            "the records have no start_time, so they do not show which recoveries ran at once and shared "
            "a node's rate; save GET _recovery, or GET " RECOVERY_REQUEST);
    if (counts->unplaced > 0 && history->strangers->len > 0)
        return input_error("calibrate", error,
                           "the scenario lacks nodes of the records, such as \"%s\", so their tiers are unknown; give "
                           "its nodes the names or the store_id that the cluster has",
                           (char *)history->strangers->pdata[0]);
    if (counts->unsized > 0)
        return input_error("calibrate", error, "the log's operators have no size, which newer versions of PD print");
    return input_error("calibrate", error,
                       "a fit needs %d finished recoveries that copied 1mb or more from another node, and the records "
                       "have %u; a table that was asked with bytes= needs --bytes",
                       FOLDS, counts->timed);
}

/* Each fold is predicted by the scenario that the other folds would give. */
static void measure_errors(const History *history, bool knows_limits, Calibration *calibration)
{
    g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) after = g_array_new(FALSE, FALSE, sizeof(double));
    Speeds given = fit_given_speeds(history);
    for (unsigned fold = 0; fold < FOLDS; fold++) {
        Fit fit = fit_speeds(history, fold, knows_limits);
        Choice choice = choose_values(history, &fit, knows_limits);
        fit_add_errors(history, &given, fold, before);
        fit_add_errors(history, &choice.speeds, fold, after);
    }
    calibration->error_before = median_of(before, 1);
    calibration->error_after = calibration->changes->len > 0 ? median_of(after, 1) : calibration->error_before;
}

Calibration *calibrate(Arena *arena, const Scenario *scenario, const Recoveries *recoveries, bool knows_limits,
                       GError **error)
{
    const TransferModel *model = scenario->system->transfer_model;
    bool of_regions = recoveries->format->counts_region_sizes;
    if (!model || of_regions != (model->apply_rate_key != NULL)) {
        input_error("calibrate", error, "the records are of %s, but the scenario's system is %s",
                    recoveries->format->name, scenario->system->name);
        return NULL;
    }
    Fleet *fleet = fleet_new(arena, scenario, of_regions, error);
    History *history = fleet ? history_new(fleet, recoveries) : NULL;
    if (!history || !check_history(history, error) || !check_sizes(history, recoveries, error))
        return NULL;
    fleet_measure_clients(fleet);
    Calibration *calibration = arena_alloc(arena, 1, sizeof *calibration);
    *calibration = (Calibration){ .changes = arena_array(arena, sizeof(Change)),
                                  .timed_count = history->counts.timed,
                                  .confirmed = arena_list(arena),
                                  .undetermined = arena_list(arena),
                                  .contradictions = arena_list(arena),
                                  .warnings = arena_list(arena),
                                  .notes = arena_list(arena) };
    Fit fit = fit_speeds(history, NO_FOLD, knows_limits);
    Choice choice = choose_values(history, &fit, knows_limits);
    choice_list_changes(history, &fit, &choice, calibration->changes);
    measure_errors(history, knows_limits, calibration);
    findings_on_paces(history, &fit, &choice, calibration);
    findings_on_misfits(history, &choice.speeds, calibration);
    findings_on_crowding(fleet, recoveries, calibration);
    findings_on_records(history, recoveries, calibration);
    return calibration;
}
