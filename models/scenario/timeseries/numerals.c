#include "models/scenario/timeseries/numerals.h"

#include <string.h>

#include "models/scenario/timeseries/cell_units.h"

#define DIGITS "0123456789"

/* The decimal mark that this number proves; 0 for 1500, 1,500 and 1.500. */
static char mark_shown(const char *text)
{
    size_t lead = strspn(text, DIGITS);
    char first = text[lead];
    if (first != ',' && first != '.')
        return 0;
    if (strspn(text + lead + 1, DIGITS) != 3 || lead == 0 || lead > 3 || *text == '0')
        return first;
    if (text[lead + 4] == ',' || text[lead + 4] == '.')
        return first == ',' ? '.' : ',';
    return 0;
}

static unsigned letter_cases(const RecordedSeries *series)
{
    unsigned cases = CASE_UNKNOWN;
    for (size_t i = 0; i < series->count; i++)
        cases |= cell_units_letter_case(series->readings[i].text);
    return cases;
}

bool numerals_find_marks(Recording *recording, char separator, GError **error)
{
    const Reading *witness = NULL;
    for (const RecordedSeries *series = recording->series; series < recording->series + recording->count; series++) {
        recording->marks_bits |= (letter_cases(series) & CASE_MARKS_BITS) != 0;
        for (const Reading *reading = series->readings; reading < series->readings + series->count; reading++) {
            char mark = mark_shown(reading->text);
            if (mark && witness && mark != recording->decimal_mark)
                return source_location_fail((SourceLocation){ series->location.file, reading->line, reading->column },
                                            error, "\"%.80s\" and \"%.80s\" on line %d mark decimals differently",
                                            reading->text, witness->text, witness->line);
            if (mark && !witness) {
                witness = reading;
                recording->decimal_mark = mark;
            }
        }
    }
    /* Where commas part the cells, a point is a decimal point; a quoted "1,500" is still in doubt. */
    recording->points_are_decimal = separator == ',';
    return true;
}

/* Leaves `plain` with a decimal point, and no mark for thousands. False if the marks are in doubt. */
static bool write_plainly(const Recording *recording, const char *text, GString *plain)
{
    char mark = recording->decimal_mark;
    if (!mark && recording->points_are_decimal)
        mark = '.';
    g_string_truncate(plain, 0);
    for (; *text && strchr(DIGITS ",.' ", *text); text++) {
        if (strchr(",.", *text) && !recording->decimal_mark && *text != mark)
            return false;
        if (g_ascii_isdigit(*text) || *text == mark)
            g_string_append_c(plain, *text == mark ? '.' : *text);
        else if (strspn(text + 1, DIGITS) != 3 || strchr(plain->str, '.'))
            break;
    }
    g_string_append(plain, text);
    return true;
}

double *recording_values(Arena *arena, const Recording *recording, const RecordedSeries *series, const char *unit,
                         ValueParser *parse, const void *context, GError **error)
{
    double *values = arena_alloc(arena, series->count, sizeof *values);
    g_autoptr(GString) plain = g_string_new(NULL);
    OuterUnits outer = { .of_scenario = unit,
                         .small_b_is_bits = recording->marks_bits && letter_cases(series) != CASE_ALL_SMALL };
    for (size_t i = 0; i < series->count; i++) {
        const char *text = series->readings[i].text;
        SourceLocation location = { series->location.file, series->readings[i].line, series->readings[i].column };
        outer.of_title = series->readings[i].unit;
        const char *doubt = write_plainly(recording, text, plain)
                                ? cell_units_complete(plain, outer)
                                : "its mark may be for decimals or thousands; write 1.5 or 1500";
        g_autoptr(GError) cause = NULL;
        if (doubt)
            source_location_fail(location, error, "\"%.80s\" is ambiguous: %s", text, doubt);
        else if (!parse(plain->str, context, &values[i], &cause))
            source_location_fail(location, error, "%.255s: %s", series->label, cause->message);
        else if (values[i] < 0 || values[i] > 1e18)
            source_location_fail(location, error, "%.255s: \"%.80s\" is %s", series->label, text,
                                 values[i] < 0 ? "negative" : "too large");
        else
            continue;
        return NULL;
    }
    return values;
}
