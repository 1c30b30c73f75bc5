/* A table for the terminal. */
#pragma once

#include <glib.h>

/* Each column is a GPtrArray of as many UTF-8 texts as the others, its heading first. */
void text_table_append(GString *text, const GPtrArray *columns);
