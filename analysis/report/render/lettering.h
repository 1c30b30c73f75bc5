/* The room that text takes in a chart, in pixels. The reader's font is unknown, so widths are those of a wide one. */
#pragma once

#include "sim/util/arena.h"

enum { LETTER_SIZE = 12, LINE_HEIGHT = 16 };

double lettering_width(const char *text);
/* On one line: a longer text loses its middle. */
const char *lettering_fitted(Arena *arena, const char *text, double room);
/* A list of lines, of which the last is fitted. It is empty for NULL. */
GPtrArray *lettering_wrapped(Arena *arena, const char *text, double room, guint most_lines);
