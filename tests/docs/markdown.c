#include "tests/docs/markdown.h"

#include <criterion/criterion.h>

char *markdown_read(const char *path)
{
    g_autofree char *whole = g_build_filename(SOURCE_DIR, path, NULL);
    char *text = NULL;
    cr_assert(g_file_get_contents(whole, &text, NULL, NULL), "cannot read %s", path);
    return text;
}

GRegex *markdown_fenced_blocks(void)
{
    return g_regex_new("^ *```(?<info>[^\n]*)\n(?<body>.*?)^ *```$", G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
}
