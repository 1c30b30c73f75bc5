#include "analysis/report/study_charts.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "analysis/report/text.h"
#include "analysis/studies/points.h"

enum { MOST_NAMED_TICKS = 12, MOST_CELL_NOTES = 64, MOST_LABELLED_POINTS = 6, MOST_DOTS = 400, MOST_PLAN_CHARTS = 12 };
#define WIDE_RATIO 30
#define TROUBLED "a run did not settle or recover"

bool study_metric_varies(const Study *study, size_t metric)
{
    for (size_t i = 1; i < study->run_count; i++) {
        double first = study->runs[0].figures[metric], other = study->runs[i].figures[metric];
        if (first != other && !(isnan(first) && isnan(other)))
            return true;
    }
    return false;
}

/* Where a key's values lie along an axis. */
typedef struct {
    const StudyKey *key;
    bool by_rank; /* evenly spaced and named, rather than to scale */
} Ruler;

static Ruler ruler_for(const StudyKey *key)
{
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < key->value_count; i++) {
        least = key->values[i].number > 0 ? fmin(least, key->values[i].number) : least;
        most = fmax(most, key->values[i].number);
    }
    return (Ruler){ key,
                    key->unit == UNIT_WORD || (most > least * WIDE_RATIO && key->value_count <= MOST_NAMED_TICKS) };
}

static double place_of(Ruler ruler, size_t index)
{
    const StudyValue *values = ruler.key->values;
    if (!ruler.by_rank)
        return values[index].number;
    size_t rank = 0;
    for (size_t i = 0; i < ruler.key->value_count; i++)
        rank += values[i].number < values[index].number || (!(values[i].number > values[index].number) && i < index);
    return (double)rank;
}

static void set_key_axis(Chart *chart, Axis *axis, Ruler ruler)
{
    size_t count = ruler.key->value_count, stride = (count + MOST_NAMED_TICKS - 1) / MOST_NAMED_TICKS;
    chart_set_axis(chart, axis, ruler.key->name, ruler.by_rank ? UNIT_COUNT : ruler.key->unit);
    if (!ruler.by_rank)
        return;
    axis->from = -0.5;
    axis->to = (double)count - 0.5;
    for (size_t i = 0; i < count; i++)
        if ((size_t)place_of(ruler, i) % stride == 0)
            chart_add_tick(chart, axis, place_of(ruler, i), ruler.key->values[i].text);
}

/* "moved_bytes" reads "Moved bytes". */
static const char *name_of(Chart *chart, const StudyMetric *metric)
{
    g_autofree char *name = g_strdelimit(g_strdup(metric->key), "_", ' ');
    name[0] = g_ascii_toupper(name[0]);
    return chart_text(chart, "%s", name);
}

static void set_metric_axis(Chart *chart, Axis *axis, const StudyMetric *metric)
{
    chart_set_axis(chart, axis, name_of(chart, metric), metric->unit);
    axis->from = metric->unit == UNIT_RATIO ? NAN : 0;
}

/* The point's values, without the keys' long names. */
static const char *values_text(Chart *chart, const Study *study, const StudyPoint *point, size_t skipped_key)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t key = 0; key < study->key_count; key++)
        if (key != skipped_key)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", study_value(study, point, key)->text);
    return chart_text(chart, "%s", text->str);
}

static const char *curve_label(Chart *chart, const Study *study, const StudyPoint *point, size_t along)
{
    if (study->key_count != 2)
        return study->key_count > 2 ? values_text(chart, study, point, along) : NULL;
    g_autofree char *key = text_fitted(study->keys[1 - along].name, 44);
    return chart_text(chart, "%s = %s", key, study_value(study, point, 1 - along)->text);
}

static int by_x(const void *a, const void *b)
{
    double one = ((const Point *)a)->x, other = ((const Point *)b)->x;
    return (one > other) - (one < other);
}

static Point point_of(double x, const Spread *spread, bool whole_range)
{
    double low = whole_range ? spread->min : spread->low, high = whole_range ? spread->max : spread->high;
    /* No figure is negative, whatever its interval says. */
    return (Point){ x, spread->mean, isnan(low) ? spread->mean : fmax(low, 0), isnan(high) ? spread->mean : high, 0 };
}

/* Points that differ only in the key `along` share a curve. */
static size_t curve_of(const Study *study, const StudyPoint *point, size_t along)
{
    size_t curve = 0;
    for (size_t key = 0; key < study->key_count; key++)
        if (key != along)
            curve = curve * study->keys[key].value_count + point->value_indices[key];
    return curve;
}

/* The first of the keys with most values, and one of numbers if there is any. */
static size_t choose_x_key(const Study *study)
{
    size_t best = 0;
    for (size_t i = 1; i < study->key_count; i++) {
        bool is_word = study->keys[i].unit == UNIT_WORD, best_is_word = study->keys[best].unit == UNIT_WORD;
        if (is_word == best_is_word ? study->keys[i].value_count > study->keys[best].value_count : best_is_word)
            best = i;
    }
    return best;
}

static void add_curve(Chart *chart, const Study *study, size_t metric, size_t along, unsigned curve, size_t curves)
{
    Ruler ruler = ruler_for(&study->keys[along]);
    bool is_word = ruler.key->unit == UNIT_WORD, is_plan = study->kind == STUDY_PLAN;
    Style style = is_word ? STYLE_INTERVALS : ruler.key->value_count > 40 ? STYLE_LINE : STYLE_MARKED_LINE;
    Plot *band = is_word ? NULL : chart_add_plot(chart, NULL, STYLE_BAND, curve);
    Plot *line = chart_add_plot(chart, NULL, style, curve);
    double nudge = is_word ? 0.08 * (curve - (double)(curves - 1) / 2) : 0;
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        if (curve_of(study, point, along) != curve)
            continue;
        line->label = line->label ? line->label : curve_label(chart, study, point, along);
        plot_add(line,
                 point_of(place_of(ruler, point->value_indices[along]) + nudge, &point->spreads[metric], is_plan));
    }
    g_array_sort(line->points, by_x);
    if (band && study->seed_count > 1)
        g_array_append_vals(band->points, line->points->data, line->points->len);
}

static const char *seeds_text(Chart *chart, const Study *study)
{
    if (study->seed_count == 1)
        return "one seed";
    return chart_text(chart, "mean and %s of %zu seeds", study->kind == STUDY_PLAN ? "range" : "95% interval",
                      study->seed_count);
}

/* A point whose figure is null is marked on the axis. */
static double mean_or_floor(const StudyPoint *point, size_t metric, Unit unit)
{
    return isnan(point->spreads[metric].mean) ? unit == UNIT_RATIO : point->spreads[metric].mean;
}

static void add_sweep_curves(GPtrArray *charts, const Study *study, size_t metric)
{
    const StudyMetric *about = &study->metrics[metric];
    size_t along = choose_x_key(study), all = study->point_count / study->keys[along].value_count;
    size_t curves = MIN(all, COLOUR_COUNT);
    Ruler ruler = ruler_for(&study->keys[along]);
    Chart *chart = chart_add(charts, about->key, NULL);
    chart->title = chart_text(chart, "%s: %s", name_of(chart, about), seeds_text(chart, study));
    if (all > curves)
        chart->title = chart_text(chart, "%s (%zu of %zu curves)", chart->title, curves, all);
    set_key_axis(chart, &chart->x, ruler);
    set_metric_axis(chart, &chart->y, about);
    for (unsigned curve = 0; curve < curves; curve++)
        add_curve(chart, study, metric, along, curve, curves);
    Plot *troubled = chart_add_plot(chart, TROUBLED, STYLE_CROSSES, COLOUR_BLACK);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++)
        if (point_is_troubled(point) && curve_of(study, point, along) < curves)
            plot_add(troubled, (Point){ .x = place_of(ruler, point->value_indices[along]),
                                        .y = mean_or_floor(point, metric, about->unit) });
}

static void add_heat_map(GPtrArray *charts, const Study *study, size_t metric)
{
    const StudyMetric *about = &study->metrics[metric];
    g_autofree char *name = g_strconcat("map_", about->key, NULL);
    Chart *chart = chart_add(charts, name, NULL);
    chart->title =
        chart_text(chart, "%s: %s", name_of(chart, about), study->seed_count > 1 ? "mean over seeds" : "one seed");
    Ruler across = { &study->keys[0], true }, up = { &study->keys[1], true };
    set_key_axis(chart, &chart->x, across);
    set_key_axis(chart, &chart->y, up);
    chart_set_axis(chart, &chart->heat, name_of(chart, about), about->unit);
    Plot *cells = chart_add_plot(chart, NULL, STYLE_CELLS, 0);
    Plot *troubled = chart_add_plot(chart, TROUBLED, STYLE_CROSSES, COLOUR_RED);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        double x = place_of(across, point->value_indices[0]), y = place_of(up, point->value_indices[1]);
        double mean = point->spreads[metric].mean;
        plot_add(cells, (Point){ x - 0.5, mean, y - 0.5, y + 0.5, x + 0.5 });
        if (point_is_troubled(point))
            plot_add(troubled, (Point){ .x = x + 0.38, .y = y + 0.28 });
        g_autoptr(GString) text = g_string_new(NULL);
        figure_append_human(text, figure_of(about->unit, about->unit == UNIT_COUNT ? round(mean) : mean));
        if (study->point_count <= MOST_CELL_NOTES && across.key->value_count <= 8)
            chart_add_note(chart, x, y, text->str);
    }
}

static void add_front(GPtrArray *charts, const Study *study)
{
    Chart *chart = chart_add(charts, "front", "Skew against cost: lower left is better");
    const StudyMetric *cost = &study->metrics[study->cost_metric], *skew = &study->metrics[study->skew_metric];
    chart_set_axis(chart, &chart->x, name_of(chart, cost), cost->unit);
    chart_set_axis(chart, &chart->y, name_of(chart, skew), skew->unit);
    Plot *beaten = chart_add_plot(chart, "off the front", STYLE_INTERVALS, COLOUR_GREY);
    Plot *intervals = chart_add_plot(chart, NULL, STYLE_INTERVALS, COLOUR_BLUE);
    Plot *front = chart_add_plot(chart, "Pareto front", STYLE_MARKED_LINE, COLOUR_BLUE);
    Plot *troubled = chart_add_plot(chart, TROUBLED, STYLE_CROSSES, COLOUR_RED);
    /* The front's points come first, and so get the room for their notes. */
    for (int on_front = 1; on_front >= 0; on_front--) {
        for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
            Point at = point_of(point->spreads[study->cost_metric].mean, &point->spreads[study->skew_metric], false);
            if (point->pareto != on_front || isnan(at.x) || isnan(at.y))
                continue;
            plot_add(on_front ? front : point_is_troubled(point) ? troubled : beaten, at);
            if (on_front)
                plot_add(intervals, at);
            if (on_front || study->point_count <= MOST_LABELLED_POINTS)
                chart_add_note(chart, at.x, at.y, values_text(chart, study, point, STUDY_NONE));
        }
    }
    g_array_sort(front->points, by_x);
    if (study->key_count == 1)
        chart->title = chart_text(chart, "Skew against cost, by %s", study->keys[0].name);
    else
        chart->remark = "A point's label gives its values, in the order of the table's columns.";
}

static void add_distribution(GPtrArray *charts, const Study *study, size_t metric)
{
    const StudyMetric *about = &study->metrics[metric];
    g_autofree double *values = g_new(double, study->run_count);
    size_t count = 0;
    for (size_t i = 0; i < study->run_count; i++)
        if (!isnan(study->runs[i].figures[metric]))
            values[count++] = study->runs[i].figures[metric];
    gsl_sort(values, 1, count);

    Chart *chart = chart_add(charts, about->key, NULL);
    chart->title = chart_text(chart, "%s over %zu seeds", name_of(chart, about), study->run_count);
    if (count < study->run_count)
        chart->title = chart_text(chart, "%s (null in %zu)", chart->title, study->run_count - count);
    chart_set_axis(chart, &chart->x, name_of(chart, about), about->unit);
    chart_set_axis(chart, &chart->y, "Seeds at or below", UNIT_SHARE);
    chart->y.from = 0;
    chart->y.to = 1;
    Plot *steps = chart_add_plot(chart, NULL, STYLE_LINE, COLOUR_BLUE);
    for (size_t i = 0; i < count; i++) {
        if (i % (count / MOST_DOTS + 1) != 0 && i + MOST_DOTS / 4 < count) /* the tail keeps every seed */
            continue;
        plot_add(steps, (Point){ .x = values[i], .y = (double)i / (double)study->run_count });
        plot_add(steps, (Point){ .x = values[i], .y = (double)(i + 1) / (double)study->run_count });
    }
}

static Chart *add_plan_chart(GPtrArray *charts, const Study *study, const char *name, Ruler ruler)
{
    Chart *chart = chart_add(charts, name, NULL);
    set_key_axis(chart, &chart->x, ruler);
    if (study->answer != STUDY_NONE) {
        size_t index = study->points[study->answer].value_indices[0];
        chart_add_rule(chart, &chart->x, place_of(ruler, index),
                       chart_text(chart, "answer: %s", ruler.key->values[index].text));
    }
    return chart;
}

static void add_requirement(GPtrArray *charts, const Study *study, size_t index, Ruler ruler)
{
    const StudyRequirement *requirement = &study->requirements[index];
    const StudyMetric *about = &study->metrics[requirement->metric];
    g_autofree char *name = g_strdup_printf("expect_%zu_%s", index + 1, about->key);
    Chart *chart = add_plan_chart(charts, study, name, ruler);
    chart->title = chart_text(chart, "%s (%s)", requirement->line, seeds_text(chart, study));
    set_metric_axis(chart, &chart->y, about);
    if (!isnan(requirement->bound))
        chart_add_rule(chart, &chart->y, requirement->bound, "bound");
    add_curve(chart, study, requirement->metric, 0, 0, 1);
    Plot *failing = chart_add_plot(chart, "fails on some seed", STYLE_CROSSES, COLOUR_RED);
    Plot *null = chart_add_plot(chart, "no figure (null)", STYLE_RINGS, COLOUR_RED);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        Point at = { .x = place_of(ruler, point->value_indices[0]),
                     .y = mean_or_floor(point, requirement->metric, about->unit) };
        if (point->held[index] < study->seed_count)
            plot_add(point->spreads[requirement->metric].count > 0 ? failing : null, at);
    }
}

static void add_plan(GPtrArray *charts, const Study *study)
{
    Ruler ruler = ruler_for(&study->keys[0]);
    Chart *chart = add_plan_chart(charts, study, "plan", ruler);
    chart->title = "Expect lines that hold on every seed";
    chart_set_axis(chart, &chart->y, "Lines", UNIT_COUNT);
    chart->y.from = 0;
    chart_add_rule(chart, &chart->y, (double)study->requirement_count, "required");
    Plot *line = chart_add_plot(chart, NULL, STYLE_MARKED_LINE, COLOUR_BLUE);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        Point at = { .x = place_of(ruler, point->value_indices[0]) };
        for (size_t i = 0; i < study->requirement_count; i++)
            at.y += point->held[i] == study->seed_count;
        plot_add(line, at);
    }
    for (size_t i = 0; i < MIN(study->requirement_count, MOST_PLAN_CHARTS); i++)
        if (study->requirements[i].metric != STUDY_NONE)
            add_requirement(charts, study, i, ruler);
}

void study_charts_add(GPtrArray *charts, const Study *study)
{
    if (study->kind == STUDY_PLAN) {
        add_plan(charts, study);
        return;
    }
    if (study->key_count > 0)
        add_front(charts, study);
    for (size_t metric = 0; metric < study->metric_count; metric++) {
        if (metric != study->skew_metric && metric != study->cost_metric && !study_metric_varies(study, metric))
            continue;
        if (study->key_count == 0)
            add_distribution(charts, study, metric);
        else
            add_sweep_curves(charts, study, metric);
        if (study->key_count == 2)
            add_heat_map(charts, study, metric);
    }
}
