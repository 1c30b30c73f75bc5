/* The manual's relative links lead to files and headings that exist, and the README leads to every page. */
#include <criterion/criterion.h>
#include <string.h>

#include "tests/docs/markdown.h"

static void add_pages(GPtrArray *pages, const char *folder)
{
    g_autofree char *whole = g_build_filename(SOURCE_DIR, folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(whole, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".md"))
            g_ptr_array_add(pages, g_steal_pointer(&path));
        else
            add_pages(pages, path);
    }
}

static GPtrArray *pages_in_docs(void)
{
    GPtrArray *pages = g_ptr_array_new_with_free_func(g_free);
    add_pages(pages, "docs");
    cr_assert_gt(pages->len, 0);
    return pages;
}

static char *prose_of(const char *page)
{
    g_autofree char *text = markdown_read(page);
    g_autoptr(GRegex) blocks = markdown_fenced_blocks();
    return g_regex_replace_literal(blocks, text, -1, 0, "", 0, NULL);
}

/* As GitHub makes it: lower case, with hyphens for spaces and without punctuation. */
static char *anchor_of(const char *heading)
{
    GString *anchor = g_string_new(NULL);
    for (const char *c = heading + strspn(heading, "# "); *c; c++)
        if (g_ascii_isalnum(*c) || strchr(" -_", *c))
            g_string_append_c(anchor, (char)(*c == ' ' ? '-' : g_ascii_tolower(*c)));
    return g_string_free(anchor, FALSE);
}

static bool has_anchor(const char *page, const char *wanted)
{
    g_autofree char *prose = prose_of(page);
    g_auto(GStrv) lines = g_strsplit(prose, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *anchor = **line == '#' ? anchor_of(*line) : NULL;
        if (g_strcmp0(anchor, wanted) == 0)
            return true;
    }
    return false;
}

/* Returns how many links the page has. */
static int check_links(const char *page)
{
    g_autofree char *prose = prose_of(page);
    g_autofree char *folder = g_path_get_dirname(page);
    g_autoptr(GRegex) links = g_regex_new("\\]\\((?!\\w+:)([^)#]*)#?([^)]*)\\)", 0, 0, NULL);
    g_autoptr(GMatchInfo) link = NULL;
    int count = 0;
    for (g_regex_match(links, prose, 0, &link); g_match_info_matches(link); g_match_info_next(link, NULL), count++) {
        g_autofree char *file = g_match_info_fetch(link, 1);
        g_autofree char *anchor = g_match_info_fetch(link, 2);
        g_autofree char *target = *file ? g_build_filename(folder, file, NULL) : g_strdup(page);
        g_autofree char *whole = g_build_filename(SOURCE_DIR, target, NULL);
        cr_expect(g_file_test(whole, G_FILE_TEST_EXISTS) && (!*anchor || has_anchor(target, anchor)),
                  "%s: the link to %s#%s leads nowhere", page, file, anchor);
        cr_expect(g_str_has_prefix(page, "tests/") || (!strstr(target, "tests/") && !strstr(target, "include/")),
                  "%s: %s is not installed with the manual", page, file);
    }
    return count;
}

Test(docs, links_resolve)
{
    g_autoptr(GPtrArray) pages = pages_in_docs();
    add_pages(pages, "tests/cases");
    int count = check_links("README.md") + check_links("CHANGELOG.md") + check_links("CONTRIBUTING.md");
    for (unsigned i = 0; i < pages->len; i++)
        count += check_links(pages->pdata[i]);
    cr_expect_gt(count, (int)pages->len);
}

Test(docs, the_readme_lists_every_page)
{
    g_autofree char *readme = markdown_read("README.md");
    g_autoptr(GPtrArray) pages = pages_in_docs();
    for (unsigned i = 0; i < pages->len; i++) {
        g_autofree char *cell = g_strdup_printf("](%s) |", (char *)pages->pdata[i]);
        cr_expect(strstr(readme, cell), "the README's table lacks %s", (char *)pages->pdata[i]);
    }
}
