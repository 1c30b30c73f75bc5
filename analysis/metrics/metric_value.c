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

static Quantity show_hundredths(double number)
{
    return units_number("%.2f", number);
}

static Quantity show_digits(double number)
{
    return units_number(fabs(number) >= 1e3 && fabs(number) < 1e15 ? "%.0f" : "%.4g", number);
}

static Quantity show_flag(double flag)
{
    return flag != 0 ? (Quantity){ "true" } : (Quantity){ "false" };
}

static const struct {
    const char *symbol;
    double steps; /* a figure is a whole number of 1/steps; with INFINITY, it has 12 digits */
    bool (*parse)(const char *text, double *number, GError **error);
    Quantity (*show)(double number);
} units[] = {
    [UNIT_COUNT] = { "1", 1, units_parse_number, show_count },
    [UNIT_BYTES] = { "B", 1, units_parse_bytes, units_bytes },
    [UNIT_RATE] = { "B/s", 1e3, units_parse_rate, units_rate },
    [UNIT_SECONDS] = { "s", 1e6, parse_seconds, units_time },
    [UNIT_RATIO] = { "1", 1e9, units_parse_share, show_hundredths },
    [UNIT_SHARE] = { "1", 1e9, units_parse_share, units_percent },
    [UNIT_MONEY] = { "1", 1e6, units_parse_number, show_hundredths },
    [UNIT_NUMBER] = { "1", INFINITY, units_parse_number, show_digits },
    [UNIT_WORD] = { NULL, 1, NULL, NULL },
    [UNIT_FLAG] = { NULL, 1, parse_flag, show_flag },
};

const char *const unit_names[] = {
    [UNIT_COUNT] = "count",
    [UNIT_BYTES] = "bytes",
    [UNIT_RATE] = "rate",
    [UNIT_SECONDS] = "seconds",
    [UNIT_RATIO] = "ratio",
    [UNIT_SHARE] = "share",
    [UNIT_MONEY] = "money",
    [UNIT_NUMBER] = "number",
    [UNIT_WORD] = "word",
    [UNIT_FLAG] = "flag",
    NULL,
};

const char *unit_symbol(MetricUnit unit)
{
    return units[unit].symbol;
}

MetricValue metric_value_of(MetricUnit unit, double number)
{
    double steps = units[unit].steps;
    double rounded =
        isinf(steps) ? g_ascii_strtod(units_number("%.12g", number).text, NULL) : round(number * steps) / steps;
    rounded += 0.0; /* turns -0 into 0 */
    return (MetricValue){ .unit = unit, .number = isfinite(rounded) ? rounded : NAN };
}

MetricValue metric_value_of_word(const char *word)
{
    return (MetricValue){ .unit = UNIT_WORD, .number = NAN, .word = word };
}

bool metric_value_is_null(MetricValue value)
{
    return !value.word && isnan(value.number);
}

bool metric_value_parse(MetricUnit unit, const char *text, MetricValue *value, GError **error)
{
    *value = metric_value_of(unit, NAN);
    if (g_ascii_strcasecmp(text, "null") == 0)
        return true;
    if (unit == UNIT_WORD) {
        value->word = text;
        return true;
    }
    if (!units[unit].parse(text, &value->number, error))
        return false;
    /* `moves < 2.4` must not become `moves < 2`. */
    if (unit != UNIT_COUNT && fabs(value->number) < 1e18)
        *value = metric_value_of(unit, value->number);
    return true;
}

static bool is_integer(MetricValue value)
{
    return units[value.unit].steps == 1 && fabs(value.number) < 9e18;
}

json_t *metric_value_json(MetricValue value)
{
    if (metric_value_is_null(value))
        return json_null();
    if (value.word)
        return json_text(value.word);
    if (value.unit == UNIT_FLAG)
        return json_boolean(value.number != 0);
    return is_integer(value) ? json_integer((json_int_t)value.number) : json_real(value.number);
}

void metric_value_append_plain(GString *text, MetricValue value)
{
    if (metric_value_is_null(value))
        return;
    if (value.word || value.unit == UNIT_FLAG)
        metric_value_append_human(text, value);
    else
        g_string_append(text, units_number(is_integer(value) ? "%.0f" : "%.15g", value.number).text);
}

void metric_value_append_human(GString *text, MetricValue value)
{
    if (metric_value_is_null(value))
        g_string_append(text, "null");
    else if (value.word)
        g_string_append(text, value.word);
    else
        g_string_append(text, units[value.unit].show(value.number).text);
}

char *json_to_text(const json_t *json, bool is_document)
{
    g_autofree char *dumped = json_dumps(json, (is_document ? JSON_INDENT(2) : JSON_COMPACT) | JSON_REAL_PRECISION(15));
    return g_strconcat(dumped, is_document ? "\n" : "", NULL);
}
