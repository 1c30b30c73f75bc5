#include "analysis/advise/present/account.h"

#include "analysis/advise/reasons.h"
#include "analysis/metrics/verdict.h"
#include "sim/util/each.h"

static json_t *texts_json(const GPtrArray *texts)
{
    return json_texts((const char *const *)texts->pdata, texts->len);
}

/* Of the first seed on which any line fails. */
static json_t *failures_json(const Trial *trial)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    EACH_ELEMENT (trial->summaries, summary)
        if (texts->len == 0)
            summary_list_failures(summary, texts);
    return texts_json(texts);
}

static json_t *changes_json(Remedy remedy)
{
    json_t *changes = json_array();
    for (size_t i = 0; i < remedy.count; i++) {
        const char *ending = remedy.puts_back && remedy.changes[i]->undoing ? ", and put it back afterwards" : "";
        EACH_POINTER (remedy.changes[i]->texts, const char, text)
            json_array_append_new(changes, json_sprintf("%s%s", text, ending));
    }
    return changes;
}

static json_t *figure_json(MetricUnit unit, double number)
{
    return metric_value_json(metric_value_of(unit, number));
}

/* Null where nothing has a price. */
static json_t *extra_money(const Trial *trial, const Trial *untreated, const char *key)
{
    double with = trial_mean(trial, key), without = trial_mean(untreated, key);
    return figure_json(UNIT_MONEY, with == 0 && without == 0 ? NAN : with - without);
}

static json_t *cost_json(const Trial *trial, const Trial *untreated)
{
    double bytes = trial_copied_bytes(trial);
    return json_pack("{so so so so so so so so}", "bytes", figure_json(UNIT_BYTES, bytes), "extra_bytes",
                     figure_json(UNIT_BYTES, bytes - trial_copied_bytes(untreated)), "time",
                     figure_json(UNIT_SECONDS, trial_mean(trial, "finish_time")), "extra_monthly_cost",
                     extra_money(trial, untreated, "monthly_cost"), "extra_traffic_cost",
                     extra_money(trial, untreated, "traffic_cost"), "peak_slowdown",
                     figure_json(UNIT_RATIO, trial_mean(trial, "peak_slowdown")), "slow_time",
                     figure_json(UNIT_SECONDS, trial_mean(trial, "slow_time")), "peak_slowdown_before",
                     figure_json(UNIT_RATIO, trial_mean(untreated, "peak_slowdown")));
}

static void add_caveats(json_t *caveats, const Advice *advice, const Trial *trial)
{
    const Trials *trials = &advice->trials;
    Remedy remedy = trial->remedy;
    bool has_moves = remedy_amount(remedy, CHANGE_MOVES) > 0;
    if (has_moves && !scenario_is_placed(trials->aim.scenario))
        json_array_append_new(
            caveats, json_sprintf("The scenario does not place all data, so these moves fit the placement that "
                                  "seed %" G_GUINT64_FORMAT " draws. Import your cluster to get its own.",
                                  trials->first_seed));
    else if (has_moves && trial_copied_bytes(trials->untreated) > 0)
        json_array_append_new(caveats, json_string("The moves start from the given placement, but the system moves "
                                                   "copies too. Check that each copy is where its step says."));
    else if (has_moves)
        json_array_append_new(caveats, json_string("The moves are for the placement that the scenario gives."));
    if (advice_provoked_moves(advice, trial) > 0)
        json_array_append_new(
            caveats,
            json_sprintf("The system follows with moves of its own (%.0f), and may choose other copies for them.",
                         ceil(advice_provoked_moves(advice, trial))));
    g_autoptr(GHashTable) risks = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < remedy.count; i++)
        if (remedy.changes[i]->risk && g_hash_table_add(risks, (char *)remedy.changes[i]->risk))
            json_array_append_new(caveats, json_string(remedy.changes[i]->risk));
    if (!remedy.puts_back && remedy_temporary_settings(remedy) > 0)
        json_array_append_new(caveats, json_string("The settings stay, as the lines fail if they are put back, or "
                                                   "the run ends before that."));
    if (remedy.count > 0 && summary_has_outcome(json_array_get(trial->summaries, 0), OUTCOME_MOVING))
        json_array_append_new(caveats, json_string("The cluster is still moving when the run ends, as it is without "
                                                   "the remedy. The lines are judged at that moment."));
    const char *skew = advice_side_effect(advice, trial);
    if (skew)
        json_array_append_new(caveats, json_sprintf("It raises %s from %s to %s.", skew,
                                                    units_number("%.2f", trial_mean(trials->untreated, skew)).text,
                                                    units_number("%.2f", trial_mean(trial, skew)).text));
}

static json_t *remedy_json(const Advice *advice, const Trial *trial)
{
    json_t *caveats = json_array();
    add_caveats(caveats, advice, trial);
    return json_pack("{so so so so sO}", "changes", changes_json(trial->remedy), "cost",
                     cost_json(trial, advice->trials.untreated), "caveats", caveats, "failures", failures_json(trial),
                     "summary", json_array_get(trial->summaries, 0));
}

json_t *advice_summary(const Advice *advice)
{
    const Trials *trials = &advice->trials;
    const Scenario *scenario = trials->aim.scenario;
    json_t *lines = json_array(), *remedies = json_array();
    for (size_t i = 0; i < scenario->expectation_count; i++)
        json_array_append_new(lines, json_text(scenario->expectations[i].line));
    EACH_POINTER (advice->remedies, const Trial, trial)
        json_array_append_new(remedies, remedy_json(advice, trial));
    return json_pack("{so ss so sb sI sI sb so so so so? so sO}", "name", json_text(scenario->name), "system",
                     scenario->system->name, "expect", lines, "expect_is_default", trials->lines != NULL, "seed_count",
                     (json_int_t)trials->seeds, "run_count", (json_int_t)trials->runs, "already_holds",
                     advice_is_needless(advice), "failures", failures_json(trials->untreated), "findings",
                     texts_json(advice->findings), "remedies", remedies, "nearest",
                     advice->nearest ? remedy_json(advice, advice->nearest) : NULL, "reasons",
                     texts_json(advice->reasons), "before", json_array_get(trials->untreated->summaries, 0));
}

static void append_money(GString *text, double amount, const char *what)
{
    if (!(fabs(amount) > 0))
        return;
    g_string_append(text, "; ");
    metric_value_append_human(text, metric_value_of(UNIT_MONEY, fabs(amount)));
    g_string_append_printf(text, " %s %s", amount > 0 ? "more" : "less", what);
}

char *cost_text(const json_t *cost)
{
    GString *text = g_string_new(NULL);
    double bytes = summary_figure(cost, "bytes"), extra = summary_figure(cost, "extra_bytes");
    double seconds = summary_figure(cost, "time");
    double monthly = summary_figure(cost, "extra_monthly_cost"), traffic = summary_figure(cost, "extra_traffic_cost");
    g_string_printf(text, "%s copied", units_bytes(bytes).text);
    if (extra == 0 && bytes > 0)
        g_string_append(text, ", as without it");
    else if (extra != bytes)
        g_string_append_printf(text, ", %s %s than without it", units_bytes(fabs(extra)).text,
                               extra > 0 ? "more" : "less");
    if (isnan(seconds))
        g_string_append(text, "; not done when the run ends");
    else if (seconds > 0)
        g_string_append_printf(text, "; done in %s", units_time(seconds).text);
    append_money(text, monthly, "a month");
    append_money(text, traffic, "for traffic");
    if (!(fabs(monthly) > 0) && !(fabs(traffic) > 0))
        g_string_append(text, isnan(monthly) && isnan(traffic) ? "; no prices apply" : "; no extra money");
    return g_string_free(text, FALSE);
}

char *clients_text(const json_t *cost)
{
    double peak = summary_figure(cost, "peak_slowdown"), before = summary_figure(cost, "peak_slowdown_before");
    g_autofree char *words = verdict_slowdown_text(peak, summary_figure(cost, "slow_time"));
    Quantity was = units_number("%.2f", before);
    if (isnan(before) || g_str_equal(was.text, units_number("%.2f", peak).text))
        return g_steal_pointer(&words);
    return g_strdup_printf("%s; the peak without the remedy is %s", words, was.text);
}
