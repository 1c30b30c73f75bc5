/* The readers of single values that input.h declares. */
#include <string.h>

#include "models/scenario/loader.h"
#include "sim/units.h"

/* Such text is allowed, but is more often a slip. */
static void note_doubtful_word(Input input, const char *word)
{
    if (input.loader && strchr(word, ';'))
        loader_note(input, ";", "\"%.80s\" is read as one value; commas part several, as in [a, b]", word);
    if (input.loader && (g_str_has_prefix(word, "“") || g_str_has_prefix(word, "‘") || g_str_has_prefix(word, "„")))
        loader_note(input, "“",
                    "the curly quotes of %.80s are part of the value; remove them, or write \"straight\" ones", word);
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
    note_doubtful_word(input, input.tree->text);
    return read_text(input, target);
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
    if (!read_text(input, target))
        return false;
    note_doubtful_word(input, input.tree->text);
    return true;
}

Words words_of(Arena *arena, const GPtrArray *texts)
{
    return (Words){ arena_copy(arena, texts->pdata, texts->len, sizeof(char *)), texts->len };
}

bool read_words(Input input, void *target)
{
    if (input.tree->kind != TREE_TEXT)
        return read_each(input, read_word, target);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (const char *rest = input.tree->text; *rest;) {
        size_t length = strcspn(rest, ",");
        char *word = arena_trimmed(input.arena, rest, length);
        note_doubtful_word(input, word);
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
    bool (*parse)(const char *text, double *value, GError **error);
    Quantity (*format)(double value);
} Measure;

static Quantity format_number(double value)
{
    Quantity quantity = { "" };
    g_ascii_formatd(quantity.text, sizeof quantity.text, "%.10g", value);
    return quantity;
}

static bool parse_seconds(const char *text, double *seconds, GError **error)
{
    SimTime time_ns = 0;
    bool parsed = units_parse_time(text, &time_ns, error);
    *seconds = sim_seconds(time_ns);
    return parsed;
}

static const Measure numbers = { "a number", units_parse_number, format_number };
static const Measure sizes = { "a size, such as 30gb", units_parse_bytes, units_bytes };
static const Measure rates = { "a rate, such as 40mb/s", units_parse_rate, units_rate };
static const Measure times = { "a time, such as 10m", parse_seconds, units_time };
static const Measure shares = { "a share, such as 85%", units_parse_share, units_percent };

/* Letter case makes no difference to a unit, though elsewhere it does to these. */
static void note_doubtful_unit(Input input, const Measure *measure, double value)
{
    static const struct {
        const Measure *measure;
        const char *ending, *advice;
    } doubts[] = {
        { &rates, "Gb/s", "for bits, write gbit/s" },
        { &rates, "Mb/s", "for bits, write mbit/s" },
        { &rates, "Gb", "for bits, write gbit" },
        { &rates, "Mb", "for bits, write mbit" },
        { &times, "M", "M is minutes, and a month is 30d" },
    };
    for (size_t i = 0; input.loader && i < G_N_ELEMENTS(doubts); i++)
        if (doubts[i].measure == measure && g_str_has_suffix(input.tree->text, doubts[i].ending))
            loader_note(input, doubts[i].ending, "%.80s is read as %s; %s", input.tree->text,
                        measure->format(value).text, doubts[i].advice);
}

static bool read_measure(Input input, const Measure *measure, double *value)
{
    if (input.tree->kind != TREE_TEXT)
        return input_fail_form(input, measure->what);
    const char *text = input.tree->text;
    g_autoptr(GError) cause = NULL;
    if (!measure->parse(text, value, &cause))
        return input_fail(input, "%s", cause->message);

    note_doubtful_unit(input, measure, *value);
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

/* Parsed twice, because seconds in a double would lose nanoseconds. */
bool read_time(Input input, void *target)
{
    double seconds = 0;
    return read_measure(input, &times, &seconds) && units_parse_time(input.tree->text, target, NULL);
}

static bool read_share_or(Input input, const Measure *measure, ShareOrBytes *result)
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
