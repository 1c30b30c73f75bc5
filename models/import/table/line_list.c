#include "models/import/table/line_list.h"

#include <glib.h>

void line_list_add(LineList *list, int first, int last)
{
    if (list->count > 0 && list->count <= LINE_LIST_ROOM && first - 1 <= list->runs[list->count - 1].last) {
        list->runs[list->count - 1].last = last;
    } else if (list->count++ < LINE_LIST_ROOM) {
        list->runs[list->count - 1].first = first;
        list->runs[list->count - 1].last = last;
    }
}

char *line_list_text(const LineList *list)
{
    GString *text = g_string_new(list->count == 1 && list->runs[0].first == list->runs[0].last ? "line" : "lines");
    for (unsigned i = 0; i < MIN(list->count, LINE_LIST_ROOM); i++) {
        g_string_append_printf(text, "%s %d", i > 0 ? "," : "", list->runs[i].first);
        if (list->runs[i].last > list->runs[i].first)
            g_string_append_printf(text, "-%d", list->runs[i].last);
    }
    if (list->count > LINE_LIST_ROOM)
        g_string_append_printf(text, " and %u more", list->count - LINE_LIST_ROOM);
    return g_string_free(text, FALSE);
}
