#include "analysis/studies/present/overview.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/studies/present/cells.h"
#include "analysis/studies/present/rare_text.h"
#include "analysis/studies/present/text_table.h"
#include "analysis/studies/present/tuning_text.h"
#include "analysis/studies/statistics/points.h"
#include "analysis/studies/statistics/risks.h"

enum { MOST_METRIC_COLUMNS = 5, MOST_TUNED_ROWS = 8 };

/* A column is a list of texts: its heading, then a cell for each point. */
typedef void CellWriter(GString *cell, const Study *study, const StudyPoint *point, size_t which);

/* A column of empty cells is left out. */
static void add_column(GPtrArray *columns, const Study *study, const char *heading, CellWriter *write, size_t which)
{
    g_autoptr(GPtrArray) column = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(column, g_strdup(heading));
    size_t bytes = 0;
    g_autoptr(GPtrArray) rows = points_in_order_shown(study);
    for (size_t i = 0; i < (study->kind == STUDY_TUNE ? MIN(rows->len, MOST_TUNED_ROWS) : rows->len); i++) {
        GString *cell = g_string_new(NULL);
        write(cell, study, rows->pdata[i], which);
        bytes += cell->len;
        g_ptr_array_add(column, g_string_free(cell, FALSE));
    }
    if (bytes > 0)
        g_ptr_array_add(columns, g_steal_pointer(&column));
}

static void write_value(GString *cell, const Study *study, const StudyPoint *point, size_t key)
{
    g_string_append(cell, study_value(study, point, key)->text);
}

/* A long key is headed by its last part; the title has it whole. */
static GPtrArray *key_columns(const Study *study)
{
    GPtrArray *columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t key = 0; key < study->key_count; key++) {
        const char *name = study->keys[key].name, *dot = strrchr(name, '.');
        add_column(columns, study, dot && strlen(name) > 24 ? dot + 1 : name, write_value, key);
    }
    return columns;
}

static void write_troubles(GString *cell, G_GNUC_UNUSED const Study *study, const StudyPoint *point,
                           G_GNUC_UNUSED size_t which)
{
    cell_append_troubles(cell, point);
}

static void write_expect(GString *cell, const Study *study, const StudyPoint *point, G_GNUC_UNUSED size_t which)
{
    if (study->requirement_count + study->risk_line_count > 0)
        g_string_append(cell, point->serves ? "holds" : risk_leaves_point_open(study, point) ? "unproved" : "fails");
}

/* Or is null in a run that started. */
static bool is_ever_above_zero(const Study *study, size_t metric)
{
    for (size_t i = 0; i < study->point_count; i++)
        if (study->points[i].counted[metric].max > 0 ||
            study->points[i].counted[metric].count + study->points[i].failed < study->seed_count)
            return true;
    return false;
}

static void write_mark(GString *cell, const Study *study, const StudyPoint *point, G_GNUC_UNUSED size_t which)
{
    if (study->kind == STUDY_PLAN && (size_t)(point - study->points) == study->answer)
        g_string_append(cell, "<- least");
    /* Where nothing moves there is no trade-off, and the front would mark only the noise in the skew. */
    if (study->kind == STUDY_SWEEP && study->point_count > 1 && point->pareto &&
        is_ever_above_zero(study, study->cost_metric))
        g_string_append(cell, "*");
}

/* A tail is worth its room once there are seeds enough to bound the median, and something to recover from. */
static bool has_risks(const Study *study)
{
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++)
        if (!isnan(point->recovery_tail[TAIL_P50].high) && point->recovery_tail[TAIL_MAX].value > 0)
            return true;
    return study->risk_line_count > 0;
}

/* A plan shows the figures that it is judged by. */
static void add_metric_columns(GPtrArray *columns, const Study *study, CellWriter *write)
{
    g_autofree bool *shown = g_new0(bool, study->metric_count);
    size_t count = 0;
    for (size_t line = 0; study->kind == STUDY_PLAN && line < study->requirement_count; line++) {
        if (study->requirements[line].metric != STUDY_NONE) {
            shown[study->requirements[line].metric] = true;
            count = MOST_METRIC_COLUMNS;
        }
    }
    g_autoptr(GArray) headline = points_headline_metrics(study);
    for (guint i = 0; i < headline->len && count < MOST_METRIC_COLUMNS; i++) {
        size_t metric = g_array_index(headline, size_t, i);
        bool is_a_risk = metric == study_find_metric(study, "data_loss") && has_risks(study);
        shown[metric] = !is_a_risk && is_ever_above_zero(study, metric);
        count += shown[metric];
    }
    for (size_t metric = 0, own = 0; metric < study->metric_count; metric++)
        if (shown[metric] || (study->metrics[metric].is_own && own++ < MOST_METRIC_COLUMNS))
            add_column(columns, study, study->metrics[metric].key, write, metric);
}

static void append_means(GString *text, const Study *study)
{
    g_autoptr(GPtrArray) columns = key_columns(study);
    add_metric_columns(columns, study, cell_append_spread);
    add_column(columns, study, "expect", write_expect, 0);
    add_column(columns, study, "runs", write_troubles, 0);
    guint unmarked = columns->len;
    add_column(columns, study, "", write_mark, 0);
    text_table_append(text, columns);
    if (study->seed_count > 1)
        g_string_append(text, "Means with 95% intervals; without one, all seeds agree.\n");
    if (study->kind == STUDY_SWEEP && columns->len > unmarked)
        g_string_append_printf(text, "* On the Pareto front of %s against %s.\n",
                               study->metrics[study->skew_metric].key, study->metrics[study->cost_metric].key);
}

static void write_tail(GString *cell, G_GNUC_UNUSED const Study *study, const StudyPoint *point, size_t tail)
{
    Estimate time_s = point->recovery_tail[tail];
    cell_append_amount(cell, UNIT_SECONDS, time_s.value);
    if (tail == TAIL_MAX || isnan(time_s.value) || isinf(time_s.low))
        return;
    cell_append_amount(g_string_append(cell, " ("), UNIT_SECONDS, time_s.low);
    cell_append_amount(g_string_append(cell, " to "), UNIT_SECONDS, time_s.high);
    g_string_append_c(cell, ')');
}

static void write_loss(GString *cell, G_GNUC_UNUSED const Study *study, const StudyPoint *point,
                       G_GNUC_UNUSED size_t which)
{
    if (!isnan(point->loss_chance.value))
        cell_append_chance(cell, point->loss_chance);
}

static void append_risks(GString *text, const Study *study)
{
    g_autoptr(GPtrArray) columns = key_columns(study);
    if (study->rare_budget == 0)
        add_column(columns, study, "chance of data loss", write_loss, 0);
    for (Tail tail = 0; tail < TAILS; tail++) {
        g_autofree char *heading = g_strconcat(tail == 0 ? "recovery " : "", tail_names[tail], NULL);
        add_column(columns, study, heading, write_tail, tail);
    }
    text_table_append(g_string_append_c(text, '\n'), columns);
    g_string_append(text, "With 95% intervals; an end marked ? needs more seeds.\n");
}

static void append_rare_losses(GString *text, const Study *study)
{
    g_autoptr(GPtrArray) columns = key_columns(study);
    for (RareColumn column = 0; column < RARE_COLUMNS; column++)
        add_column(columns, study, rare_headings[column], rare_append_cell, column);
    text_table_append(g_string_append_c(text, '\n'), columns);
    g_string_append_printf(text, "%s\n", rare_caption);
}

static void append_risk_lines(GString *text, const Study *study)
{
    g_autoptr(GPtrArray) columns = key_columns(study);
    for (size_t line = 0; line < study->risk_line_count; line++)
        add_column(columns, study, study->risk_lines[line].line, cell_append_risk, line);
    text_table_append(g_string_append_c(text, '\n'), columns);
}

static void append_differences(GString *text, const Study *study)
{
    g_autoptr(GPtrArray) columns = key_columns(study);
    size_t loss = study_find_metric(study, "data_loss");
    if (has_risks(study) && is_ever_above_zero(study, loss))
        add_column(columns, study, "data_loss", cell_append_difference, loss);
    add_metric_columns(columns, study, cell_append_difference);
    if (columns->len == study->key_count)
        return;
    text_table_append(g_string_append_c(text, '\n'), columns);
    g_string_append(text, "Differences from the baseline on the same seeds, with 95% intervals.\n");
}

/* For each line that failed, the first seed that shows it. */
static void append_failures(GString *text, const Study *study, const StudyPoint *point)
{
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t line = 0; line <= study->requirement_count; line++) {
        const StudyRun *run = point->runs,
                       *end = run + point->seed_count + (point->tuned ? point->tuned->fresh_count : 0);
        while (run < end && !run->failures[line])
            run++;
        if (run < end && g_hash_table_add(told, (char *)run->failures[line]))
            g_string_append_printf(text, "  %s, seed %" PRIu64 ": %s\n", point->label, run->seed, run->failures[line]);
    }
}

static void append_first_error(GString *text, const Study *study)
{
    const StudyRun *run = study->runs, *end = run + study->run_count;
    while (run < end && !run->error)
        run++;
    if (run < end)
        g_string_append_printf(text, "  %s%sseed %" PRIu64 ": %s\n", study->points[run->point].label,
                               study->key_count ? ", " : "", run->seed, run->error);
}

static void append_missed_risks(GString *text, const Study *study, const StudyPoint *point)
{
    for (size_t i = 0; i < study->risk_line_count; i++) {
        const RiskLine *line = &study->risk_lines[i];
        size_t fresh = point->tuned->fresh_count;
        RiskFinding finding = fresh > 0 ? risk_judge(line, point->runs + point->seed_count, fresh) : point->risks[i];
        if (finding.misses == 0 || finding.verdict == RISK_HOLDS)
            continue;
        g_string_append_printf(text, "  %s%s: ", point->label, fresh > 0 ? ", fresh seeds" : "");
        risk_append_finding(text, line, &finding, fresh > 0 ? fresh : point->seed_count);
        g_string_append_c(text, '\n');
    }
}

static void append_tuning(GString *text, const Study *study)
{
    g_autoptr(GPtrArray) columns = key_columns(study);
    add_column(columns, study, study->tuning.figure, tuning_append_value, 0);
    g_autofree bool *shown = g_new0(bool, study->metric_count);
    for (size_t line = 0, count = 0; line < study->requirement_count && count < MOST_METRIC_COLUMNS; line++) {
        size_t metric = study->requirements[line].metric;
        if (metric == STUDY_NONE || shown[metric] || g_str_equal(study->metrics[metric].key, study->tuning.figure))
            continue;
        shown[metric] = true;
        count++;
        add_column(columns, study, study->metrics[metric].key, cell_append_mean, metric);
    }
    add_column(columns, study, "", tuning_append_rating, 0);
    text_table_append(text, columns);
    if (study->point_count > MOST_TUNED_ROWS)
        g_string_append_printf(text, "and %zu more points that were run\n", study->point_count - MOST_TUNED_ROWS);
    g_string_append_printf(text, "\n%s\n", study->finding);
    const StudyPoint *miss = points_nearest_miss(study);
    if (miss) {
        append_failures(text, study, miss);
        append_missed_risks(text, study, miss);
    }
}

char *overview_text(const Study *study)
{
    GString *text = g_string_new(study->name);
    for (size_t key = 0; key < study->key_count; key++)
        g_string_append_printf(text, "%s%s", key ? " and " : " by ", study->keys[key].name);
    if (study->seed_count > 1)
        g_string_append_printf(text, ", on %zu seeds\n\n", study->seed_count);
    else
        g_string_append_printf(text, ", on seed %" PRIu64 "\n\n", study->first_seed);
    if (study->kind == STUDY_TUNE) {
        append_tuning(text, study);
        return g_string_free(text, FALSE);
    }
    append_means(text, study);
    if (has_risks(study))
        append_risks(text, study);
    if (study->rare_budget > 0)
        append_rare_losses(text, study);
    if (study->risk_line_count > 0)
        append_risk_lines(text, study);
    if (study->kind == STUDY_SWEEP && study->point_count > 1 && study->seed_count > 1)
        append_differences(text, study);
    g_string_append_printf(text, "\n%s\n", study->finding);
    if (study->kind == STUDY_SWEEP)
        append_first_error(text, study);
    else if (study->answer > 0)
        append_failures(text, study, &study->points[MIN(study->answer, study->point_count) - 1]);
    return g_string_free(text, FALSE);
}
