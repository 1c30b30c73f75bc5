#include "models/import/source/refusal.h"

#include "models/import/table/json_values.h"
#include "sim/util/secrets.h"

enum { MOST_BODY_BYTES = 1 << 20, MOST_CHARACTERS = 300 };

static char *find_reason(const GString *body)
{
    static const char *const paths[] = { "error/reason", "error/type", "error", "message", "Message" };
    if (body->len > MOST_BODY_BYTES)
        return NULL;
    g_autoptr(json_t) json = json_loadb(body->str, body->len, JSON_DECODE_ANY, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (json_text_at(json, paths[i]))
            return g_strdup(json_text_at(json, paths[i]));
    if (json)
        return g_strdup(json_string_value(json));
    /* A page or broken JSON may quote a password with escapes, in which it would not be found. */
    char first = body->str[strspn(body->str, " \t\r\n")];
    return strchr("<{[\"", first) ? NULL : g_utf8_make_valid(body->str, -1);
}

static void hide(GString *text, const char *secret)
{
    if (!*secret)
        return;
    g_autofree char *escaped = g_uri_escape_string(secret, NULL, FALSE);
    g_string_replace(text, secret, SECRETS_HIDDEN, 0);
    if (!g_str_equal(escaped, secret))
        g_string_replace(text, escaped, SECRETS_HIDDEN, 0);
}

/* "Basic" and "ApiKey" are both followed by NAME:SECRET in Base64. */
static void hide_login(GString *text, const char *login)
{
    const char *token = strchr(login, ' ') ? strchr(login, ' ') + 1 : login;
    g_autofree char *unpadded = g_strndup(token, strcspn(token, "="));
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(token, &length);
    g_autofree char *pair = g_strndup((const char *)bytes, length);
    hide(text, token);
    hide(text, unpadded);
    if (pair && strchr(pair, ':'))
        hide(text, strchr(pair, ':') + 1);
}

/* Control characters and marks of direction could rewrite a terminal's line. */
static char *make_inert(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    const char *at = valid;
    for (int count = 0; *at && count < MOST_CHARACTERS; count++, at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(line, g_unichar_isgraph(character) && !g_unichar_isspace(character) ? character : ' ');
    }
    g_string_append(line, *at ? "..." : "");
    return g_strstrip(g_string_free(line, FALSE));
}

char *refusal_reason(const GString *body, const char *logins)
{
    g_autofree char *reason = find_reason(body);
    g_autoptr(GString) text = g_string_new(reason);
    g_auto(GStrv) lines = g_strsplit(logins, "\n", -1);
    for (char **login = lines; *login; login++)
        hide_login(text, g_strstrip(*login));
    g_autofree char *hidden = secrets_hide(text->str);
    g_autofree char *line = make_inert(hidden);
    return *line ? g_steal_pointer(&line) : NULL;
}
