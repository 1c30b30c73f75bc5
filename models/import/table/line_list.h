/* Line numbers for a message. */
#pragma once

enum { LINE_LIST_ROOM = 12 };

/* It starts zeroed. */
typedef struct {
    struct {
        int first, last;
    } runs[LINE_LIST_ROOM];
    unsigned count; /* of runs; there may be more than there is room for */
} LineList;

/* Lines are added in order. */
void line_list_add(LineList *list, int first, int last);
/* "line 3", or "lines 1, 5-7". The caller frees it. */
char *line_list_text(const LineList *list);
