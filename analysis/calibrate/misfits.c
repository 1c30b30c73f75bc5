/* A median error hides any group of copies that is under half of them. */
#include <math.h>

#include "analysis/calibrate/findings.h"
#include "sim/util/each.h"

#define FAR_RATIO 1.4

enum { LEAST_GROUP = 4, LATEST_GROUP = 6 };

typedef struct {
    const PastCopy *copy;
    double ratio; /* of its recorded time to the predicted one */
} Miss;

static bool is_far(double ratio)
{
    return ratio > FAR_RATIO || ratio < 1 / FAR_RATIO;
}

static void judge_latest(const GArray *misses, Arena *arena, Calibration *calibration)
{
    g_autoptr(GArray) earlier = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) latest = g_array_new(FALSE, FALSE, sizeof(double));
    for (unsigned i = 0; i < misses->len; i++)
        g_array_append_val(i + LATEST_GROUP < misses->len ? earlier : latest, g_array_index(misses, Miss, i).ratio);
    double ratio = median_of(latest, LATEST_GROUP);
    calibration->misses_latest = is_far(ratio) && is_far(ratio / median_of(earlier, LEAST_GROUP));
    if (calibration->misses_latest)
        g_ptr_array_add(calibration->warnings,
                        arena_printf(arena,
                                     "The latest %d copies took %.2g times as long as predicted, so the fit is of an "
                                     "earlier time. If a setting has changed, give only the records since then.",
                                     LATEST_GROUP, ratio));
}

static void judge_node(const GArray *misses, const FleetNode *node, bool receives, Arena *arena,
                       Calibration *calibration)
{
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(double));
    EACH_ITEM (misses, const Miss, miss)
        g_array_append_val((receives ? miss->copy->target : miss->copy->source) == node ? own : others, miss->ratio);
    unsigned slow = 0;
    double usual = median_of(others, LEAST_GROUP);
    EACH_ITEM (own, const double, ratio)
        slow += *ratio > FAR_RATIO * fmax(usual, 1);
    if (!isnan(usual) && slow >= LEAST_GROUP && slow >= 0.9 * own->len)
        g_ptr_array_add(calibration->warnings,
                        arena_printf(arena,
                                     "The copies %s %s took %.2g times as long as predicted. To have it fitted apart, "
                                     "give it an entry with a disk speed of its own.",
                                     receives ? "to" : "from", node->name, median_of(own, 1)));
}

void findings_on_misfits(const History *history, const Speeds *speeds, Calibration *calibration)
{
    g_autofree double *times_s = g_new(double, history->copies->len);
    g_autoptr(GArray) misses = g_array_new(FALSE, FALSE, sizeof(Miss));
    predict_times(history, speeds, times_s);
    for (unsigned i = 0; i < history->copies->len; i++) {
        const PastCopy *copy = &g_array_index(history->copies, PastCopy, i);
        if (copy->is_timed)
            g_array_append_vals(misses, &(Miss){ copy, copy->time_s / times_s[i] }, 1);
    }
    Arena *arena = history->fleet->arena;
    judge_latest(misses, arena, calibration);
    g_autoptr(GHashTable) targets = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    EACH_ITEM (misses, const Miss, miss) {
        const PastCopy *copy = miss->copy;
        if (g_hash_table_add(targets, (FleetNode *)copy->target))
            judge_node(misses, copy->target, true, arena, calibration);
        if (copy->record->source && g_hash_table_add(sources, (FleetNode *)copy->source))
            judge_node(misses, copy->source, false, arena, calibration);
    }
}
