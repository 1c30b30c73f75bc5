/* Splits a line of `expect` into its key, comparison and value. */
#include <string.h>

#include "models/scenario/expect_line.h"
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

bool expectation_parse(Arena *arena, const char *text, Expectation *line)
{
    Tree *tree = tree_new(arena, TREE_TEXT, arena_text(arena, text), (SourceLocation){ .file = "expect" });
    return read_expectation((Input){ .tree = tree, .arena = arena }, line);
}

static bool is_on_many_runs(const Expectation *line)
{
    g_autofree char *head = g_strndup(line->key, strcspn(line->key, "."));
    return g_str_equal(head, LOSS_CHANCE_KEY) || g_str_equal(head, RECOVERY_TAIL_KEY);
}

void expectations_sort_out(Input list, const Expectation *lines, Scenario *scenario)
{
    Expectation *of_one = arena_alloc(list.arena, list.tree->count, sizeof *of_one);
    Expectation *of_many = arena_alloc(list.arena, list.tree->count, sizeof *of_many);
    for (size_t i = 0; i < list.tree->count; i++) {
        if (is_on_many_runs(&lines[i])) {
            of_many[scenario->risk_line_count++] = lines[i];
            loader_note(input_item(list, i), NULL, "%s" RISK_LINE_NOTE, lines[i].line);
        } else {
            of_one[scenario->expectation_count++] = lines[i];
        }
    }
    scenario->expectations = of_one;
    scenario->risk_lines = of_many;
}
