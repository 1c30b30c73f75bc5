/* Follows a page of the manual from top to bottom, in a scratch folder. What a fenced block does depends on its fence:
 *
 *   ```yaml file=NAME   is saved under that name, whatever its language
 *   ```sh               is run, if one of its lines is a shardsim command. Only an `expect` line may fail
 *   ```python           is run, and must succeed
 *   ```text             quotes what the last block printed. "..." stands for lines, or a part of one, that are left out
 */
#include "tests/docs/markdown.h"
#include "tests/support/program.h"

/* Each run of spaces matches any other, as a table's columns are as wide as rows that the page may leave out. */
static void append_line_pattern(GString *pattern, char *line)
{
    g_auto(GStrv) words = g_regex_split_simple(" +", g_strstrip(line), 0, 0);
    if (g_str_equal(line, "...")) {
        g_string_append(pattern, "(?:.*\n)*?");
        return;
    }
    for (char **word = words; *word; word++) {
        g_autofree char *literal = g_regex_escape_string(*word, -1);
        g_string_append_printf(pattern, " *%s", g_str_equal(*word, "...") ? ".*" : literal);
    }
    g_string_append(pattern, " *\n");
}

static bool is_quoted_from(const char *quote, const char *printed)
{
    g_autofree char *text = g_strchomp(g_strdup(quote));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) pattern = g_string_new("^");
    for (char **line = lines; *line; line++)
        append_line_pattern(pattern, *line);
    return g_regex_match_simple(pattern->str, printed, G_REGEX_MULTILINE, 0);
}

Test(guides, a_quote_must_have_whole_lines_in_order)
{
    const char *printed = "key   moves\n1     60\n10    34 *\nDone.\n";
    cr_expect(is_quoted_from("1 60\n10 ... *\n", printed));
    cr_expect(is_quoted_from("key moves\n...\nDone.\n", printed));
    cr_expect_not(is_quoted_from("1 6\n", printed));
    cr_expect_not(is_quoted_from("0 34 *\n", printed));
    cr_expect_not(is_quoted_from("1 60\nDone.\n", printed));
    cr_expect_not(is_quoted_from("Done.\n...\n1 60\n", printed));
}

#define SHELL "shardsim() { command shardsim \"$@\" || [ $? = 1 ]; }; set -e; ."

static char *printed_by(const char *page, const char *interpreter, const char *code)
{
    cr_assert(g_file_set_contents(".block", code, -1, NULL));
    g_autofree char *script = g_strdup_printf("%s ./.block 2>&1", interpreter);
    g_auto(Ending) ending = shell(script);
    cr_assert_eq(ending.status, 0, "%s: status %d from\n%s\n%s", page, ending.status, code, ending.out);
    return g_steal_pointer(&ending.out);
}

static void follow(const char *page, const char *python)
{
    g_autofree char *text = markdown_read(page);
    g_autoptr(GRegex) blocks = markdown_fenced_blocks();
    g_autoptr(GMatchInfo) block = NULL;
    g_autoptr(GString) printed = g_string_new(NULL);
    int quotes = 0;
    for (g_regex_match(blocks, text, 0, &block); g_match_info_matches(block); g_match_info_next(block, NULL)) {
        g_autofree char *info = g_match_info_fetch_named(block, "info");
        g_autofree char *body = g_match_info_fetch_named(block, "body");
        const char *file = strstr(info, " file=");
        bool is_python = g_str_equal(info, "python");
        if (file) {
            cr_assert(g_file_set_contents(file + strlen(" file="), body, -1, NULL));
        } else if (is_python ||
                   (g_str_equal(info, "sh") && g_regex_match_simple("^shardsim ", body, G_REGEX_MULTILINE, 0))) {
            g_autofree char *output = printed_by(page, is_python ? python : SHELL, body);
            g_string_assign(printed, output);
        } else if (g_str_equal(info, "text")) {
            cr_expect(is_quoted_from(body, printed->str), "%s quotes\n%s\nbut this was printed:\n%s", page, body,
                      printed->str);
            quotes++;
        }
    }
    cr_expect_gt(quotes, 0, "%s quotes no output", page);
}

TestSuite(pages, .init = enter_scratch, .fini = leave_scratch);

Test(pages, readme)
{
    follow("README.md", NULL);
}

Test(pages, commands)
{
    follow("docs/commands.md", NULL);
}

Test(pages, thresholds)
{
    follow("docs/guides/thresholds.md", NULL);
}

Test(pages, tune)
{
    follow("docs/guides/tune.md", NULL);
}

Test(pages, incident)
{
    follow("docs/guides/incident.md", NULL);
}

Test(pages, runbooks)
{
    follow("docs/runbooks.md", NULL);
}

Test(pages, rare_loss)
{
    follow("docs/rare-loss.md", NULL);
}

Test(pages, advise)
{
    follow("docs/guides/advise.md", NULL);
}

Test(pages, audit)
{
    follow("docs/guides/audit.md", NULL);
}

Test(pages, copysets)
{
    assert_says("ln -s '" SOURCE_DIR "/include' '" SOURCE_DIR "/examples' .", 0, "");
    follow("docs/guides/copysets.md", NULL);
}

/* It simulates some 200 years. */
Test(pages, capacity, .disabled = SANITIZED)
{
    follow("docs/guides/capacity.md", NULL);
}

/* Python cannot load a library that was built with ASan. */
Test(pages, python, .disabled = SANITIZED)
{
    g_setenv("PYTHONPATH", PYTHON_PATH, TRUE);
    follow("docs/python.md", PYTHON " -B");
}
