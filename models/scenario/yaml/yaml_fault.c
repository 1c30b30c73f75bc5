#include "models/scenario/yaml/yaml_fault.h"

#include <string.h>

enum { MOST_OF_A_LINE = 200 };

SourceLocation yaml_location(SourceLocation origin, yaml_mark_t mark)
{
    /* Without a line the column is not shown, but it still tells [1,5gb] from [1, 5gb]. */
    return (SourceLocation){ origin.file, origin.line ? (int)mark.line + 1 : 0, (int)mark.column + 1 };
}

/* libyaml gives a fault in the encoding as an offset only. */
static yaml_mark_t mark_at(const char *text, size_t offset)
{
    yaml_mark_t mark = { 0 };
    for (size_t i = 0; i < offset; i++) {
        mark.line += text[i] == '\n';
        mark.column = text[i] == '\n' ? 0 : mark.column + 1;
    }
    return mark;
}

static char *line_at(const char *text, size_t length, size_t number)
{
    size_t start = 0;
    for (; start < length && number > 0; start++)
        number -= text[start] == '\n';
    char *line = g_strndup(text + start, MIN(length - start, MOST_OF_A_LINE));
    line[strcspn(line, "\r\n")] = '\0';
    return g_strstrip(line);
}

/* For a line that was pasted along with the YAML, or that is in another language. libyaml stops at it or at the next.
 */
static const char *advice_on_lines(const char *text, size_t length, size_t last)
{
    static const struct {
        const char *pattern, *advice;
    } hints[] = {
        { "^```", "remove the ``` lines" },
        { "^(\\$ |(GET|PUT|POST) |curl |\\S+@\\S+[$#] |PS \\S+> )",
          "remove the command that was pasted with the text" },
        { "^[\\w.-]+ *=", "write \"key: value\" for \"key = value\", and \"section:\" for TOML's [section]" },
    };
    for (size_t number = last > 0 ? last - 1 : 0; number <= last; number++) {
        g_autofree char *line = line_at(text, length, number);
        for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
            if (g_regex_match_simple(hints[i].pattern, line, G_REGEX_RAW, 0))
                return hints[i].advice;
    }
    return NULL;
}

static const char *advice_on_cause(const char *cause)
{
    static const struct {
        const char *sign, *advice;
    } hints[] = {
        { "alias", "a glob that starts with * needs quotes" },
        { "tab character", "indent with spaces, not tabs" },
        { "cannot start any token", "indent with spaces, not tabs, and quote text that starts with a symbol" },
        { "mapping values", "check the indentation, quote text that holds \": \", and start a title with #" },
        { "flow", "check that every bracket is closed" },
        { "escape", "write the character itself, and a \\ within 'single quotes'" },
        { "quoted", "check that every quote is closed" },
        { "", "check the indentation, and the space after each colon" },
    };
    size_t hint = 0;
    while (!strstr(cause, hints[hint].sign))
        hint++;
    return hints[hint].advice;
}

bool yaml_fault_refuse(const yaml_parser_t *parser, const char *text, size_t length, SourceLocation origin,
                       GError **error)
{
    g_assert(parser->error != YAML_MEMORY_ERROR);
    if (parser->error == YAML_READER_ERROR)
        return source_location_fail(yaml_location(origin, mark_at(text, MIN(parser->problem_offset, length))), error,
                                    "this is not UTF-8 text (%s); save the file as UTF-8", parser->problem);
    g_autofree char *cause = parser->context ? g_strdup_printf("%s %s from line %zu", parser->problem, parser->context,
                                                               parser->context_mark.line + 1)
                                             : g_strdup(parser->problem);
    const char *advice = advice_on_lines(text, length, parser->problem_mark.line);
    return source_location_fail(yaml_location(origin, parser->problem_mark), error, "bad YAML: %s; %s", cause,
                                advice ? advice : advice_on_cause(cause));
}
