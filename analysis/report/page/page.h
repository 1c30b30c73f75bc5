/* The parts of report.html. `markup` arguments are the program's own; `text` is escaped. */
#pragma once

#include "analysis/report/report.h"

/* <tag>text</tag>. `tag` may have attributes. A very long text loses its middle. */
void page_element(GString *body, const char *tag, const char *text);
/* The same for a bare `tag`, where long names of settings may wrap after a dot, an underscore or an equals sign. */
void page_wrapping_element(GString *body, const char *tag, const char *text);
/* `headings` end with NULL, and more can follow as <th> elements. Each row starts with "<tr>". */
void page_open_table(GString *body, const char *const *headings);
void page_close_table(GString *body);

/* Draws the charts, adds their files to the output and puts them in the page; or else says there why not. */
bool page_charts(GString *body, Output *output, const GPtrArray *charts, ReportOptions options, GError **error);
void page_scenario(GString *body, const char *yaml);

void page_finish(Output *output, const char *title, const char *description, const GString *body);
