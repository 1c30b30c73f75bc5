/* The manual's pages, as far as the tests read them. */
#pragma once

#include <glib.h>

/* `path` is from the top of the checkout. */
char *markdown_read(const char *path);
/* A match has the groups "info", which follows the opening fence, and "body". */
GRegex *markdown_fenced_blocks(void);
