#include "models/import/source/pasted_json.h"

#include <string.h>

static bool has_at(const char *at, const char *end, const char *part)
{
    return (size_t)(end - at) >= strlen(part) && memcmp(at, part, strlen(part)) == 0;
}

/* The bytes of the double quote at `at`, straight or curly; otherwise 0. */
static size_t quote_length(const char *at, const char *end)
{
    static const char *const curly[] = { "“", "”", "„", "″" };
    if (at < end && *at == '"')
        return 1;
    for (size_t i = 0; at < end && *at == *curly[0] && i < G_N_ELEMENTS(curly); i++)
        if (has_at(at, end, curly[i]))
            return strlen(curly[i]);
    return 0;
}

static size_t triple_quote_length(const char *at, const char *end)
{
    size_t length = 0;
    for (int i = 0; i < 3; i++) {
        size_t one = quote_length(at + length, end);
        if (one == 0)
            return 0;
        length += one;
    }
    return length;
}

#define HARD_SPACE "\u00a0"

static const char *skip(const char *at, const char *end, const char *spaces)
{
    while (at < end && (strchr(spaces, *at) || has_at(at, end, HARD_SPACE)))
        at = g_utf8_next_char(at);
    return at;
}

const char *pasted_json_start(const char *at, const char *end)
{
    at = skip(at, end, " \t");
    if (at == end || (*at != '{' && *at != '['))
        return NULL;
    /* A prompt may start with a bracket too. */
    const char *next = skip(at + 1, end, " \t\r\n");
    return next == end || quote_length(next, end) > 0 || strchr(*at == '{' ? "}" : "{]", *next) ? at : NULL;
}

/* Cluster settings are short enough to stand in a command or a sentence, and must not be lost with it. */
static bool starts_settings(const char *at, const char *end)
{
    if (*at != '{')
        return false;
    at = skip(at + 1, end, " \t");
    size_t quote = quote_length(at, end);
    return quote > 0 && (has_at(at + quote, end, "persistent") || has_at(at + quote, end, "transient") ||
                         has_at(at + quote, end, "acknowledged"));
}

const char *pasted_json_after_label(const char *at, const char *stop, const char *end, bool is_prompt)
{
    if (pasted_json_is_piece(at, stop))
        return NULL;
    for (at++; at < stop; at++) {
        if (starts_settings(at, end))
            return at;
        if (*at == ' ' && (is_prompt || at[-1] == ':') && at + 2 < stop && at[1] != ' ' && at[2] != ']' &&
            at[2] != '}' && pasted_json_start(at, end))
            return at + 1;
    }
    return NULL;
}

static bool is_quote_of_key(const char *at, const char *end)
{
    return at < end && (*at == '\'' || quote_length(at, end) > 0 || has_at(at, end, "‘") || has_at(at, end, "’"));
}

bool pasted_json_is_piece(const char *at, const char *end)
{
    at = skip(at, end, " \t#>"); /* as a mail or a comment quotes it */
    if (at < end && *at == ',')  /* unless it is a spreadsheet's row */
        return pasted_json_start(at + 1, end) != NULL;
    if (at < end && strchr("]}", *at))
        return skip(at, end, " \t,]}") == end;
    if (at < end && *at == '{' && skip(at + 1, end, " \t") == end)
        return true;
    at = skip(at, end, " \t[{");
    if (!is_quote_of_key(at, end))
        return false;
    do
        at = g_utf8_next_char(at);
    while (at < end && !is_quote_of_key(at, end));
    at = at < end ? skip(g_utf8_next_char(at), end, " \t") : end;
    return at < end && *at == ':';
}

typedef struct {
    const char *at, *end;
    const char *copied; /* the text before it is in `mended` */
    GString *mended;
} JsonScan;

/* Moves past `length` bytes, for which the mended text has `text`. */
static void replace(JsonScan *scan, size_t length, const char *text)
{
    g_string_append(g_string_append_len(scan->mended, scan->copied, scan->at - scan->copied), text);
    scan->copied = scan->at += length;
}

/* Dev Tools prints a string that would need escapes as it is, between triple quotes. */
static void pass_raw_string(JsonScan *scan)
{
    replace(scan, triple_quote_length(scan->at, scan->end), "\"");
    g_autoptr(GString) closing = g_string_new("\"");
    while (scan->at < scan->end) {
        size_t length = triple_quote_length(scan->at, scan->end);
        if (length > 0 && quote_length(scan->at + length, scan->end) == 0) {
            replace(scan, length, closing->str);
            return;
        }
        if (*scan->at == '\n')
            g_string_append_c(closing, '\n');
        char escape[sizeof "\\u0000"];
        if (*scan->at == '"' || *scan->at == '\\' || g_ascii_iscntrl(*scan->at)) {
            g_snprintf(escape, sizeof escape, "\\u%04x", (unsigned)*scan->at);
            replace(scan, 1, escape);
        } else {
            scan->at++;
        }
    }
}

/* Between straight quotes, curly ones are the string's own text. */
static void pass_string(JsonScan *scan, size_t opening)
{
    if (opening > 1)
        replace(scan, opening, "\"");
    else
        scan->at++;
    for (; scan->at < scan->end && *scan->at != '"' && *scan->at != '\n'; scan->at++) {
        if (opening > 1 && quote_length(scan->at, scan->end) > 0) {
            replace(scan, quote_length(scan->at, scan->end), "\"");
            return;
        }
        scan->at += *scan->at == '\\' && scan->at + 1 < scan->end;
    }
    scan->at += scan->at < scan->end;
}

const char *pasted_json_end(const char *start, const char *end, GString *mended)
{
    JsonScan scan = { start, end, start, g_string_truncate(mended, 0) };
    size_t depth = 0;
    do {
        size_t quote = quote_length(scan.at, end);
        if (quote > 0 && triple_quote_length(scan.at, end) > 0) {
            pass_raw_string(&scan);
        } else if (quote > 0) {
            pass_string(&scan, quote);
        } else if (*scan.at == *HARD_SPACE && has_at(scan.at, end, HARD_SPACE)) {
            replace(&scan, strlen(HARD_SPACE), " ");
        } else {
            depth += *scan.at == '{' || *scan.at == '[';
            depth -= *scan.at == '}' || *scan.at == ']';
            scan.at++;
        }
    } while (depth > 0 && scan.at < end);
    if (mended->len > 0)
        replace(&scan, 0, "");
    return scan.at;
}
