/* Users' text, made fit to show. */
#pragma once

#include <glib.h>

/* Valid UTF-8 on one line, at most `most_columns` wide: a longer text loses its middle. The caller frees it. */
char *text_fitted(const char *text, int most_columns);
/* A Chinese character takes two. `text` is valid UTF-8. */
int text_columns(const char *text);
/* As the text of an HTML or SVG element or attribute. */
void text_append_markup(GString *markup, const char *text);
/* Appends the template with each {{NAME}} replaced. `slots` are pairs of name and markup, and end with NULL. */
void text_append_template(GString *markup, const char *template, const char *const *slots);
