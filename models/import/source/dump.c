#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memmem
#include "models/import/source/dump.h"

#include <errno.h>
#include <string.h>

SourceLocation dump_location(const Dump *dump, const char *at)
{
    SourceLocation location = { dump->file ? dump->file : dump->name, dump->line, dump->column };
    for (const char *c = dump->text; c < at; c++) {
        bool ends_line = *c == '\n' || (*c == '\r' && (c + 1 == at || c[1] != '\n'));
        location.line += ends_line && location.line < G_MAXINT;
        location.column = ends_line ? 1 : location.column + (location.column < G_MAXINT);
    }
    return location;
}

#define NUMBERED " (reply "

char *dump_name(const char *file, unsigned number)
{
    return number > 1 ? g_strdup_printf("%s" NUMBERED "%u)", file, number) : g_strdup(file);
}

bool dump_is_beside(const Dump *dump, const char *name)
{
    return !g_str_equal(name, dump->name) && g_str_has_prefix(name, dump->file) &&
           (!name[strlen(dump->file)] || g_str_has_prefix(name + strlen(dump->file), NUMBERED));
}

int dump_peek(const Dump *dump, const char **at)
{
    const char *end = dump->text + dump->length;
    while (*at < end && g_ascii_isspace(**at))
        ++*at;
    return *at < end ? **at : 0;
}

static bool refuse_json(const Dump *dump, const char *at, const char *cause, bool may_be_cut, GError **error)
{
    const char *rest = at;
    bool has_curly_quote = dump_find(dump, dump->text, "“") || dump_find(dump, dump->text, "”");
    if (!may_be_cut || dump_peek(dump, &rest))
        return source_location_fail(
            dump_location(dump, at), error, "the JSON is broken: %s%s", cause,
            has_curly_quote ? "; a string that starts with a straight quote must not end with a curly one" : "");
    return source_location_fail(dump_location(dump, at), error,
                                "the file is truncated: its JSON stops here; save it again");
}

json_t *dump_parse_json(const Dump *dump, const char **at, GError **error)
{
    const size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES;
    size_t length = MIN((size_t)(dump->text + dump->length - *at), G_MAXINT / 2 + 1); /* Jansson counts in int */
    json_error_t fault;
    errno = 0;
    json_t *json = json_loadb(*at, length, flags, &fault);
    if (!json && json_error_code(&fault) == json_error_numeric_overflow) /* an unsigned 64-bit count */
        json = json_loadb(*at, length, flags | JSON_DECODE_INT_AS_REAL, &fault);
    bool lacks_memory = errno == ENOMEM; /* which Jansson does not report */
    *at += fault.position;
    if (json)
        return json;
    if (lacks_memory)
        input_error(dump->name, error, "its JSON does not fit in memory");
    else if (json_error_code(&fault) == json_error_stack_overflow)
        source_location_fail(dump_location(dump, *at), error, "the JSON is nested past the limit of %d levels",
                             JSON_PARSER_MAX_DEPTH);
    else
        refuse_json(dump, *at, fault.text,
                    json_error_code(&fault) == json_error_premature_end_of_input || !strchr("]}", (*at)[-1]), error);
    return NULL;
}

bool dump_skip_value(const Dump *dump, const char **at, GError **error)
{
    g_autoptr(json_t) unused = dump_parse_json(dump, at, error);
    return unused != NULL;
}

static bool expect(const Dump *dump, const char **at, char mark, GError **error)
{
    if (dump_peek(dump, at) != mark)
        return refuse_json(dump, *at, "a bracket, comma or colon is missing", true, error);
    ++*at;
    return true;
}

bool dump_each_member(const Dump *dump, const char **at, DumpMember *read, void *context, GError **error)
{
    if (!expect(dump, at, '{', error))
        return false;
    g_autoptr(json_t) keys = json_object();
    for (bool first = true; dump_peek(dump, at) != '}'; first = false) {
        if (!first && !expect(dump, at, ',', error))
            return false;
        g_autoptr(json_t) key = dump_parse_json(dump, at, error);
        if (key && !json_is_string(key))
            return refuse_json(dump, *at, "a key is not text", false, error);
        if (key && json_object_get(keys, json_string_value(key)))
            return source_location_fail(dump_location(dump, *at), error,
                                        "the JSON is broken: duplicate object key \"%.80s\"", json_string_value(key));
        json_object_set_new(keys, json_string_value(key), json_null());
        if (!key || !expect(dump, at, ':', error) || !read(dump, json_string_value(key), at, context, error))
            return false;
    }
    return expect(dump, at, '}', error);
}

bool dump_each_item(const Dump *dump, const char **at, DumpItem *read, void *context, GError **error)
{
    if (!expect(dump, at, '[', error))
        return false;
    for (bool first = true; dump_peek(dump, at) != ']'; first = false) {
        if (!first && !expect(dump, at, ',', error))
            return false;
        dump_peek(dump, at);
        if (!read(dump, at, context, error))
            return false;
    }
    return expect(dump, at, ']', error);
}

const char *dump_find(const Dump *dump, const char *at, const char *part)
{
    return memmem(at, (size_t)(dump->text + dump->length - at), part, strlen(part));
}

bool dump_has_line(const Dump *dump, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    return g_regex_match_full(regex, dump->text, (gssize)dump->length, 0, 0, NULL, NULL);
}

size_t dump_count(const Dump *dump, const char *part, size_t most)
{
    size_t count = 0;
    for (const char *at = dump->text; count <= most && (at = dump_find(dump, at, part)); at++)
        count++;
    return count;
}
