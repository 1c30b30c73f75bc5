#pragma once

#include <glib.h>

/* Turns control characters other than a newline into '?', so that a name in a scenario cannot drive a terminal. */
static inline char *make_printable(char *text)
{
    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\n')
            *at = '?';
    return text;
}
