/* Splits a line of `expect` into its key, comparison and value. */
#include <string.h>

#include "models/scenario/schema/loader.h"

enum { MOST_LINE_BYTES = 1000 };

static const char *unquoted(Arena *arena, const char *text)
{
    size_t length = strlen(text);
    return length > 2 && strchr("\"'", *text) && text[length - 1] == *text ? arena_trimmed(arena, text + 1, length - 2)
                                                                           : text;
}

bool read_expectation(Input input, void *target)
{
    static const char *const comparisons[] = {
        [COMPARE_LT] = "<",
        [COMPARE_LE] = "<=",
        [COMPARE_EQ] = "==",
        [COMPARE_NE] = "!=",
        [COMPARE_GE] = ">=",
        [COMPARE_GT] = ">",
        NULL,
    };
    const char *line = input.tree->kind == TREE_TEXT ? input.tree->text : "";
    const char *sign = line + strcspn(line, "<>=!");
    const char *value = sign + strspn(sign, "<>=!");
    if (strlen(line) > MOST_LINE_BYTES)
        return input_fail(input, "a line is longer than the limit of %d bytes", MOST_LINE_BYTES);
    if (sign == line || !*value)
        return input_fail_form(input, "KEY OP VALUE, as in recovery_time < 90m");

    Input comparison = input;
    comparison.tree = tree_new(input.arena, TREE_TEXT, arena_trimmed(input.arena, sign, (size_t)(value - sign)),
                               input.tree->location);
    comparison.error = NULL;
    int index = 0;
    if (!input_choose(comparison, comparisons, &index))
        return input_fail(input, "unknown comparison \"%.80s\" (known: <, <=, ==, !=, >=, >)", comparison.tree->text);
    /* What follows a dot may be a name, which keeps its letter case. */
    char *key = arena_trimmed(input.arena, line, (size_t)(sign - line));
    for (char *letter = key; *letter && *letter != '.'; letter++)
        *letter = g_ascii_tolower(*letter);
    *(Expectation *)target = (Expectation){
        .location = input.tree->location,
        .line = line,
        .key = key,
        .comparison = (Comparison)index,
        .value = unquoted(input.arena, arena_trimmed(input.arena, value, strlen(value))),
    };
    return true;
}
