#include "analysis/report/charts/curves.h"

#include <math.h>

#include "analysis/report/charts/scale.h"
#include "analysis/report/text.h"
#include "sim/util/ids.h"

enum { MOST_NAMED_TICKS = 12, WIDE_RATIO = 30 };

Ruler ruler_for(const StudyKey *key)
{
    if (key->unit == UNIT_WORD || key->value_count > MOST_NAMED_TICKS)
        return (Ruler){ key, key->unit == UNIT_WORD };
    double least = INFINITY, most = 0, numbers[MOST_NAMED_TICKS] = { 0 };
    for (size_t i = 0; i < key->value_count; i++) {
        numbers[i] = key->values[i].number;
        least = numbers[i] > 0 ? fmin(least, numbers[i]) : least;
        most = fmax(most, numbers[i]);
    }
    return (Ruler){ key, most > least * WIDE_RATIO && !scale_suits_log(numbers, key->value_count) };
}

double ruler_position(Ruler ruler, size_t index)
{
    const StudyValue *values = ruler.key->values;
    if (!ruler.by_rank)
        return values[index].number;
    size_t rank = 0;
    for (size_t i = 0; i < ruler.key->value_count; i++)
        rank += values[i].number < values[index].number || (!(values[i].number > values[index].number) && i < index);
    return (double)rank;
}

void ruler_set_axis(Chart *chart, Axis *axis, Ruler ruler)
{
    size_t count = ruler.key->value_count, stride = (count + MOST_NAMED_TICKS - 1) / MOST_NAMED_TICKS;
    chart_set_axis(chart, axis, ruler.key->name, ruler.by_rank ? UNIT_COUNT : ruler.key->unit);
    if (!ruler.by_rank)
        return;
    axis->from = -0.5;
    axis->to = (double)count - 0.5;
    for (size_t i = 0; i < count; i++)
        if ((size_t)ruler_position(ruler, i) % stride == 0)
            chart_add_tick(chart, axis, ruler_position(ruler, i), ruler.key->values[i].text);
}

const char *curve_metric_name(Chart *chart, const StudyMetric *metric)
{
    g_autofree char *name = g_strdelimit(g_strdup(metric->figure), "_", ' ');
    name[0] = g_ascii_toupper(name[0]);
    return metric->tier ? chart_text(chart, "%s of tier %s", name, metric->tier) : chart_text(chart, "%s", name);
}

void curve_set_metric_axis(Chart *chart, Axis *axis, const StudyMetric *metric)
{
    chart_set_axis(chart, axis, curve_metric_name(chart, metric), metric->unit);
    axis->from = metric->unit == UNIT_RATIO ? NAN : 0;
}

const char *curve_label(Chart *chart, const Study *study, const StudyPoint *point, size_t along)
{
    if (study->key_count != 2)
        return study->key_count > 2 ? study_values_text(chart->arena, study, point, along) : NULL;
    g_autofree char *key = text_fitted(study->keys[1 - along].name, 44);
    return chart_text(chart, "%s = %s", key, study_value(study, point, 1 - along)->text);
}

int curve_compare_x(const void *a, const void *b)
{
    return ORDER_OF(((const Point *)a)->x, ((const Point *)b)->x);
}

Point curve_point(double x, const Spread *spread, bool whole_range)
{
    double low = whole_range ? spread->min : spread->low, high = whole_range ? spread->max : spread->high;
    return (Point){ x, spread->mean, isnan(low) ? spread->mean : low, isnan(high) ? spread->mean : high, 0 };
}

size_t curve_of(const Study *study, const StudyPoint *point, size_t along)
{
    size_t curve = 0;
    for (size_t key = 0; key < study->key_count; key++)
        if (key != along)
            curve = curve * study->keys[key].value_count + point->value_indices[key];
    return curve;
}

void curve_add(Chart *chart, const Study *study, size_t metric, size_t along, unsigned curve, size_t curves)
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
        plot_add(line, curve_point(ruler_position(ruler, point->value_indices[along]) + nudge, &point->spreads[metric],
                                   is_plan));
    }
    g_array_sort(line->points, curve_compare_x);
    if (band && study->seed_count > 1)
        g_array_append_vals(band->points, line->points->data, line->points->len);
}

const char *curve_seeds_text(Chart *chart, const Study *study)
{
    if (study->seed_count == 1)
        return "one seed";
    return chart_text(chart, "mean and %s of %zu seeds", study->kind == STUDY_PLAN ? "range" : "95% interval",
                      study->seed_count);
}
