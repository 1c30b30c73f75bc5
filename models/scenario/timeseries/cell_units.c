#include "models/scenario/timeseries/cell_units.h"

#include <math.h>
#include <string.h>

#include "sim/util/texts.h"
#include "sim/util/units.h"

enum { MOST_PART_BYTES = 48 };

/* Too long a part is cut, and is then no unit. */
typedef struct {
    char amount[MOST_PART_BYTES], period[MOST_PART_BYTES];
} UnitParts;

/* Grafana's units of throughput, and the words for them in full. */
static const char *const requests[] = {
    "ops",      "op", "operations", "req", "reqs",    "requests", "docs",  "documents", "queries", "rd",
    "wr",       "io", "rows",       "rec", "records", "evt",      "evts",  "events",    "msg",     "msgs",
    "messages", "c",  "qps",        "rps", "wps",     "iops",     "reqps", NULL,
};
static const char *const requests_a_second[] = { "qps", "rps", "wps", "iops", "reqps", NULL };

/* Grafana has K, M, B and T before a unit, and K, Mil, Bil and Tri alone. A small m may be a thousandth. */
static const struct {
    const char *word;
    int exponent;
} short_counts[] = {
    { "Mil", 6 }, { "Bil", 9 }, { "Tri", 12 }, { "K", 3 }, { "k", 3 }, { "M", 6 }, { "G", 9 }, { "B", 9 }, { "T", 12 },
};

static UnitParts split_unit(const char *unit)
{
    UnitParts parts = { "", "" };
    const char *start = unit ? unit + strspn(unit, " ") : "", *period = start;
    while (*period && *period != '/' && !((period == start || period[-1] == ' ') && text_starts_with(period, "per ")))
        period++;
    g_strlcpy(parts.amount, start, MIN(sizeof parts.amount, (size_t)(period - start) + 1));
    g_strlcpy(parts.period, period, sizeof parts.period);
    g_strchomp(parts.amount);
    return parts;
}

/* Takes a short count off the front of `amount` if `fits` what follows it. Returns its power of ten, or 0. */
static int take_short_count(const char **amount, bool (*fits)(const char *rest))
{
    for (size_t i = 0; i < G_N_ELEMENTS(short_counts); i++) {
        const char *rest =
            g_str_has_prefix(*amount, short_counts[i].word) ? *amount + strlen(short_counts[i].word) : NULL;
        if (rest && fits(rest + strspn(rest, " "))) {
            *amount = rest + strspn(rest, " ");
            return short_counts[i].exponent;
        }
    }
    return 0;
}

static bool is_request_word(const char *word)
{
    return text_is_among(word, requests);
}

/* 1 for "ops", 1000 for "K ops", and 0 for what is no request. */
static double requests_in(const char *amount)
{
    int exponent = is_request_word(amount) ? 0 : take_short_count(&amount, is_request_word);
    return is_request_word(amount) ? pow(10, exponent) : 0;
}

static bool has_period(const UnitParts *parts)
{
    return *parts->period || text_is_among(parts->amount, requests_a_second) || text_ends_with(parts->amount, "bps");
}

bool cell_units_has_period(const char *unit)
{
    UnitParts parts = split_unit(unit);
    return has_period(&parts);
}

bool cell_units_is_known(const char *unit)
{
    g_autofree char *one = g_strconcat("1 ", unit, NULL);
    return *split_unit(unit).amount && cell_units_parse_load(one, 1, &(double){ 0 }, NULL);
}

LetterCase cell_units_letter_case(const char *cell)
{
    const char *unit = cell + strspn(cell, "0123456789.,' ");
    if (!*unit)
        return CASE_UNKNOWN;
    const char *last = unit + 1 + (unit[1] == 'i');
    if (*last != 'b' || g_ascii_isalpha(last[1]))
        return CASE_UNKNOWN;
    if (strchr("mgt", *unit))
        return CASE_ALL_SMALL;
    return strchr("KMGT", *unit) && last[1] == '/' ? CASE_MARKS_BITS : CASE_UNKNOWN;
}

static bool is_nothing(const char *rest)
{
    return !*rest;
}

/* As MB and Gbit have. */
static bool has_prefix_of_size(const char *amount)
{
    return *amount && strchr("kmgtp", g_ascii_tolower(*amount)) && requests_in(amount) == 0;
}

/* For a cell whose unit is only a short count, as in 20.5K. Leaves other amounts, and returns what is in doubt. */
static const char *take_lone_count(UnitParts *own, const char *outer_amount, int *exponent)
{
    const char *amount = own->amount;
    bool is_letter = strlen(amount) == 1, is_thousands = is_letter && g_ascii_tolower(*amount) == 'k';
    if (*outer_amount && g_str_equal(amount, "m"))
        return "m may be a million or a thousandth; write the number in full";
    /* B is bytes. With no other unit in sight, so are the M, G and T of du and df. */
    if (g_str_equal(amount, "B") || (is_letter && !is_thousands && !*outer_amount))
        return NULL;
    *exponent = take_short_count(&amount, is_nothing);
    if (*exponent == 0)
        return NULL;
    *own->amount = '\0';
    bool may_be_size = has_prefix_of_size(outer_amount) && (!is_thousands || g_ascii_tolower(*outer_amount) == 'k');
    return is_letter && may_be_size
               ? "its letter may be a size, or multiply the column's unit; write the number in full"
               : NULL;
}

/* Grafana writes kilobits as kb/s, and a rate below 1 in thousandths. */
static const char *mind_letter_case(UnitParts *own, bool small_b_is_bits)
{
    if (*own->period && (g_str_equal(own->amount, "mB") || (small_b_is_bits && g_str_equal(own->amount, "mb"))))
        return "here a small m may be mega or milli; write MB for megabytes, or export the values unformatted";
    if (*own->period && small_b_is_bits && (g_str_equal(own->amount, "kb") || g_str_equal(own->amount, "b")))
        g_strlcat(own->amount, "it", sizeof own->amount);
    return NULL;
}

const char *cell_units_complete(GString *cell, OuterUnits outer)
{
    char *end = NULL;
    (void)g_ascii_strtod(cell->str, &end);
    if (end == cell->str || (!*end && !outer.of_title && !outer.of_scenario))
        return NULL;
    UnitParts own = split_unit(end), title = split_unit(outer.of_title), scenario = split_unit(outer.of_scenario);
    const char *outer_amount = *title.amount ? title.amount : scenario.amount;
    int exponent = 0;
    const char *doubt = mind_letter_case(&own, outer.small_b_is_bits);
    doubt = doubt ? doubt : take_lone_count(&own, outer_amount, &exponent);
    const char *period = has_period(&own) ? own.period : has_period(&title) ? title.period : scenario.period;
    g_string_truncate(cell, (size_t)(end - cell->str));
    if (exponent)
        g_string_append_printf(cell, "e%d", exponent);
    const char *amount = *own.amount ? own.amount : outer_amount;
    g_string_append_printf(cell, "%s%s%s%s", *amount ? " " : "", amount, g_ascii_isalpha(*period) ? " " : "", period);
    return doubt;
}

bool cell_units_parse_load(const char *text, double request_bytes, double *bytes_s, GError **error)
{
    char *end = NULL;
    (void)g_ascii_strtod(text, &end);
    UnitParts parts = split_unit(end);
    double count = end > text && *parts.amount ? requests_in(parts.amount) : 0;
    if (count == 0 || (*parts.period && text_is_among(parts.amount, requests_a_second)))
        return units_parse_rate(text, bytes_s, error);
    g_autofree char *bare = g_strdup_printf("%.*s %s", (int)(end - text), text, parts.period);
    if (!units_parse_rate(bare, bytes_s, error))
        return false;
    *bytes_s *= count * request_bytes;
    return true;
}
