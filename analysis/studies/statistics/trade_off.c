#include "analysis/studies/statistics/trade_off.h"

#include "models/systems.h"

#define TELLING_RATIO 1.1

/* A key may be a path that ends in the setting, as a node's own does. */
static bool is_pace(const char *key)
{
    for (const System *const *system = systems; *system; system++) {
        const SettingTable *table = (*system)->cluster_settings;
        for (const Setting *row = table->rows; row < table->rows + table->count; row++)
            if (row->is_pace && g_str_has_suffix(key, row->key))
                return true;
    }
    return false;
}

size_t trade_off_time_metric(const Study *study)
{
    size_t slowdown = study_find_metric(study, "peak_slowdown"), recovery = study_find_metric(study, "recovery_time");
    double least = INFINITY, most = 1;
    bool recovers = false, varies_pace = false;
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        least = fmin(least, point->spreads[slowdown].mean);
        most = fmax(most, point->spreads[slowdown].mean);
        recovers |= point->counted[recovery].max > 0;
    }
    for (size_t key = 0; key < study->key_count; key++)
        varies_pace |= is_pace(study->keys[key].name);
    if (study->kind != STUDY_SWEEP || most == 1 || !(varies_pace || most > least * TELLING_RATIO))
        return STUDY_NONE;
    return recovers ? recovery : study_find_metric(study, "finish_time");
}
