/* Where a JSON document lies in a paste, and its repair after a forum or Kibana's Dev Tools has changed its quotes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Where a document starts after the spaces at `at`, on that line; or NULL. */
const char *pasted_json_start(const char *at, const char *end);
/* Where one starts further on in the line from `at` to `stop`, after a prompt or "Settings:"; or NULL. */
const char *pasted_json_after_label(const char *at, const char *stop, const char *end, bool is_prompt);
/* Whether the line at `at` starts like one from the middle of a document, or of a document that is not quite JSON. */
bool pasted_json_is_piece(const char *at, const char *end);
/* Past the bracket that closes the document, or `end`. If it has curly quotes, triple quotes or non-breaking spaces,
 * `mended` gets it as JSON with the same number of lines; otherwise it is left empty. */
const char *pasted_json_end(const char *start, const char *end, GString *mended);
