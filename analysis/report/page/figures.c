#include "analysis/report/page/figures.h"

#include "analysis/metrics/summary.h"
#include "analysis/report/page/page.h"
#include "analysis/report/text.h"
#include "analysis/studies/statistics/standing.h"

static const char *const deciding[] = {
    "data_loss",     "shards_ever_lost", "quorum_lost_shards", "unassigned_copies", "outcome",
    "recovery_time", "unavailable_time", "write_blocked_time", "full_disks",        "peak_disk",
    "peak_slowdown", "finish_time",      "moved_bytes",        "shard_skew",        "disk_skew",
    "load_skew",     "monthly_cost",
};

size_t figures_rank(const char *key)
{
    size_t rank = 0;
    while (rank < G_N_ELEMENTS(deciding) && !g_str_equal(deciding[rank], key))
        rank++;
    return rank;
}

/* Results of older versions have nulls for the figures that they did not measure. */
static bool is_endless(const Metric *metric, const json_t *summary)
{
    if (standing_endless(summary, metric->key))
        return true;
    if (!isnan(summary_figure(summary, metric->key)))
        return false;
    if (g_str_equal(metric->key, "slow_time"))
        return !isnan(summary_figure(summary, "peak_slowdown"));
    const char *outcome = json_string_value(json_object_get(summary, "outcome"));
    return metric->if_null || (metric->goal != GOAL_NONE && g_strcmp0(outcome, outcome_names[OUTCOME_SETTLED]) != 0);
}

const char *figures_endless_words(const char *key)
{
    /* Of time spent in a bad state, a bare "never" would be good news. */
    const Metric *metric = metric_find(key);
    return metric && metric->goal != GOAL_NONE && !g_str_equal(key, "degraded_time") ? "never" : "never ends";
}

char *figures_text(const Metric *metric, const json_t *summary)
{
    const char *word = json_string_value(json_object_get(summary, metric->key));
    double number = summary_figure(summary, metric->key);
    if (metric->unit == UNIT_WORD)
        return g_strdup(word ? word : "none");
    if (is_endless(metric, summary))
        return g_strdup(figures_endless_words(metric->key));
    if (isnan(number))
        return g_strdup(metric->null_is_never && !standing_of(summary).lost ? "none" : "no figure");
    if (metric->is_chance)
        return g_strdup(number > 0 ? "yes" : "no");
    bool is_moment = metric->null_is_never || g_str_equal(metric->key, "end_time");
    if (metric->unit == UNIT_SECONDS && number == 0 && metric->goal == GOAL_NONE && !is_moment)
        return g_strdup("none");
    GString *text = g_string_new(NULL);
    metric_value_append_human(text, metric_value_of(metric->unit, number));
    return g_string_free(text, FALSE);
}

char *figures_reword_nulls(const char *messages)
{
    GString *text = g_string_new(messages);
    g_string_replace(text, "; it is null", "; it never finished, or has no figure", 0);
    return g_string_free(text, FALSE);
}

void figures_append_heading(GString *body, const char *name, const char *key)
{
    text_append_markup(g_string_append(body, "<th title=\""), key);
    text_append_markup(g_string_append(body, "\">"), name);
    g_string_append(body, "</th>\n");
}

static void append_row(GString *body, const Metric *metric, const FigureColumn *columns, size_t count)
{
    g_autoptr(GString) cells = g_string_new(NULL);
    g_autofree char *first = figures_text(metric, columns[0].summary);
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = figures_text(metric, columns[i].summary);
        differs |= !g_str_equal(text, first);
        page_element(cells, is_endless(metric, columns[i].summary) ? "td class=\"fails\"" : "td", text);
    }
    if (!differs)
        return;
    figures_append_heading(g_string_append(body, "<tr>"), metric->name, metric->key);
    g_string_append(body, cells->str);
}

void figures_append_table(GString *body, const FigureColumn *columns, size_t count)
{
    page_open_table(body, (const char *[]){ "Figure", NULL });
    for (size_t i = 0; i < count; i++)
        page_element(body, "th", columns[i].label);
    g_string_append(body, "<tr><th>Verdict</th>");
    for (size_t i = 0; i < count; i++)
        safety_append_cell(body, columns[i].safety);
    for (size_t rank = 0; rank <= G_N_ELEMENTS(deciding); rank++)
        for (const Metric *metric = metrics; metric->key; metric++)
            if (figures_rank(metric->key) == rank)
                append_row(body, metric, columns, count);
    page_close_table(body);
    page_element(body, "p class=\"quiet\"", "Figures that are the same in every column are left out.");
}
