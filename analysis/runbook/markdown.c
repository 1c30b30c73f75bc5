#include "analysis/runbook/markdown.h"

#include "sim/util/texts.h"

static bool is_markup(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    /* A list or a rule may start a line, and some viewers make links of addresses. */
    bool starts_line = at == text + strspn(text, G_CSET_DIGITS) &&
                       (at == text ? strchr("-+=", *at) != NULL : strchr(".)", *at) && !g_ascii_isalnum(at[1]));
    bool starts_link = g_str_has_prefix(at, "://") || (*at == '.' && at - text >= 3 && text_starts_with(at - 3, "www"));
    return starts_line || starts_link || strchr("\\`*[]<>#|~&$@", *at);
}

static void append_text(GString *out, const char *text)
{
    g_autofree char *valid = g_strchug(g_utf8_make_valid(text, -1));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (is_markup(valid, at))
            g_string_append_c(out, '\\');
        g_string_append_unichar(out, g_unichar_iscntrl(character) ? 0xFFFD : character);
    }
}

void markdown_paragraph(GString *out, const char *mark, const char *format, ...)
{
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    append_text(g_string_append(out, mark), text);
    g_string_append(out, "\n\n");
}

void markdown_item(GString *out, const char *text)
{
    append_text(g_string_append(out, "- "), text);
    g_string_append_c(out, '\n');
}

/* More backticks than any run of them in the text. */
static char *fence_for(const char *text, size_t least)
{
    size_t length = least;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        length = MAX(length, strspn(at, "`") + 1);
    return g_strnfill(length, '`');
}

void markdown_code_span(GString *out, const char *text)
{
    g_autofree char *fence = fence_for(text, 1);
    const char *padding = strlen(fence) > 1 ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, padding, text, padding, fence);
}

void markdown_code_block(GString *out, const char *language, const char *lines)
{
    g_autofree char *fence = fence_for(lines, 3);
    g_string_append_printf(out, "%s%s\n%s%s\n\n", fence, language, lines, fence);
}
