/* Plain text into Markdown, so that it stays text. */
#pragma once

#include <glib.h>

/* One line, and an empty one after it. `mark` is Markdown, such as "## ". */
void markdown_paragraph(GString *out, const char *mark, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The same without the empty line, for an item of a list. */
void markdown_item(GString *out, const char *text);
void markdown_code_span(GString *out, const char *text);
/* `lines` ends with a line break. */
void markdown_code_block(GString *out, const char *language, const char *lines);
