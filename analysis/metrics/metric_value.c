#include "analysis/metrics/metric_value.h"

static bool parse_seconds(const char *text, double *seconds, GError **error)
{
    return units_parse_seconds_in(UNITS_PLAIN, text, seconds, error);
}

static bool parse_flag(const char *text, double *flag, GError **error)
{
    *flag = g_ascii_strcasecmp(text, "true") == 0;
    if (*flag != 0 || g_ascii_strcasecmp(text, "false") == 0)
        return true;
    g_set_error(error, UNITS_ERROR, 0, "\"%s\" is not true or false", text);
    return false;
}

static Quantity show_count(double count)
{
    return units_number("%.0f", count);
}

static Quantity show_ratio(double ratio)
{
    return units_number("%.2f", ratio);
}

static Quantity show_flag(double flag)
{
    return flag != 0 ? (Quantity){ "true" } : (Quantity){ "false" };
}

static const struct {
    const char *symbol;
    double steps; /* a figure is a whole number of 1/steps */
    bool (*parse)(const char *text, double *number, GError **error);
    Quantity (*show)(double number);
} units[] = {
    [UNIT_COUNT] = { "1", 1, units_parse_number, show_count },
    [UNIT_BYTES] = { "B", 1, units_parse_bytes, units_bytes },
    [UNIT_RATE] = { "B/s", 1e3, units_parse_rate, units_rate },
    [UNIT_SECONDS] = { "s", 1e6, parse_seconds, units_time },
    [UNIT_RATIO] = { "1", 1e9, units_parse_share, show_ratio },
    [UNIT_SHARE] = { "1", 1e9, units_parse_share, units_percent },
    [UNIT_WORD] = { NULL, 1, NULL, NULL },
    [UNIT_FLAG] = { NULL, 1, parse_flag, show_flag },
};

const char *unit_symbol(Unit unit)
{
    return units[unit].symbol;
}

MetricValue metric_value_of(Unit unit, double number)
{
    double rounded = round(number * units[unit].steps) / units[unit].steps + 0.0; /* adding 0 turns -0 into 0 */
    return (MetricValue){ .unit = unit, .number = isfinite(rounded) ? rounded : NAN };
}

MetricValue metric_value_of_word(const char *word)
{
    return (MetricValue){ .unit = UNIT_WORD, .number = NAN, .word = word };
}

bool metric_value_is_null(MetricValue figure)
{
    return !figure.word && isnan(figure.number);
}

bool metric_value_parse(Unit unit, const char *text, MetricValue *figure, GError **error)
{
    *figure = metric_value_of(unit, NAN);
    if (g_ascii_strcasecmp(text, "null") == 0)
        return true;
    if (unit == UNIT_WORD) {
        figure->word = text;
        return true;
    }
    if (!units[unit].parse(text, &figure->number, error))
        return false;
    /* `moves < 2.4` must not become `moves < 2`. */
    if (unit != UNIT_COUNT && fabs(figure->number) < 1e18)
        *figure = metric_value_of(unit, figure->number);
    return true;
}

static bool is_integer(MetricValue figure)
{
    return units[figure.unit].steps == 1 && fabs(figure.number) < 9e18;
}

json_t *metric_value_json(MetricValue figure)
{
    if (metric_value_is_null(figure))
        return json_null();
    if (figure.word)
        return json_text(figure.word);
    if (figure.unit == UNIT_FLAG)
        return json_boolean(figure.number != 0);
    return is_integer(figure) ? json_integer((json_int_t)figure.number) : json_real(figure.number);
}

void metric_value_append_plain(GString *text, MetricValue figure)
{
    if (metric_value_is_null(figure))
        return;
    if (figure.word || figure.unit == UNIT_FLAG)
        metric_value_append_human(text, figure);
    else
        g_string_append(text, units_number(is_integer(figure) ? "%.0f" : "%.15g", figure.number).text);
}

void metric_value_append_human(GString *text, MetricValue figure)
{
    if (metric_value_is_null(figure))
        g_string_append(text, "null");
    else if (figure.word)
        g_string_append(text, figure.word);
    else
        g_string_append(text, units[figure.unit].show(figure.number).text);
}

char *json_to_text(const json_t *json, bool is_document)
{
    g_autofree char *dumped = json_dumps(json, (is_document ? JSON_INDENT(2) : JSON_COMPACT) | JSON_REAL_PRECISION(15));
    return g_strconcat(dumped, is_document ? "\n" : "", NULL);
}
