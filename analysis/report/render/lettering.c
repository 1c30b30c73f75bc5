#include "analysis/report/render/lettering.h"

#include <string.h>

#include "analysis/report/text.h"

enum { MOST_COLUMNS = 400 };

/* In ems, rounded up from DejaVu Sans, which is wider than Helvetica and Arial. */
static double letter_width(gunichar letter)
{
    if (letter > 127)
        return 1;
    if (strchr("ijlIJ.,:;'|/\\ ", (int)letter))
        return 0.34;
    if (strchr("frt-()[]!", (int)letter))
        return 0.42;
    if (strchr("mwMW%@", (int)letter))
        return 1;
    return g_ascii_islower(letter) || g_ascii_isdigit(letter) || letter == '_' ? 0.64 : 0.84;
}

double lettering_width(const char *text)
{
    double ems = 0;
    for (; *text; text = g_utf8_next_char(text))
        ems += letter_width(g_utf8_get_char(text));
    return ems * LETTER_SIZE;
}

const char *lettering_fitted(Arena *arena, const char *text, double room)
{
    for (int columns = MOST_COLUMNS;;) {
        g_autofree char *fitted = text_fitted(text, columns);
        columns = text_columns(fitted) - 1;
        if (lettering_width(fitted) <= room || columns < 3)
            return arena_text(arena, fitted);
    }
}

/* After the last space that fits, or else after a part of a name, or else wherever the room ends. */
static const char *line_end(const char *text, double room)
{
    const char *space = NULL, *joint = NULL, *at = text;
    for (; *at; at = g_utf8_next_char(at)) {
        space = *at == ' ' && at > text ? at : space;
        room -= letter_width(g_utf8_get_char(at)) * LETTER_SIZE;
        if (room < 0 && at > text)
            return space ? space : joint ? joint : at;
        joint = strchr("._-/", *at) ? at + 1 : joint;
    }
    return at;
}

GPtrArray *lettering_wrapped(Arena *arena, const char *text, double room, guint most_lines)
{
    GPtrArray *lines = arena_list(arena);
    g_autofree char *clean = text_fitted(text ? text : "", MOST_COLUMNS);
    for (const char *rest = clean; *rest; rest += strspn(rest, " ")) {
        const char *end = lines->len + 1 < most_lines ? line_end(rest, room) : rest + strlen(rest);
        g_autofree char *line = g_strndup(rest, (size_t)(end - rest));
        g_ptr_array_add(lines, (char *)lettering_fitted(arena, line, room));
        rest = end;
    }
    return lines;
}
