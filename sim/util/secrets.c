#include "sim/util/secrets.h"

#include <glib.h>
#include <string.h>

#include "sim/util/texts.h"

bool secrets_may_be_in(const char *argument)
{
    return strpbrk(argument, ":@?#=") != NULL;
}

static bool has_in_order(const char *text, char first, char second)
{
    const char *at = strchr(text, first);
    return at && strchr(at, second);
}

bool secrets_are_in(const char *text)
{
    return has_in_order(text, ':', '@') || has_in_order(text, '?', '=');
}

char *secrets_hide(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (secrets_are_in(*word)) {
            g_free(*word);
            *word = g_strdup(SECRETS_HIDDEN);
        }
    }
    return g_strjoinv(" ", words);
}

char *secrets_hide_arguments(const char *message, char **arguments)
{
    g_autoptr(GString) text = g_string_new(message);
    bool has_any = false;
    for (; *arguments; arguments++) {
        const char *equals = **arguments == '-' ? strchr(*arguments, '=') : NULL;
        const char *value = equals ? equals + 1 : *arguments;
        if (!secrets_are_in(value) || g_file_test(value, G_FILE_TEST_EXISTS))
            continue;
        g_string_replace(text, value, SECRETS_HIDDEN, 0);
        has_any = true;
    }
    /* A message may quote only a part of an argument. */
    return has_any ? secrets_hide(text->str) : g_strdup(message);
}

bool secrets_named_by(const char *key)
{
    static const char *const endings[] = { "password",   "passphrase",    "client_secret", "secret_key",
                                           "access_key", "api_key",       "apikey",        "access_token",
                                           "auth_token", "session_token", "authorization" };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (text_ends_with(key, endings[i]))
            return true;
    return false;
}
