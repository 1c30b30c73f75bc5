/* The server's own words on why it sent no dump. */
#pragma once

#include <glib.h>

/* One short line of printable text, or NULL if the body has none. `logins` has the values of the Authorization headers
 * that were sent, a line for each; no password or key in them is in the result. The caller frees it. */
char *refusal_reason(const GString *body, const char *logins);
