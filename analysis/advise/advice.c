#include "analysis/advise/advice.h"

#include <string.h>

#include "analysis/advise/descent.h"
#include "analysis/advise/examine.h"
#include "analysis/advise/reasons.h"
#include "sim/util/each.h"

enum { MOVES = 1 << CHANGE_MOVES, SETTINGS = 1 << CHANGE_SETTING, NODES = 1 << CHANGE_NODES };
enum { MOST_REMEDIES = 5, COPIES_OF_A_LARGE_CLUSTER = 5000 };

static const char *default_lines(G_GNUC_UNUSED const Scenario *scenario, G_GNUC_UNUSED Arena *arena)
{
    return "expect=" DEFAULT_LINES;
}

Advice *advice_new(Original *original, unsigned kinds, uint64_t first_seed, size_t seeds, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(Advice) advice = arena_alloc(arena, 1, sizeof *advice);
    *advice = (Advice){ { original, .arena = arena, .known = arena_table(arena), .all = arena_list(arena) },
                        kinds,
                        arena_list(arena),
                        .findings = arena_list(arena),
                        .reasons = arena_list(arena) };
    Trials *trials = &advice->trials;
    Scenario *scenario = original_load_to_judge(original, "advise", default_lines, &trials->lines, error);
    if (!scenario)
        return NULL;
    trials->aim.scenario = arena_own(arena, scenario, (GDestroyNotify)scenario_free);
    trials->aim.lines = arena_own(arena, expectations_new(scenario, error), (GDestroyNotify)expectations_free);
    trials->first_seed = seeds > 0 ? first_seed : scenario->seed;
    trials->seeds = MAX(seeds, 1);
    return trials->aim.lines ? g_steal_pointer(&advice) : NULL;
}

void advice_free(Advice *advice)
{
    g_clear_error(&advice->trials.error);
    arena_free(advice->trials.arena);
}

const char *advice_side_effect(const Advice *advice, const Trial *trial)
{
    static const char *const skews[] = { "shard_skew", "disk_skew", "load_skew" };
    const char *worst = NULL;
    double most = 1.05;
    for (size_t i = 0; i < G_N_ELEMENTS(skews); i++) {
        double rise = trial_mean(trial, skews[i]) / trial_mean(advice->trials.untreated, skews[i]);
        worst = rise > most ? skews[i] : worst;
        most = fmax(most, rise);
    }
    return worst;
}

double advice_provoked_moves(const Advice *advice, const Trial *trial)
{
    double manual = remedy_amount(trial->remedy, CHANGE_MOVES);
    return manual > 0 ? fmax(0, trial_mean(trial, "moves") - trial_mean(advice->trials.untreated, "moves") - manual)
                      : 0;
}

enum { MEASURES = 8 };

/* What makes one remedy larger than another, the weightiest first. */
static void measure(const Advice *advice, const Trial *trial, double sizes[MEASURES])
{
    Remedy remedy = trial->remedy;
    double moves = remedy_amount(remedy, CHANGE_MOVES), settings = remedy_amount(remedy, CHANGE_SETTING);
    /* Which copy a balancer sends in answer to a move may turn on an order that no dump shows. */
    bool provokes = advice_provoked_moves(advice, trial) > 0;
    const double all[MEASURES] = { trial_mean(trial, "monthly_cost"),
                                   remedy_amount(remedy, CHANGE_NODES),
                                   settings - (remedy.puts_back ? remedy_temporary_settings(remedy) : 0),
                                   advice_side_effect(advice, trial) || remedy_concedes(remedy),
                                   provokes,
                                   settings + (moves > 0),
                                   trial_copied_bytes(trial),
                                   trial_mean(trial, "finish_time") };
    memcpy(sizes, all, sizeof all);
}

static int by_size(const void *a, const void *b, void *advice)
{
    double left[MEASURES], right[MEASURES];
    measure(advice, *(const Trial *const *)a, left);
    measure(advice, *(const Trial *const *)b, right);
    for (size_t i = 0; i < MEASURES; i++)
        if (left[i] < right[i] || left[i] > right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static bool has_text(Remedy remedy, const char *text)
{
    for (size_t i = 0; i < remedy.count; i++)
        if (g_ptr_array_find_with_equal_func(remedy.changes[i]->texts, text, g_str_equal, NULL))
            return true;
    return false;
}

static gboolean is_part_of(const void *part, const void *whole)
{
    Remedy remedy = ((const Trial *)part)->remedy;
    for (size_t i = 0; i < remedy.count; i++)
        EACH_POINTER (remedy.changes[i]->texts, const char, text)
            if (!has_text(((const Trial *)whole)->remedy, text))
                return false;
    return true;
}

/* A remedy that has all the changes of a better one, in any order, gives the user no choice. */
static void keep_the_best(Advice *advice)
{
    GPtrArray *best = arena_list(advice->trials.arena);
    g_ptr_array_sort_with_data(advice->remedies, by_size, advice);
    EACH_POINTER (advice->remedies, Trial, trial)
        if (best->len < MOST_REMEDIES && !g_ptr_array_find_with_equal_func(best, trial, is_part_of, NULL))
            g_ptr_array_add(best, trial);
    advice->remedies = best;
}

/* Each kind alone gives the user a choice. Kinds are mixed only if nothing else has served. So are nodes added to a
 * large cluster, where each sets off a rebalancing that takes long to simulate. */
static void search(Advice *advice)
{
    const struct {
        unsigned kinds;
        bool is_last_resort;
    } descents[] = {
        { MOVES, false },
        { SETTINGS, false },
        { MOVES | SETTINGS, true },
        { NODES, trial_copies(advice->trials.untreated) > COPIES_OF_A_LARGE_CLUSTER },
        { MOVES | SETTINGS | NODES, true },
    };
    bool was_made[2 * NODES] = { [0] = true };
    for (size_t i = 0; i < G_N_ELEMENTS(descents); i++) {
        unsigned kinds = descents[i].kinds & advice->kinds;
        if (!was_made[kinds] && !(descents[i].is_last_resort && advice->remedies->len > 0))
            descend(&advice->trials, kinds, advice->remedies);
        was_made[kinds] = true;
    }
    keep_the_best(advice);
}

static bool check_started(const Trial *untreated, GError **error)
{
    EACH_ELEMENT (untreated->summaries, summary) {
        const char *why = json_string_value(json_object_get(summary, "error"));
        if (why) {
            g_set_error_literal(error, INPUT_ERROR, 0, why);
            return false;
        }
    }
    return true;
}

bool advice_seek(Advice *advice, Runner *runner, GError **error)
{
    Trials *trials = &advice->trials;
    trials->runner = runner;
    Trial *untreated = trials_run_one(trials, (Remedy){ 0 });
    if (!trials->error && check_started(untreated, &trials->error)) {
        if (advice_is_needless(advice)) {
            g_ptr_array_add(advice->remedies, untreated);
            return true;
        }
        advice->findings = examine_for_findings(trials, untreated);
        search(advice);
    }
    if (trials->error) {
        g_propagate_error(error, g_steal_pointer(&trials->error));
        return false;
    }
    if (advice->remedies->len == 0) {
        advice->nearest = nearest_miss(trials);
        advice->reasons = reasons_for_failure(trials, advice->kinds);
    }
    return true;
}
