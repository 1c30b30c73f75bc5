#include "analysis/studies/present/text_table.h"

enum { COLUMN_GAP = 2 };

static size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += g_unichar_iswide(g_utf8_get_char(text)) ? 2 : !g_unichar_iszerowidth(g_utf8_get_char(text));
    return width;
}

void text_table_append(GString *text, const GPtrArray *columns)
{
    size_t rows = columns->len > 0 ? ((GPtrArray *)columns->pdata[0])->len : 0;
    g_autofree size_t *widths = g_new0(size_t, columns->len);
    for (guint i = 0; i < columns->len; i++)
        for (size_t row = 0; row < rows; row++)
            widths[i] = MAX(widths[i], text_width(((GPtrArray *)columns->pdata[i])->pdata[row]) + COLUMN_GAP);
    for (size_t row = 0; row < rows; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint i = 0; i < columns->len; i++) {
            const char *cell = ((GPtrArray *)columns->pdata[i])->pdata[row];
            g_string_append_printf(line, "%s%*s", cell, (int)(widths[i] - text_width(cell)), "");
        }
        g_string_append_printf(text, "%s\n", g_strchomp(line->str));
    }
}
