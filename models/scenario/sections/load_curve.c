/* How a workload's rates change over time: `daily` and `trend`. */
#include <string.h>

#include "models/scenario/schema/loader.h"
#include "sim/util/units.h"

enum { HOURS = 24 };
#define YEAR_NS (365 * SIM_DAY)
#define MOST_TREND_FACTOR 1e6

bool workload_spec_matches(const WorkloadSpec *spec, const char *name, const char *entry_name)
{
    return spec->data.count == 0 || name_patterns_match(spec->data, name, entry_name);
}

static SimTime step_length_ns(const WorkloadSpec *spec)
{
    return spec->hourly ? SIM_HOUR : spec->trend_per_s != 0 ? SIM_DAY : SIM_NEVER;
}

static size_t steps_begun(const LoadSteps *steps, SimTime time_ns)
{
    size_t low = 0, high = steps->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (steps->times_ns[middle] <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SimTime workload_spec_next_step_ns(const WorkloadSpec *spec, SimTime time_ns)
{
    if (spec->steps) {
        size_t begun = steps_begun(spec->steps, time_ns);
        return begun < spec->steps->count ? spec->steps->times_ns[begun] : SIM_NEVER;
    }
    SimTime step_ns = step_length_ns(spec);
    return step_ns == SIM_NEVER ? SIM_NEVER : sim_after(time_ns / step_ns * step_ns, step_ns);
}

double workload_spec_factor(const WorkloadSpec *spec, SimTime time_ns)
{
    if (spec->steps) {
        /* A lifecycle's past is played at the rate of time 0. */
        size_t begun = steps_begun(spec->steps, MAX(time_ns, 0));
        return begun > 0 ? spec->steps->factors[begun - 1] : 0;
    }
    SimTime step_ns = step_length_ns(spec);
    if (step_ns == SIM_NEVER)
        return 1;
    int64_t step = time_ns / step_ns - (time_ns % step_ns < 0);
    double rise = spec->trend_per_s * sim_seconds(step_ns);
    /* The mean of the curve over the step. */
    double trend = rise == 0 ? 1 : exp(rise * (double)step) * expm1(rise) / rise;
    return CLAMP(trend, 1 / MOST_TREND_FACTOR, MOST_TREND_FACTOR) *
           (spec->hourly ? spec->hourly[(step % HOURS + HOURS) % HOURS] : 1);
}

typedef struct {
    double peak;
    SimTime at_ns;
} DailyWave;

static const Field wave_fields[] = {
    { "peak",
      read_number,
      offsetof(DailyWave, peak),
      { .least = 1, .most = 2 },
      .required = true,
      .help = "The top of a cosine over its mean." },
    { "at", read_time, offsetof(DailyWave, at_ns), { .most = HOURS * 3600 }, .help = "When the peak comes." },
    { 0 },
};

const Shape daily_shape = { .items = LIKE(read_number), .tables = TABLES(wave_fields) };

static bool read_wave(Input input, double *hourly)
{
    DailyWave wave = { .at_ns = SIM_DAY / 2 };
    if (!read_fields(input, wave_fields, &wave))
        return false;
    double step = 2 * G_PI / HOURS;
    for (int hour = 0; hour < HOURS; hour++) {
        double angle = step * (hour - (double)wave.at_ns / SIM_HOUR);
        hourly[hour] = 1 + (wave.peak - 1) * (sin(angle + step) - sin(angle)) / step;
    }
    return true;
}

static bool read_levels(Input input, double *hourly)
{
    size_t count = input.tree->count;
    if (count == 0 || HOURS % count != 0)
        return input_fail(input, "%zu levels do not divide a day into whole hours; give 2, 3, 4, 6, 8, 12 or 24",
                          count);
    input.range = (Range){ .least = 1e-6, .most = 1e12 };
    double *levels = NULL;
    if (!input_check_commas(input) || !read_list(input, read_number, sizeof(double), (void **)&levels))
        return false;
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += levels[i] / (double)count;
    for (size_t hour = 0; hour < HOURS; hour++)
        hourly[hour] = levels[hour * count / HOURS] / mean;
    return true;
}

bool read_daily(Input input, void *target)
{
    double *hourly = arena_alloc(input.arena, HOURS, sizeof *hourly);
    ((WorkloadSpec *)target)->hourly = hourly;
    if (input.tree->kind == TREE_LIST)
        return read_levels(input, hourly);
    return input.tree->kind == TREE_MAP ? read_wave(input, hourly)
                                        : input_fail_form(input, "{peak: 1.5, at: 14h}, or a list of levels");
}

typedef struct {
    double rise;
    SimTime per_ns;
} Trend;

/* A bare 2 could be 2%, double or triple. */
static bool read_rise(Input input, void *target)
{
    double *rise = target;
    if (input.tree->kind != TREE_TEXT || !units_parse_share(input.tree->text, rise, NULL) ||
        (*rise != 0 && !strchr(input.tree->text, '%')))
        return input_fail_form(input, "a percentage, as in 40% for a year or {by: 3%, per: 30d}");
    return *rise > -1 || input_fail(input, "load cannot fall by 100%% or more");
}

static const Field trend_fields[] = {
    { "by", read_rise, offsetof(Trend, rise), .required = true, .shape = LIKE(read_share_or_rate),
      .help = "A percentage, which may be negative." },
    { "per",
      read_time,
      offsetof(Trend, per_ns),
      { .least = 24 * 3600 },
      .help = "The time in which it changes by that much." },
    { 0 },
};

const Shape trend_shape = { .plain = read_share_or_rate, .tables = TABLES(trend_fields) };

bool read_trend(Input input, void *target)
{
    Trend trend = { .per_ns = YEAR_NS };
    if (!(input.tree->kind == TREE_MAP ? read_fields(input, trend_fields, &trend) : read_rise(input, &trend.rise)))
        return false;
    double per_s = log1p(trend.rise) / sim_seconds(trend.per_ns);
    ((WorkloadSpec *)target)->trend_per_s = per_s;
    return fabs(per_s) * sim_seconds(MAX(loader_end_ns(input.loader), SIM_DAY)) <= log(MOST_TREND_FACTOR) ||
           input_fail(input, "this changes the load more than a million times over during the run");
}
