#include "sim/util/units.h"

#include <string.h>

#include "sim/util/suggest.h"
#include "sim/util/texts.h"

G_DEFINE_QUARK(shardsim_units_error, units_error)

enum { MOST_SPELLINGS = 9, MOST_QUOTED = 40 };

typedef struct {
    double factor;
    const char *spellings[MOST_SPELLINGS]; /* lower case; the first is the one that messages list */
} UnitRow;

/* Both tables end with a row that has no spelling. */
static const UnitRow byte_units[] = {
    { 1, { "b", "byte", "bytes" } },
    { KIB, { "kb", "kib", "k", "ki", "kbyte", "kbytes", "kilobyte", "kilobytes" } },
    { MIB, { "mb", "mib", "m", "mi", "mbyte", "mbytes", "megabyte", "megabytes" } },
    { GIB, { "gb", "gib", "g", "gi", "gbyte", "gbytes", "gigabyte", "gigabytes" } },
    { TIB, { "tb", "tib", "t", "ti", "tbyte", "tbytes", "terabyte", "terabytes" } },
    { 1024 * TIB, { "pb", "pib", "p", "pi" } },
    { 1 / 8.0, { "bit", "bits" } },
    { 1e3 / 8, { "kbit", "kbits", "kilobit", "kilobits" } },
    { 1e6 / 8, { "mbit", "mbits", "megabit", "megabits" } },
    { 1e9 / 8, { "gbit", "gbits", "gigabit", "gigabits" } },
    { 1e12 / 8, { "tbit", "tbits", "terabit", "terabits" } },
    { KIB / 8, { "kibit", "kibits" } },
    { MIB / 8, { "mibit", "mibits" } },
    { GIB / 8, { "gibit", "gibits" } },
    { TIB / 8, { "tibit", "tibits" } },
    { 0, { NULL } },
};

static const UnitRow time_units[] = {
    { 1, { "ns", "nanos" } },
    { 1e3, { "us", "µs", "μs", "micros" } },
    { 1e6, { "ms", "millis", "msec", "millisecond", "milliseconds" } },
    { 1e9, { "s", "sec", "secs", "second", "seconds" } },
    { 60e9, { "m", "min", "mins", "minute", "minutes" } },
    { 3600e9, { "h", "hr", "hrs", "hour", "hours" } },
    { 86400e9, { "d", "day", "days" } },
    { 7 * 86400e9, { "w", "week", "weeks" } },
    { 365 * 86400e9, { "y", "yr", "year", "years" } },
    { 0, { NULL } },
};

typedef struct {
    const char *text;
    const char *at;
    const char *expected; /* "a size, such as 30gb" */
    GError **error;
    UnitsDialect dialect;
} Cursor;

G_GNUC_PRINTF(2, 3) static bool refuse(const Cursor *cursor, const char *format, ...)
{
    g_autofree char *cause = TEXT_OF_ARGUMENTS(format);
    g_autofree char *quoted = g_utf8_make_valid(cursor->text, (gssize)strnlen(cursor->text, MOST_QUOTED));
    g_set_error(cursor->error, UNITS_ERROR, 0, "\"%s%s\" %s", quoted, strlen(cursor->text) > MOST_QUOTED ? "..." : "",
                cause);
    return false;
}

static bool refuse_form(const Cursor *cursor)
{
    return refuse(cursor, "is not %s", cursor->expected);
}

/* Unicode's spaces count too: text pasted from a page has a no-break space before its unit. */
static bool at_space(const Cursor *cursor)
{
    return g_unichar_isspace(g_utf8_get_char_validated(cursor->at, -1));
}

static void skip_spaces(Cursor *cursor)
{
    while (*cursor->at && at_space(cursor))
        cursor->at = g_utf8_next_char(cursor->at);
}

static bool skip_word(Cursor *cursor, const char *word)
{
    if (g_ascii_strncasecmp(cursor->at, word, strlen(word)) != 0)
        return false;
    cursor->at += strlen(word);
    skip_spaces(cursor);
    return true;
}

static bool read_number(Cursor *cursor, double *number)
{
    skip_spaces(cursor);
    /* strtod also takes nan, inf and hexadecimal, all of which need other letters. */
    size_t decimal_length = strspn(cursor->at, "+-.0123456789eE");
    char *end = NULL;
    *number = g_ascii_strtod(cursor->at, &end);
    if (end == cursor->at || end > cursor->at + decimal_length)
        return refuse_form(cursor);
    if (end[0] == ',' && g_ascii_isdigit(end[1]))
        return refuse(cursor, "is ambiguous: a comma may mark decimals or thousands; write 1.5 or 1500");
    cursor->at = end;
    skip_spaces(cursor);
    return true;
}

/* Empty if no letter follows. */
static char *read_unit_name(Cursor *cursor)
{
    const char *start = cursor->at;
    while (g_unichar_isalpha(g_utf8_get_char_validated(cursor->at, -1)))
        cursor->at = g_utf8_next_char(cursor->at);
    char *name = g_strndup(start, (size_t)(cursor->at - start));
    skip_spaces(cursor);
    return name;
}

static bool refuse_unit(const Cursor *cursor, const UnitRow *units, const char *name)
{
    Suggestion suggestion = suggestion_start(name);
    g_autoptr(GString) known = g_string_new(NULL);
    for (const UnitRow *unit = units; unit->spellings[0]; unit++) {
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", unit->spellings[0]);
        for (const char *const *spelling = unit->spellings; *spelling; spelling++)
            if (**spelling == *name) /* units are so short that most are one letter from several others */
                suggestion_offer(&suggestion, *spelling);
    }
    if (suggestion.best)
        return refuse(cursor, "has an unknown unit \"%s\"; did you mean \"%s\"?", name, suggestion.best);
    return refuse(cursor, "has an unknown unit (units: %s)", known->str);
}

static bool scale_by_unit(const Cursor *cursor, const UnitRow *units, const char *written, double *number)
{
    g_autofree char *name = g_ascii_strdown(written, -1);
    for (const UnitRow *unit = units; unit->spellings[0]; unit++) {
        if (g_strv_contains(unit->spellings, name)) {
            *number *= unit->factor;
            return true;
        }
    }
    return refuse_unit(cursor, units, name);
}

static bool finish(const Cursor *cursor, double value, double *result)
{
    if (*cursor->at)
        return refuse_form(cursor);
    if (!isfinite(value))
        return refuse(cursor, "is too large");
    *result = value;
    return true;
}

bool units_parse_number(const char *text, double *number, GError **error)
{
    Cursor cursor = { text, text, "a number", error, UNITS_PLAIN };
    double value = 0;
    return read_number(&cursor, &value) && finish(&cursor, value, number);
}

bool units_parse_share(const char *text, double *share, GError **error)
{
    Cursor cursor = { text, text, "a share, such as 85% or 0.85", error, UNITS_PLAIN };
    double value = 0;
    if (!read_number(&cursor, &value))
        return false;
    return finish(&cursor, skip_word(&cursor, "%") ? value / 100 : value, share);
}

bool units_parse_bytes(const char *text, double *bytes, GError **error)
{
    Cursor cursor = { text, text, "a size, such as 30gb", error, UNITS_PLAIN };
    double value = 0;
    if (!read_number(&cursor, &value))
        return false;
    g_autofree char *name = read_unit_name(&cursor);
    return (!*name || scale_by_unit(&cursor, byte_units, name, &value)) && finish(&cursor, value, bytes);
}

/* 10G, 10GE, 10GbE and 10GigE, as the makers of switches and NICs write them. */
static bool is_link_speed(const char *name)
{
    static const char *const endings[] = { "", "e", "be", "ig", "ige", NULL };
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return *lower && strchr("kmgt", *lower) && g_strv_contains(endings, lower + 1);
}

/* The name under which `byte_units` has a rate's unit: it spells out the bits that `name` only implies. */
static char *spell_out_bits(const char *name, UnitsDialect dialect)
{
    if (dialect == UNITS_OF_LINK && is_link_speed(name))
        return g_strdup_printf("%cbit", *name);
    bool in_bits = dialect != UNITS_OF_SETTING && g_ascii_isupper(*name) && g_str_has_suffix(name, "b") &&
                   (strlen(name) == strlen("Mb") || g_str_equal(name + 1, "ib"));
    return g_strconcat(name, in_bits ? "it" : "", NULL);
}

static bool may_be_months(const Cursor *cursor, const char *name)
{
    return cursor->dialect != UNITS_OF_SETTING && g_str_equal(name, "M");
}

static bool refuse_months(const Cursor *cursor)
{
    return refuse(cursor, "is ambiguous: M may be minutes or months; write m for minutes, or 30d for a month");
}

/* What follows the amount in a rate: "/s", "/h", "per day", or nothing for a second. */
static bool read_period(Cursor *cursor, double *period_s)
{
    *period_s = 1;
    if (!skip_word(cursor, "/") && !skip_word(cursor, "per "))
        return true;
    g_autofree char *name = read_unit_name(cursor);
    if (!*name)
        return refuse_form(cursor);
    if (may_be_months(cursor, name))
        return refuse_months(cursor);
    double period_ns = 1;
    bool known = scale_by_unit(cursor, time_units, name, &period_ns);
    *period_s = period_ns / 1e9;
    return known;
}

bool units_parse_rate_in(UnitsDialect dialect, const char *text, double *bytes_s, GError **error)
{
    Cursor cursor = { text, text, "a rate, such as 40mb/s, 10gbit/s or 500gb/d", error, dialect };
    double value = 0, period_s = 1;
    if (!read_number(&cursor, &value))
        return false;
    bool is_bare = text_starts_with(cursor.at, "per ");
    g_autofree char *written = is_bare ? g_strdup("") : read_unit_name(&cursor);
    if (text_ends_with(written, "bps")) { /* 10 Gbps and 40 MBps */
        bool in_bytes = g_str_has_suffix(written, "Bps");
        if (in_bytes && dialect == UNITS_OF_SETTING)
            return refuse(&cursor, "is ambiguous: a setting's letter case does not tell bytes from bits; write mb");
        g_strlcpy(written + strlen(written) - strlen("bps"), in_bytes ? "B" : "bit", sizeof "bit");
    } else if (!read_period(&cursor, &period_s)) {
        return false;
    }
    g_autofree char *name = spell_out_bits(written, dialect);
    return (!*name || scale_by_unit(&cursor, byte_units, name, &value)) && finish(&cursor, value / period_s, bytes_s);
}

bool units_parse_rate(const char *text, double *bytes_s, GError **error)
{
    return units_parse_rate_in(UNITS_PLAIN, text, bytes_s, error);
}

static bool has_hours_or_seconds(const char *text)
{
    return g_regex_match_simple("\\d\\s*[hs]", text, G_REGEX_CASELESS, 0);
}

/* One part of "1h30m". A bare number is seconds, but only alone: nobody means 30 seconds by "1h30". */
static bool read_time_part(Cursor *cursor, bool first, double *part_ns)
{
    if (!read_number(cursor, part_ns))
        return false;
    g_autofree char *name = read_unit_name(cursor);
    /* Beside hours or seconds, as in 1H30M, it can only be minutes. */
    if (may_be_months(cursor, name) && !has_hours_or_seconds(cursor->text))
        return refuse_months(cursor);
    if (*name)
        return scale_by_unit(cursor, time_units, name, part_ns);
    if (*cursor->at)
        return refuse_form(cursor);
    *part_ns *= 1e9;
    return first || refuse(cursor, "is ambiguous: its last number has no unit; write it like 1h30m");
}

bool units_parse_time_in(UnitsDialect dialect, const char *text, SimTime *time_ns, GError **error)
{
    Cursor cursor = { text, text, "a time, such as 90s or 1h30m", error, dialect };
    SimTime total_ns = 0;
    bool negative = false;
    for (bool first = true; first || *cursor.at; first = false) {
        if (!first && !g_ascii_isdigit(*cursor.at))
            return refuse_form(&cursor);
        double part_ns = 0;
        if (!read_time_part(&cursor, first, &part_ns))
            return false;
        negative |= signbit(part_ns) != 0;
        if (fabs(part_ns) + (double)total_ns > 290 * 365 * 86400e9)
            return refuse(&cursor, "is too long: the clock ends at 290 years");
        total_ns += llround(fabs(part_ns));
    }
    *time_ns = negative ? -total_ns : total_ns;
    return true;
}

bool units_parse_time(const char *text, SimTime *time_ns, GError **error)
{
    return units_parse_time_in(UNITS_PLAIN, text, time_ns, error);
}

bool units_parse_seconds_in(UnitsDialect dialect, const char *text, double *seconds, GError **error)
{
    SimTime time_ns = 0;
    bool parsed = units_parse_time_in(dialect, text, &time_ns, error);
    *seconds = sim_seconds(time_ns);
    return parsed;
}

Quantity units_number(const char *format, double number)
{
    Quantity quantity = { "" };
    g_ascii_formatd(quantity.text, sizeof quantity.text, format, number);
    return quantity;
}

/* At most one decimal, and none if it would be 0. */
static Quantity with_suffix(double value, const char *suffix, const char *more)
{
    double rounded = round(value * 10) / 10 + 0.0; /* adding 0 turns -0 into 0 */
    Quantity quantity = { "" };
    g_snprintf(quantity.text, sizeof quantity.text, "%s%s%s", units_number("%.10g", rounded).text, suffix, more);
    return quantity;
}

static Quantity in_binary_units(double bytes, const char *per)
{
    static const char *const names[] = { " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB" };
    size_t power = 0;
    for (; isfinite(bytes) && fabs(bytes) >= 1023.95 && power + 1 < G_N_ELEMENTS(names); power++)
        bytes /= 1024;
    return with_suffix(bytes, names[power], per);
}

Quantity units_bytes(double bytes)
{
    return in_binary_units(bytes, "");
}

Quantity units_rate(double bytes_s)
{
    return in_binary_units(bytes_s, "/s");
}

Quantity units_percent(double share)
{
    return with_suffix(share * 100, "%", "");
}

Quantity units_exact_time(SimTime time_ns)
{
    SimTime rest_ns = time_ns % SIM_SECOND;
    bool in_minutes = time_ns > 0 && time_ns % SIM_MINUTE == 0;
    Quantity quantity = { "" };
    /* In two parts, as one double does not hold the nanoseconds of a year. */
    g_snprintf(quantity.text, sizeof quantity.text, "%" G_GINT64_FORMAT "%s%s%s",
               time_ns / (in_minutes ? SIM_MINUTE : SIM_SECOND), in_minutes ? "m" : "s",
               rest_ns > 0 ? units_number("%.9g", (double)rest_ns / 1e6).text : "", rest_ns > 0 ? "ms" : "");
    return quantity;
}

Quantity units_time(double seconds)
{
    /* A time is shown in the first pair that holds it, once rounded to the pair's smaller unit. */
    static const struct {
        const char *large, *small;
        double small_s, small_per_large, limit_s;
    } pairs[] = { { "m", "s", 1, 60, 3600 }, { "h", "m", 60, 60, 86400 }, { "d", "h", 3600, 24, INFINITY } };

    if (seconds == INFINITY)
        return (Quantity){ "forever" };
    double length_s = fabs(seconds);
    if (length_s > 0 && length_s < 0.99995)
        return with_suffix(seconds * 1000, "ms", "");
    for (size_t i = 0; length_s >= 59.95 && i < G_N_ELEMENTS(pairs); i++) {
        double count = round(length_s / pairs[i].small_s);
        if (count * pairs[i].small_s >= pairs[i].limit_s)
            continue;
        double rest = fmod(count, pairs[i].small_per_large);
        char tail[8] = "";
        if (rest > 0)
            g_snprintf(tail, sizeof tail, " %d%s", (int)rest, pairs[i].small);
        return with_suffix(copysign((count - rest) / pairs[i].small_per_large, seconds), pairs[i].large, tail);
    }
    return with_suffix(seconds, "s", "");
}

Quantity units_exact(double amount, const ExactUnit *units)
{
    double whole = round(amount);
    while (fmod(whole, units->size) != 0)
        units++;
    Quantity quantity = { "" };
    g_snprintf(quantity.text, sizeof quantity.text, "%.0f%s", whole / units->size, units->suffix);
    return quantity;
}
