#include "models/scenario/timeseries/timestamp.h"

#include <stdlib.h>
#include <string.h>

#include "sim/util/units.h"

/* Three years of seconds are no offset into a recording, and 1973 is no date of one. */
#define LEAST_EPOCH 1e8

enum { FIRST = 1, MARK, SECOND, THIRD, HOUR, MINUTE, SECONDS, HALF, ZONE, PARTS };

/* NULL if the text has no date's form; else its PARTS, empty where absent. */
static char **split_date(const char *text)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern, g_regex_new("^(\\d{1,4}|[a-z]{3,9})([-/. ])(\\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?"
                                                "(?:, |\\2)(\\d{1,4})"
                                                "(?:[T ,@]+(\\d{1,2}):(\\d\\d)(?::(\\d\\d(?:[.,]\\d+)?))?\\s*([AP]M)?"
                                                "\\s*(?:Z|UTC|GMT|(?=[-+])|$))?([-+]\\d\\d(?::?\\d\\d)?)?$",
                                                G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return NULL;
    char **parts = g_new0(char *, PARTS + 1);
    for (int i = 0; i < PARTS; i++)
        parts[i] = i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
    return parts;
}

/* Of digits, or of a month's English name; else 0. */
static int number_of(const char *part)
{
    static const char *const months[] = { "january", "february", "march",     "april",   "may",      "june",
                                          "july",    "august",   "september", "october", "november", "december" };
    for (int i = 0; g_ascii_isalpha(*part) && i < (int)G_N_ELEMENTS(months); i++)
        if (g_ascii_strncasecmp(part, months[i], strlen(part)) == 0)
            return i + 1;
    return (int)strtol(part, NULL, 10);
}

static DateOrder order_shown(char *const *parts)
{
    if (strlen(parts[THIRD]) != 4)
        return ORDER_UNKNOWN;
    if (g_ascii_isalpha(*parts[FIRST]) || number_of(parts[SECOND]) > 12)
        return ORDER_MONTH_FIRST;
    bool day_first = g_ascii_isalpha(*parts[SECOND]) || number_of(parts[FIRST]) > 12 || *parts[MARK] == '.';
    return day_first ? ORDER_DAY_FIRST : ORDER_UNKNOWN;
}

bool timestamp_is_date(const char *text)
{
    g_auto(GStrv) parts = split_date(text);
    return parts && (g_ascii_isdigit(*parts[FIRST]) || number_of(parts[FIRST]) > 0) && number_of(parts[SECOND]) > 0 &&
           (strlen(parts[FIRST]) == 4 || strlen(parts[THIRD]) == 4 || *parts[HOUR]);
}

DateOrder timestamp_date_order(const char *text)
{
    g_auto(GStrv) parts = strspn(text, "0123456789") < 4 ? split_date(text) : NULL;
    return parts ? order_shown(parts) : ORDER_UNKNOWN;
}

static bool read_date(char **parts, DateOrder order, SourceLocation location, Timestamp *timestamp, GError **error)
{
    const char *text = parts[0];
    bool year_first = strlen(parts[FIRST]) == 4 && g_ascii_isdigit(*parts[FIRST]);
    if (!order || g_ascii_isalpha(*parts[FIRST]) || g_ascii_isalpha(*parts[SECOND]))
        order = order_shown(parts);
    if (!year_first && (!order || strlen(parts[THIRD]) != 4))
        return source_location_fail(location, error,
                                    "\"%s\" is ambiguous: which is the day, and which the month? Write dates as in "
                                    "2026-01-31 14:00",
                                    text);
    bool day_first = !year_first && order == ORDER_DAY_FIRST;
    int year = number_of(parts[year_first ? FIRST : THIRD]);
    int month = number_of(parts[year_first || day_first ? SECOND : FIRST]);
    int day = number_of(parts[year_first ? THIRD : day_first ? FIRST : SECOND]);
    int hour = number_of(parts[HOUR]);
    if (*parts[HALF] && hour <= 12)
        hour = hour % 12 + (g_ascii_toupper(*parts[HALF]) == 'P' ? 12 : 0);
    double seconds = g_ascii_strtod(g_strdelimit(parts[SECONDS], ",", '.'), NULL);
    g_autoptr(GTimeZone) zone = *parts[ZONE] ? g_time_zone_new_identifier(parts[ZONE]) : g_time_zone_new_utc();
    g_autoptr(GDateTime) date =
        zone && seconds < 61 ? g_date_time_new(zone, year, month, day, hour, number_of(parts[MINUTE]), 0) : NULL;
    if (!date)
        return source_location_fail(location, error, "there is no such time as \"%s\"", text);
    bool has_zone = *parts[ZONE] || strchr("ZCT", g_ascii_toupper(text[strlen(text) - 1]));
    *timestamp =
        (Timestamp){ has_zone ? TIMESTAMP_ZONED : TIMESTAMP_LOCAL, (double)g_date_time_to_unix(date) + seconds };
    return true;
}

static bool read_number(const char *text, double number, SourceLocation location, Timestamp *timestamp, GError **error)
{
    while (number >= 1000 * LEAST_EPOCH)
        number /= 1000;
    if (strpbrk(text, "eE") && strcspn(text, "eE") < 11 && number >= LEAST_EPOCH)
        return source_location_fail(location, error, "\"%s\" has lost its last digits; save the times as whole numbers",
                                    text);
    *timestamp = (Timestamp){ number >= LEAST_EPOCH ? TIMESTAMP_ZONED : TIMESTAMP_RELATIVE, number };
    return true;
}

/* pandas writes an offset as "0 days 00:05:00". Any other text stays as it is. */
static char *respell_timedelta(const char *text)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern, g_regex_new("^(\\d+ days) (\\d\\d):(\\d\\d):([\\d.]+)$", 0, 0, NULL));
    return g_regex_replace(pattern, text, -1, 0, "\\1 \\2h \\3m \\4s", 0, NULL);
}

bool timestamp_refuse(const char *text, SourceLocation location, GError **error)
{
    return source_location_fail(
        location, error,
        "\"%.80s\" is not a time; write 2026-01-31 14:00, seconds since 1970, or an offset such as 1h30m", text);
}

bool timestamp_parse(const char *text, const char *unit, DateOrder order, SourceLocation location, Timestamp *timestamp,
                     GError **error)
{
    double number = 0;
    bool is_bare = units_parse_number(text, &number, NULL);
    if (is_bare && (!unit || number >= 10 * LEAST_EPOCH))
        return read_number(text, number, location, timestamp, error);
    g_auto(GStrv) parts = split_date(text);
    if (parts)
        return read_date(parts, order, location, timestamp, error);
    g_autofree char *whole = is_bare ? g_strconcat(text, " ", unit, NULL) : respell_timedelta(text);
    SimTime time_ns = 0;
    if (!units_parse_time(whole, &time_ns, NULL))
        return timestamp_refuse(whole, location, error);
    *timestamp = (Timestamp){ TIMESTAMP_RELATIVE, sim_seconds(time_ns) };
    return true;
}
