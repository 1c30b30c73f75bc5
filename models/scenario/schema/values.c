/* The readers of single values that input.h declares. */
#include <string.h>

#include "models/scenario/schema/loader.h"
#include "sim/util/units.h"

/* YAML knows only straight quotes, so curly ones would become a part of the value. */
static bool check_quotes(Input input, const char *word)
{
    gunichar first = g_utf8_get_char(word);
    bool is_curly = first && g_utf8_strchr("“”„‘’‚«»", -1, first);
    return !is_curly || input.tree->is_quoted ||
           input_fail(input,
                      "the curly quotes of %.80s would be a part of the value; remove them, or write "
                      "\"straight\" ones",
                      word);
}

bool input_check_semicolons(Input input)
{
    return input.tree->kind != TREE_TEXT || input.tree->is_quoted || !strchr(input.tree->text, ';') ||
           input_fail(input, "\"%.80s\" is ambiguous; write a list, [a, b], or \"a;b\" in quotes for one value",
                      input.tree->text);
}

bool read_text(Input input, void *target)
{
    *(const char **)target = input.tree->text;
    return input.tree->kind == TREE_TEXT || input_fail_form(input, "one value");
}

bool read_name(Input input, void *target)
{
    if (input.tree->kind != TREE_TEXT || !*input.tree->text)
        return input_fail_form(input, "a name");
    if (strlen(input.tree->text) > SCENARIO_MAX_NAME_BYTES)
        return input_fail(input, "a name is longer than the limit of %d bytes", SCENARIO_MAX_NAME_BYTES);
    return check_quotes(input, input.tree->text) && read_text(input, target);
}

static bool read_each(Input input, Reader *read_item, Words *words)
{
    bool is_list = input.tree->kind == TREE_LIST;
    size_t count = is_list ? input.tree->count : 1;
    const char **items = arena_alloc(input.arena, count, sizeof *items);
    *words = (Words){ items, count };
    for (size_t i = 0; i < count; i++)
        if (!read_item(is_list ? input_item(input, i) : input, &items[i]))
            return false;
    return true;
}

bool read_names(Input input, void *target)
{
    if (input.tree->kind == TREE_LIST && input.tree->count == 0)
        return input_fail(input, "the list is empty");
    return read_each(input, read_name, target);
}

static bool read_word(Input input, void *target)
{
    return read_text(input, target) && check_quotes(input, input.tree->text) && input_check_semicolons(input);
}

Words words_of(Arena *arena, const GPtrArray *texts)
{
    return (Words){ arena_copy(arena, texts->pdata, texts->len, sizeof(char *)), texts->len };
}

bool read_words(Input input, void *target)
{
    if (input.tree->kind != TREE_TEXT)
        return read_each(input, read_word, target);
    if (!input_check_semicolons(input))
        return false;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (const char *rest = input.tree->text; *rest;) {
        size_t length = strcspn(rest, ",");
        char *word = arena_trimmed(input.arena, rest, length);
        if (!check_quotes(input, word))
            return false;
        if (*word)
            g_ptr_array_add(words, word);
        if (words->len > SCENARIO_MAX_WORDS)
            return input_fail(input, "more than the limit of %d words", SCENARIO_MAX_WORDS);
        rest += length + (rest[length] == ',');
    }
    *(Words *)target = words_of(input.arena, words);
    return true;
}

const char *const flag_words[] = { "false", "true", "no", "yes", "off", "on", NULL };

bool read_flag(Input input, void *target)
{
    int index = 0;
    if (!input_choose(input, flag_words, &index))
        return false;
    *(bool *)target = index % 2;
    return true;
}

typedef struct {
    const char *what;
    bool (*parse)(UnitsDialect dialect, const char *text, double *value, GError **error);
    Quantity (*format)(double value);
} QuantityKind;

static Quantity format_number(double value)
{
    return units_number("%.10g", value);
}

#define IN_ANY_DIALECT(name, parser)                                                                                   \
    static bool name(UnitsDialect dialect G_GNUC_UNUSED, const char *text, double *value, GError **error)              \
    {                                                                                                                  \
        return parser(text, value, error);                                                                             \
    }
IN_ANY_DIALECT(parse_number, units_parse_number)
IN_ANY_DIALECT(parse_bytes, units_parse_bytes)
IN_ANY_DIALECT(parse_share, units_parse_share)

static const QuantityKind numbers = { "a number", parse_number, format_number };
static const QuantityKind sizes = { "a size, such as 30gb", parse_bytes, units_bytes };
static const QuantityKind rates = { "a rate, such as 40mb/s", units_parse_rate_in, units_rate };
static const QuantityKind times = { "a time, such as 10m", units_parse_seconds_in, units_time };
static const QuantityKind shares = { "a share, such as 85%", parse_share, units_percent };

static bool read_measure(Input input, const QuantityKind *measure, double *value)
{
    if (input.tree->kind != TREE_TEXT)
        return input_fail_form(input, measure->what);
    const char *text = input.tree->text;
    g_autoptr(GError) cause = NULL;
    if (!measure->parse(input.dialect, text, value, &cause))
        return input_fail(input, "%s", cause->message);

    Range range = input.range;
    double most = range.most != 0 ? range.most : INPUT_LARGEST;
    if (*value < range.least || (range.above_least && *value == range.least))
        return input_fail(input, "%.80s is too small: it must be %s %s", text, range.above_least ? "above" : "at least",
                          measure->format(range.least).text);
    if (*value > most)
        return input_fail(input, "%.80s is too large: the limit is %s", text, measure->format(most).text);
    return true;
}

static bool is_number(const Tree *tree)
{
    return units_parse_number(tree->text, &(double){ 0 }, NULL);
}

/* Before a decimal comma, a point can only mark thousands. */
static bool may_be_one_number(const Tree *before, const Tree *after)
{
    if (!tree_is_split_by_comma(before, after))
        return false;
    const char *point = strchr(before->text, '.');
    return !point || (strlen(point) == strlen(".000") && !strchr(after->text, '.'));
}

bool input_check_commas(Input list)
{
    Tree *const *items = list.tree->items;
    size_t count = list.tree->count;
    bool in_pairs = count > 2 && count % 2 == 0;
    for (size_t i = 1; in_pairs && i < count; i++)
        in_pairs = may_be_one_number(items[i - 1], items[i]) == (i % 2 == 1);
    for (size_t i = 1; i < count; i++)
        if (may_be_one_number(items[i - 1], items[i]) && is_number(items[i - 1]) && (in_pairs || !is_number(items[i])))
            return input_fail(input_item(list, i - 1),
                              "\"%.80s,%.80s\" is ambiguous: write 1.5 for a decimal, or a space between two values",
                              items[i - 1]->text, items[i]->text);
    return true;
}

bool read_number(Input input, void *target)
{
    return read_measure(input, &numbers, target);
}

bool read_bytes(Input input, void *target)
{
    return read_measure(input, &sizes, target);
}

bool read_rate(Input input, void *target)
{
    return read_measure(input, &rates, target);
}

bool read_count(Input input, void *target)
{
    input.range.least = MAX(input.range.least, -INT32_MAX);
    input.range.most = input.range.most != 0 ? MIN(input.range.most, INT32_MAX) : INT32_MAX;
    double value = 0;
    if (!read_number(input, &value))
        return false;
    if (value != floor(value))
        return input_fail_form(input, "a whole number");
    const char *point = strchr(input.tree->text, '.');
    if (point && value != 0 && g_str_equal(point, ".000"))
        return input_fail(input, "\"%.80s\" is ambiguous: a point may mark decimals or thousands; write only digits",
                          input.tree->text);
    *(int *)target = (int)value;
    return true;
}

bool read_id(Input input, void *target)
{
    return (input.tree->kind == TREE_TEXT &&
            g_ascii_string_to_unsigned(input.tree->text, 10, 1, UINT64_MAX, target, NULL)) ||
           input_fail_form(input, "an id, which is a whole number from 1 on");
}

/* Parsed twice, because seconds in a double would lose nanoseconds. */
bool read_time(Input input, void *target)
{
    double seconds = 0;
    return read_measure(input, &times, &seconds) && units_parse_time_in(input.dialect, input.tree->text, target, NULL);
}

static bool read_share_or(Input input, const QuantityKind *measure, ShareOrBytes *result)
{
    const char *text = input.tree->kind == TREE_TEXT ? input.tree->text : "";
    double bare = -1;
    bool is_bare = units_parse_number(text, &bare, NULL);
    if (is_bare && bare > 1 && bare <= 100)
        return input_fail(input, "\"%.80s\" is ambiguous; write %.80s%%, or give a unit", text, text);
    result->is_share = strchr(text, '%') || (is_bare && bare >= 0 && bare <= 1);
    if (result->is_share)
        input.range = (Range){ .most = 1, .above_least = input.range.above_least || input.range.least > 0 };
    return read_measure(input, result->is_share ? &shares : measure, &result->value);
}

bool read_share_or_bytes(Input input, void *target)
{
    return read_share_or(input, &sizes, target);
}

bool read_share_or_rate(Input input, void *target)
{
    return read_share_or(input, &rates, target);
}
