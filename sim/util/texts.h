/* Small jobs on texts that GLib leaves undone. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* In a function that ends with `format, ...`: the text that they make. The caller frees it. */
#define TEXT_OF_ARGUMENTS(format)                                                                                      \
    G_GNUC_EXTENSION({                                                                                                 \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        char *made = g_strdup_vprintf(format, arguments);                                                              \
        va_end(arguments);                                                                                             \
        made;                                                                                                          \
    })

/* These three ignore letter case. `words` ends with NULL. */
static inline bool text_is_among(const char *text, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(*words, text) != 0)
        words++;
    return *words;
}

static inline bool text_starts_with(const char *text, const char *start)
{
    return g_ascii_strncasecmp(text, start, strlen(start)) == 0;
}

static inline bool text_ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && g_ascii_strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

/* For sorting an array of texts. */
static inline int texts_compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}
