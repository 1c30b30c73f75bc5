#include "models/import/dump.h"

#include <math.h>
#include <string.h>

enum { MOST_PASTED_LINES = 50 };

Place dump_place(const Dump *dump, const char *at)
{
    Place place = { dump->name, 1, 1 };
    for (const char *c = dump->text; c < at; c++) {
        place.line += *c == '\n';
        place.column = *c == '\n' ? 1 : place.column + 1;
    }
    return place;
}

/* Moves to the next character that is not a space, and returns it; 0 at the end. */
static int peek(const Dump *dump, const char **at)
{
    const char *end = dump->text + dump->length;
    while (*at < end && g_ascii_isspace(**at))
        ++*at;
    return *at < end ? **at : 0;
}

const char *dump_find_json(const Dump *dump)
{
    const char *at = dump->text, *end = dump->text + dump->length;
    for (int line = 0; at && line < MOST_PASTED_LINES && peek(dump, &at); line++) {
        const char *after = at + 1;
        int next = peek(dump, &after);
        /* A prompt may start with a bracket too. */
        if ((*at == '{' && strchr("\"}", next)) || (*at == '[' && strchr("{]\"", next)))
            return at;
        at = memchr(at, '\n', (size_t)(end - at));
    }
    return NULL;
}

bool dump_check_end(const Dump *dump, const char *at, GError **error)
{
    const char *more = dump_find_json(&(Dump){ .text = at, .length = (size_t)(dump->text + dump->length - at) });
    return !more ||
           place_fail(dump_place(dump, more), error, "a second reply starts here; save each in a file of its own");
}

static bool refuse_json(const Dump *dump, const char *at, const char *cause, bool may_be_cut, GError **error)
{
    const char *rest = at;
    if (!may_be_cut || peek(dump, &rest))
        return place_fail(dump_place(dump, at), error, "the JSON is broken: %s", cause);
    return place_fail(dump_place(dump, at), error, "the file is truncated: its JSON stops here; save it again");
}

json_t *dump_parse_json(const Dump *dump, const char **at, GError **error)
{
    json_error_t fault;
    json_t *json = json_loadb(*at, (size_t)(dump->text + dump->length - *at),
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault);
    if (!json && json_error_code(&fault) == json_error_numeric_overflow) /* an unsigned 64-bit count */
        json = json_loadb(*at, (size_t)(dump->text + dump->length - *at),
                          JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &fault);
    *at += fault.position;
    if (!json)
        refuse_json(dump, *at, fault.text,
                    json_error_code(&fault) == json_error_premature_end_of_input || !strchr("]}", (*at)[-1]), error);
    return json;
}

static bool expect(const Dump *dump, const char **at, char mark, GError **error)
{
    if (peek(dump, at) != mark)
        return refuse_json(dump, *at, "a brace, comma or colon is missing", true, error);
    ++*at;
    return true;
}

bool dump_each_member(const Dump *dump, const char **at, DumpMember *read, void *context, GError **error)
{
    if (!expect(dump, at, '{', error))
        return false;
    for (bool first = true; peek(dump, at) != '}'; first = false) {
        if (!first && !expect(dump, at, ',', error))
            return false;
        g_autoptr(json_t) key = dump_parse_json(dump, at, error);
        if (key && !json_is_string(key))
            return refuse_json(dump, *at, "a key is not text", false, error);
        if (!key || !expect(dump, at, ':', error) || !read(dump, json_string_value(key), at, context, error))
            return false;
    }
    return expect(dump, at, '}', error);
}

json_t *json_at(const json_t *json, const char *path)
{
    size_t length = strcspn(path, "/");
    json_t *value = json_object_getn(json, path, length);
    return value && path[length] ? json_at(value, path + length + 1) : value;
}

const char *json_text_at(const json_t *json, const char *path)
{
    return json_string_value(json_at(json, path));
}

double json_number_at(const json_t *json, const char *path)
{
    const json_t *value = json_at(json, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *json_find_non_number(const json_t *json, const char *const *paths)
{
    for (; *paths; paths++) {
        const json_t *value = json_at(json, *paths);
        if (value && !json_is_number(value) && !json_is_null(value))
            break;
    }
    return *paths;
}

bool json_true_at(const json_t *json, const char *path)
{
    const char *text = json_text_at(json, path);
    return text ? g_ascii_strcasecmp(text, "true") == 0 : json_is_true(json_at(json, path));
}
