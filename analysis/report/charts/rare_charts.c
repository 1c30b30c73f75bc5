/* The chance of loss and the MTTDL that forced runs give. */
#include "analysis/report/charts/curves.h"
#include "analysis/report/charts/study_charts.h"
#include "analysis/studies/statistics/rare_loss.h"

/* An axis that spans less would have hardly a number on a log scale. */
#define LEAST_LOG_RATIO 10.0

typedef struct {
    const char *name, *label;
    Estimate (*of)(const StudyPoint *point);
} Figure;

static Estimate chance_of(const StudyPoint *point)
{
    return point->loss_chance;
}

static Estimate years_of(const StudyPoint *point)
{
    return (Estimate){ point->mttdl.value / RARE_YEAR_S, point->mttdl.low / RARE_YEAR_S,
                       point->mttdl.high / RARE_YEAR_S };
}

static bool is_drawn(const StudyPoint *point, const Figure *figure)
{
    return rare_loss_is_estimated(point) && figure->of(point).low > 0;
}

static void add_curve(Chart *chart, const Study *study, const Figure *figure, size_t along, unsigned curve)
{
    bool is_line = study->key_count > 0 && study->keys[along].unit != UNIT_WORD;
    Plot *intervals = chart_add_plot(chart, NULL, STYLE_INTERVALS, curve);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        if (curve_of(study, point, along) != curve || !is_drawn(point, figure))
            continue;
        Estimate y = figure->of(point);
        double x = study->key_count ? ruler_position(ruler_for(&study->keys[along]), point->value_indices[along]) : 0;
        intervals->label = curve_label(chart, study, point, along);
        plot_add(intervals, (Point){ x, y.value, y.low, y.high, 0 });
    }
    g_array_sort(intervals->points, curve_compare_x);
    if (is_line)
        g_array_append_vals(chart_add_plot(chart, NULL, STYLE_LINE, curve)->points, intervals->points->data,
                            intervals->points->len);
}

static void add_figure(GPtrArray *charts, const Study *study, const Figure *figure, size_t along)
{
    size_t all = study->key_count ? study->point_count / study->keys[along].value_count : 1;
    size_t curves = MIN(all, COLOUR_COUNT), drawn = 0;
    double least = INFINITY, most = 0;
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        if (curve_of(study, point, along) >= curves || !is_drawn(point, figure))
            continue;
        drawn++;
        least = fmin(least, figure->of(point).low);
        most = fmax(most, figure->of(point).high);
    }
    if (drawn == 0)
        return;
    Chart *chart = chart_add(charts, figure->name, NULL);
    chart->title = chart_text(chart, "%s: estimate and 95%% interval", figure->label);
    if (drawn < study->point_count)
        chart->title = chart_text(chart, "%s (%zu of %zu points)", chart->title, drawn, study->point_count);
    chart_set_axis(chart, &chart->y, figure->label, UNIT_RATIO);
    chart->y.is_log = true;
    chart->y.to = fmax(most, least * LEAST_LOG_RATIO);
    if (study->key_count > 0) {
        ruler_set_axis(chart, &chart->x, ruler_for(&study->keys[along]));
    } else {
        chart->x.from = -1;
        chart->x.to = 1;
        chart_add_tick(chart, &chart->x, 0, study->name);
    }
    for (unsigned curve = 0; curve < curves; curve++)
        add_curve(chart, study, figure, along, curve);
}

void rare_charts_add(GPtrArray *charts, const Study *study, size_t along)
{
    static const Figure figures[] = { { "loss_chance", "Chance of data loss", chance_of },
                                      { "mttdl", "MTTDL in years", years_of } };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        add_figure(charts, study, &figures[i], along);
}
