#include "tests/tools/fuzz/target.h"

char *fuzz_refusal(const void *bytes, size_t length)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    /* No spare room follows the NUL, so that ASan sees a read past it. */
    g_autoptr(GString) ended = g_string_new_len(bytes, (gssize)length);
    g_autofree char *text = g_memdup2(ended->str, length + 1);
    g_autoptr(GError) error = NULL;
    bool accepted = fuzz_read(text, length, &error);
    g_assert_true(accepted == !error);
    return error ? g_strdup(error->message) : NULL;
}
