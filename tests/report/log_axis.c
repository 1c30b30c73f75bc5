#include <criterion/criterion.h>

#include "analysis/report/charts/scale.h"

static Chart *chart_of(GPtrArray *charts, const double *ys, size_t count)
{
    Chart *chart = chart_add(charts, "chart", "");
    Plot *plot = chart_add_plot(chart, NULL, STYLE_LINE, COLOUR_BLUE);
    for (size_t i = 0; i < count; i++)
        plot_add(plot, (Point){ .x = (double)i, .y = ys[i] });
    scale_consider_log(chart, &chart->y);
    return chart;
}

Test(log_axis, is_for_values_that_a_linear_one_would_crowd)
{
    g_autoptr(GPtrArray) charts = chart_list_new();
    cr_expect(chart_of(charts, (double[]){ 1, 10, 100 }, 3)->y.is_log);
    cr_expect_not(chart_of(charts, (double[]){ 0, 2, 90 }, 3)->y.is_log);
    cr_expect_not(chart_of(charts, (double[]){ 1, 50, 100, 150, 200 }, 5)->y.is_log);
    cr_expect_not(chart_of(charts, (double[]){ -1, 1, 1000 }, 3)->y.is_log);
}

Test(log_axis, has_a_place_for_0_below_its_numbers)
{
    g_autoptr(GPtrArray) charts = chart_list_new();
    Chart *chart = chart_of(charts, (double[]){ 0, 1e-4, 1e-2, 1, NAN }, 5);
    AxisScale scale = scale_of(chart, &chart->y);
    cr_expect(scale_share(&scale, 0) > 0 && scale_share(&scale, 0) + 0.1 < scale_share(&scale, 1e-4));
    cr_expect_float_eq(2 * scale_share(&scale, 1e-2), scale_share(&scale, 1e-4) + scale_share(&scale, 1), 1e-9);
    const GArray *ticks = scale_log_ticks(chart->arena, &scale, NAN);
    cr_assert_eq(ticks->len, 6);
    cr_expect_str_eq(g_array_index(ticks, Caption, 0).text, "0");
    cr_expect_str_eq(g_array_index(ticks, Caption, 5).text, "1");
}
