#include "analysis/report/text.h"

#include <string.h>

static int columns_of(const char *letter)
{
    return g_unichar_iswide(g_utf8_get_char(letter)) ? 2 : 1;
}

int text_columns(const char *text)
{
    int columns = 0;
    for (; *text; text = g_utf8_next_char(text))
        columns += columns_of(text);
    return columns;
}

/* XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static char *printable(const char *text, char newline)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *clean = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (g_unichar_iscntrl(letter) || letter == 0xfffe || letter == 0xffff)
            letter = letter == '\n' ? (gunichar)newline : ' ';
        g_string_append_unichar(clean, letter);
    }
    return g_string_free(clean, FALSE);
}

char *text_fitted(const char *text, int most_columns)
{
    g_autofree char *line = printable(text, ' ');
    if (text_columns(line) <= most_columns)
        return g_steal_pointer(&line);
    /* Names tend to differ at their ends. */
    const char *head_end = line, *tail = line + strlen(line);
    int room = most_columns - 1;
    for (; room - columns_of(head_end) >= most_columns / 2; head_end = g_utf8_next_char(head_end))
        room -= columns_of(head_end);
    for (; room >= columns_of(g_utf8_prev_char(tail)); tail = g_utf8_prev_char(tail))
        room -= columns_of(g_utf8_prev_char(tail));
    return g_strdup_printf("%.*s…%s", (int)(head_end - line), line, tail);
}

void text_append_markup(GString *markup, const char *text)
{
    g_autofree char *clean = printable(text, '\n');
    g_autofree char *escaped = g_markup_escape_text(clean, -1);
    g_string_append(markup, escaped);
}

void text_append_template(GString *markup, const char *template, const char *const *slots)
{
    for (const char *open = NULL; (open = strstr(template, "{{")); template = strstr(open, "}}") + 2) {
        g_string_append_len(markup, template, open - template);
        g_autofree char *name = g_strndup(open + 2, strcspn(open + 2, "}"));
        const char *const *slot = slots;
        while (*slot && strcmp(*slot, name) != 0)
            slot += 2;
        g_assert(*slot);
        g_string_append(markup, slot[1]);
    }
    g_string_append(markup, template);
}
