/* The installations to test against: SHARDSIM_UPSTREAM, with colons between them. */
#pragma once

#include <criterion/criterion.h>
#include <glib.h>

/* Skips the test if there are none. The caller frees the list. */
static inline char **homes_or_skip(void)
{
    const char *homes = g_getenv("SHARDSIM_UPSTREAM");
    if (!homes || !*homes)
        cr_skip_test("SHARDSIM_UPSTREAM names no installation");
    return g_strsplit(homes, ":", 0);
}
