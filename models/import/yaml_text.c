#include "models/import/yaml_text.h"

#include <string.h>

#include "models/scenario/yaml/tree.h"

static void append_escaped(GString *out, const char *text, const char *special)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (strchr(special, *at))
            g_string_append_printf(out, "\\%c", *at);
        else if (letter == ' ' || (g_unichar_isprint(letter) && !g_unichar_isspace(letter)))
            g_string_append_unichar(out, letter);
        else
            g_string_append_printf(out, "\\U%08x", letter);
    }
}

void yaml_append_text(GString *out, const char *text)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-/%";
    if (g_ascii_isalnum(*text) && !text[strspn(text, plain)] && !tree_spells_null(text)) {
        g_string_append(out, text);
        return;
    }
    g_string_append_c(out, '"');
    append_escaped(out, text, "\"\\");
    g_string_append_c(out, '"');
}

void yaml_append_json(GString *out, const json_t *value)
{
    const char *comma = "";
    if (json_is_object(value)) {
        g_string_append_c(out, '{');
        EACH_MEMBER ((json_t *)value, key, item) {
            g_string_append(out, comma);
            yaml_append_text(out, key);
            g_string_append(out, ": ");
            yaml_append_json(out, item);
            comma = ", ";
        }
        g_string_append_c(out, '}');
    } else if (json_is_array(value)) {
        g_string_append_c(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            g_string_append(out, i ? ", " : "");
            yaml_append_json(out, json_array_get(value, i));
        }
        g_string_append_c(out, ']');
    } else if (json_is_string(value)) {
        yaml_append_text(out, json_string_value(value));
    } else if (json_is_number(value)) {
        g_string_append_printf(out, "%.15g", json_number_value(value));
    } else {
        g_string_append(out, json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null");
    }
}

void yaml_append_comment(GString *out, const char *text)
{
    g_string_append(out, "# ");
    append_escaped(out, text, "");
    g_string_append_c(out, '\n');
}

Quantity yaml_rate(double bytes_s)
{
    bool is_small = bytes_s < MIB;
    double amount = g_ascii_strtod(units_number("%.3g", bytes_s / (is_small ? KIB : MIB)).text, NULL);
    return units_number(is_small ? "%.10gkb/s" : "%.10gmb/s", amount);
}
