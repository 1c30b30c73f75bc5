#include "analysis/studies/keys.h"

#include <stdlib.h>
#include <string.h>

#include "models/scenario/scenario.h"
#include "sim/util/ids.h"
#include "sim/util/source_location.h"

typedef struct {
    Arena *arena;
    SourceLocation location;
    GPtrArray *texts;
    GError **error;
    KeyUnits units;
} KeyListing;

/* Unlike metric_value_parse, this does not round: a step may be finer than any figure. */
static double number_in(KeyUnits units, MetricUnit unit, const char *text)
{
    static bool (*const parsers[])(const char *, double *, GError **) = {
        [UNIT_RATIO] = units_parse_number,
        [UNIT_SHARE] = units_parse_share,
        [UNIT_BYTES] = units_parse_bytes,
    };
    double number = NAN;
    if (unit == UNIT_RATE)
        return units_parse_rate_in(units.dialect, text, &number, NULL) ? number : NAN;
    if (units.is_rate && (unit == UNIT_SECONDS || unit == UNIT_BYTES))
        return NAN;
    if (unit == UNIT_SECONDS)
        return units_parse_seconds_in(units.dialect, text, &number, NULL) ? number : NAN;
    return parsers[unit](text, &number, NULL) ? number : NAN;
}

/* The first unit in which all the texts can be read. UNIT_RATIO stands for bare numbers. */
static MetricUnit common_unit(KeyUnits units, const char *const *texts, size_t count)
{
    static const MetricUnit tried[] = { UNIT_RATIO, UNIT_SHARE, UNIT_SECONDS, UNIT_BYTES, UNIT_RATE };
    for (size_t unit = 0; unit < G_N_ELEMENTS(tried); unit++) {
        size_t read = 0;
        while (read < count && !isnan(number_in(units, tried[unit], texts[read])))
            read++;
        if (read == count)
            return tried[unit];
    }
    return UNIT_WORD;
}

StudyKey key_of_texts(Arena *arena, const char *name, const char *const *texts, size_t count)
{
    KeyUnits units = key_units(name);
    MetricUnit unit = common_unit(units, texts, count);
    StudyValue *values = arena_alloc(arena, count, sizeof *values);
    bool whole = unit == UNIT_RATIO;
    for (size_t i = 0; i < count; i++) {
        values[i] =
            (StudyValue){ arena_text(arena, texts[i]), unit == UNIT_WORD ? NAN : number_in(units, unit, texts[i]) };
        whole = whole && values[i].number == round(values[i].number);
    }
    return (StudyKey){ arena_text(arena, name), whole ? UNIT_COUNT : unit, values, count };
}

static int compare_values(const void *left, const void *right)
{
    return ORDER_OF(((const StudyValue *)left)->number, ((const StudyValue *)right)->number);
}

void key_sort(StudyKey *key)
{
    qsort((StudyValue *)key->values, key->value_count, sizeof *key->values, compare_values);
}

/* In 1,5gb or 1..4tb nobody means one byte. 0 and -1 are settings' words for none. */
static bool check_units(const KeyListing *listing, const char *const *texts, size_t count)
{
    MetricUnit unit = common_unit(listing->units, texts, count);
    for (size_t i = 0; unit != UNIT_RATIO && unit != UNIT_WORD && i < count; i++)
        if (number_in(listing->units, UNIT_RATIO, texts[i]) > 0)
            return source_location_fail(
                listing->location, listing->error,
                "\"%s\" has no unit, but others have; give each its own, and write decimals like 1.5", texts[i]);
    return true;
}

static bool refuse_count(const KeyListing *listing)
{
    return source_location_fail(listing->location, listing->error, "more than %d values, which is the limit",
                                STUDY_MAX_POINTS);
}

static const char *unit_suffix(const char *text)
{
    const char *suffix = text + strlen(text);
    while (suffix > text && !g_ascii_isdigit(suffix[-1]) && suffix[-1] != '.')
        suffix--;
    return suffix;
}

enum { RANGE_LOW, RANGE_HIGH, RANGE_STEP, RANGE_PARTS };

/* In the largest of the range's own units that gives a whole number, or else in the step's. */
static char *spell(const KeyListing *listing, double number, MetricUnit unit, const char *const *parts)
{
    const char *suffix = "";
    double factor = 0;
    for (int part = RANGE_STEP; part >= RANGE_LOW; part--) {
        g_autofree char *one = g_strconcat("1", unit_suffix(parts[part]), NULL);
        double size = number_in(listing->units, unit, one);
        if (part == RANGE_STEP || (one[1] && size > factor && fmod(number, size) == 0)) {
            suffix = unit_suffix(parts[part]);
            factor = size;
        }
    }
    return arena_printf(listing->arena, "%s%s", units_number("%.14g", number / factor).text, suffix);
}

static bool add_range(const KeyListing *listing, const char *text)
{
    const double slack = 1e-9; /* of a step, for sums such as 0.1 + 0.2 */
    const char *dots = strstr(text, ".."), *high = dots + 2, *colon = strchr(high, ':');
    const char *parts[RANGE_PARTS] = {
        arena_trimmed(listing->arena, text, (size_t)(dots - text)),
        arena_trimmed(listing->arena, high, strcspn(high, ":")),
        colon ? arena_trimmed(listing->arena, colon + 1, strlen(colon + 1)) : "1",
    };
    MetricUnit unit = *high == '.' ? UNIT_WORD : common_unit(listing->units, parts, RANGE_PARTS);
    if (unit == UNIT_WORD)
        return source_location_fail(listing->location, listing->error,
                                    "\"%s\" is not a range, such as 3..12 or 1tb..4tb:512gb", text);
    if (unit != UNIT_RATIO && !colon)
        return source_location_fail(listing->location, listing->error,
                                    "a range with units needs a step, as in 1tb..4tb:512gb");
    if (!check_units(listing, parts, RANGE_PARTS))
        return false;
    double low = number_in(listing->units, unit, parts[RANGE_LOW]),
           step = number_in(listing->units, unit, parts[RANGE_STEP]);
    double span = number_in(listing->units, unit, parts[RANGE_HIGH]) - low;
    if (step <= 0 || span < 0)
        return source_location_fail(listing->location, listing->error, "\"%s\" must rise, by a step above 0", text);
    double steps = floor(span / step + slack);
    if (steps + listing->texts->len >= STUDY_MAX_POINTS)
        return refuse_count(listing);
    for (int i = 0; i <= (int)steps; i++) {
        double number = low + i * step;
        g_ptr_array_add(listing->texts, spell(listing, i > 0 && fabs(number) < step * slack ? 0 : number, unit, parts));
    }
    return true;
}

static bool add_value(const KeyListing *listing, const char *text)
{
    if (!*text)
        return source_location_fail(listing->location, listing->error,
                                    "a value is missing; write an empty one as \"\"");
    const char *digit = text + strspn(text, "+-");
    if (g_ascii_isdigit(digit[*digit == '.']) && strstr(text, ".."))
        return add_range(listing, text);
    g_ptr_array_add(listing->texts, (char *)text);
    return listing->texts->len <= STUDY_MAX_POINTS || refuse_count(listing);
}

/* As with --set, a value is YAML only if it starts with a bracket or a quote. */
static size_t value_length(const char *text)
{
    const char *at = text + strspn(text, " \t");
    if (!*at || !strchr("[{\"'", *at))
        return strcspn(text, ",");
    int depth = 0;
    for (char quote = 0; *at && (quote || depth > 0 || *at != ','); at++) {
        if (quote == '"' && *at == '\\' && at[1])
            at++;
        else if (quote && *at == quote)
            quote = 0;
        else if (!quote && strchr("\"'", *at) && (at == text || !g_ascii_isalnum(at[-1])))
            quote = *at;
        else if (!quote)
            depth += (strchr("[{", *at) != NULL) - (strchr("]}", *at) != NULL);
    }
    return (size_t)(at - text);
}

static bool check_distinct(const KeyListing *listing, const StudyKey *key)
{
    for (const StudyValue *value = key->values; value < key->values + key->value_count; value++)
        for (const StudyValue *earlier = key->values; earlier < value; earlier++)
            if (key->unit == UNIT_WORD ? strcmp(earlier->text, value->text) == 0 : earlier->number == value->number)
                return source_location_fail(listing->location, listing->error, "the value \"%s\" is given twice",
                                            value->text);
    return true;
}

bool key_parse(Arena *arena, const char *flag, const char *typed, StudyKey *key, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(typed, -1);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    const char *at = strchr(valid, '=');
    const char *name = at ? arena_trimmed(arena, valid, (size_t)(at - valid)) : "";
    KeyListing listing = {
        arena, { .file = arena_printf(arena, "%s %s", flag, *name ? name : valid) }, texts, error, key_units(name)
    };
    if (!at || !*name || strcmp(valid, typed) != 0)
        return source_location_fail(listing.location, error,
                                    "expected KEY=VALUES in UTF-8, as in nodes.data.count=6..12");
    while (*at++) {
        size_t length = value_length(at);
        if (!add_value(&listing, arena_trimmed(arena, at, length)))
            return false;
        at += length;
    }
    *key = key_of_texts(arena, name, (const char *const *)texts->pdata, texts->len);
    return check_units(&listing, (const char *const *)texts->pdata, texts->len) && check_distinct(&listing, key);
}

char *key_doubt(const char *flag, const char *typed, const StudyKey *key)
{
    static const char pattern[] = "(?<=[=,])0,\\d+[a-zA-Z%][^,]*|"    /* 0,5gb */
                                  "(?<=[=,])(0|[1-9]\\d*),0\\d[^,]*|" /* 1,000 */
                                  "(?<=:)\\d+,\\d(?=,|$)";            /* a step of 2,5 */
    g_autoptr(GRegex) one_number = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (key->unit == UNIT_WORD || !g_regex_match(one_number, typed, 0, &match))
        return NULL;
    g_autofree char *part = g_match_info_fetch(match, 0);
    return g_strdup_printf("%s %s: \"%s\" is read as two values; if it is one, write it like 0.5 or 1000", flag,
                           key->name, part);
}
