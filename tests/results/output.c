#include <criterion/criterion.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/store/output.h"
#include "sim/util/source_location.h"
#include "tests/results/fault.h"
#include "tests/results/fixture.h"

TestSuite(output, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

static const char *const with_chart[] = { "one", "two", "charts/disk.svg", NULL };
static const char *const with_page[] = { "one", "two", "page", NULL };

/* Every file gets the same text. */
static bool save(const char *const *names, const char *text, OutputMode mode, GError **error)
{
    g_autoptr(Output) output = output_open("out", names, mode, error);
    for (; output && *names; names++)
        output_add(output, *names, g_bytes_new(text, strlen(text)));
    return output && output_commit(output, error);
}

static bool replace(const char *const *names, const char *text)
{
    return save(names, text, OUTPUT_REPLACE, NULL);
}

static bool shows(const char *text, const char *chart, const char *page)
{
    return file_holds("out/one", text) && file_holds("out/two", text) && file_holds("out/charts/disk.svg", chart) &&
           file_holds("out/page", page);
}

static unsigned entry_count(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    unsigned count = 0;
    while (g_dir_read_name(entries))
        count++;
    return count;
}

static void assert_refused(const char *folder, GQuark domain, const char *cause)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(output_open(folder, with_page, OUTPUT_REPLACE, &error));
    cr_assert_eq(error->domain, domain);
    assert_contains(error->message, cause);
}

Test(output, a_default_folder_stays_under_results)
{
    static const char *const cases[][2] = {
        { "rack-failure", "results/rack-failure" }, { "../../etc/x", "results/etc-x" },   { "..", "results/unnamed" },
        { "-rf $(a b)", "results/rf-a-b" },         { "日志 v1.2", "results/日志-v1.2" }, { "", "results/unnamed" },
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder = output_default_folder(arena, cases[i][0]);
        cr_assert_str_eq(folder, cases[i][1]);
    }
    g_autofree char *long_name = g_strnfill(1000, 'x');
    const char *folder = output_default_folder(arena, long_name);
    cr_assert_eq(g_mkdir_with_parents(folder, 0777), 0);
}

Test(output, new_results_replace_all_of_ours_and_nothing_else)
{
    cr_assert(replace(with_chart, "old"));
    put_file("out/notes", "mine");
    cr_assert(replace(with_page, "new"));
    cr_assert(shows("new", NULL, "new") && file_holds("out/notes", "mine"));
    cr_assert(!g_file_test("out/one", G_FILE_TEST_IS_SYMLINK));
    cr_assert_eq(entry_count("out"), 5); /* with the list of our files */
}

Test(output, files_can_be_added_to_earlier_ones_which_stay_ours)
{
    cr_assert(replace(with_chart, "old"));
    cr_assert(save((const char *[]){ "page", NULL }, "added", OUTPUT_AMEND, NULL));
    cr_assert(shows("old", NULL, "added"));
    cr_assert(replace(with_page, "new") && shows("new", NULL, "new"));
}

Test(output, a_chart_in_another_format_stays_only_while_it_shows_the_same)
{
    const char *const svg[] = { "charts/disk.svg", NULL };
    cr_assert(replace((const char *[]){ "charts/disk.svg", "charts/disk.png", NULL }, "old"));
    cr_assert(save(svg, "old", OUTPUT_AMEND, NULL) && file_holds("out/charts/disk.png", "old"));
    cr_assert(save(svg, "new", OUTPUT_AMEND, NULL) && file_holds("out/charts/disk.png", NULL));
}

Test(output, a_users_file_is_neither_replaced_nor_removed)
{
    cr_assert(replace(with_chart, "old"));
    put_file("out/charts/disk.svg", "retouched");
    put_file("out/page", "mine");
    assert_refused("out", INPUT_ERROR, "out/page: shardsim did not write this file");
    cr_assert(unlink("out/page") == 0 && symlink("elsewhere", "out/page") == 0);
    assert_refused("out", INPUT_ERROR, "out/page: shardsim did not write this file");
    cr_assert(unlink("out/page") == 0 && replace(with_page, "new"));
    cr_assert(shows("new", "retouched", "new"));
}

Test(output, a_users_file_that_appears_during_the_run_is_kept)
{
    g_autoptr(Output) output = output_open("out", with_page, OUTPUT_REPLACE, NULL);
    put_file("out/page", "mine");
    output_add(output, "page", g_bytes_new("new", 3));
    cr_assert(!output_commit(output, NULL));
    cr_assert(file_holds("out/page", "mine"));
}

Test(output, a_folder_that_cannot_be_used_is_found_at_once_and_opening_creates_nothing)
{
    output_free(output_open("new/deep/folder", with_page, OUTPUT_REPLACE, NULL));
    cr_assert_eq(entry_count("."), 0);
    put_file("file", "mine");
    assert_refused("file", INPUT_ERROR, "file: not a folder");
    assert_refused("file/out", INPUT_ERROR, "file: not a folder");
    assert_refused("", INPUT_ERROR, "empty");
    /* Nobody can create anything in a folder that was removed, not even root. */
    cr_assert(g_mkdir_with_parents("gone", 0777) == 0 && chdir("gone") == 0 && rmdir("../gone") == 0);
    assert_refused("out", G_FILE_ERROR, "cannot write to out");
    cr_assert_eq(chdir(".."), 0);
}

Test(output, a_failed_write_leaves_the_earlier_results)
{
    cr_assert(replace(with_chart, "old"));
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1000, limit.rlim_max });
    g_autofree char *large = g_strnfill(2000, 'x');
    g_autoptr(GError) error = NULL;
    bool saved = save(with_page, large, OUTPUT_REPLACE, &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    cr_assert(!saved && shows("old", "old", NULL));
    assert_contains(error->message, "cannot write to out");
    cr_assert_eq(entry_count("out"), 4);
}

/* Saves one set of files and then the other, `times` times. */
static pid_t start_writer(int times)
{
    pid_t writer = fork();
    if (writer != 0) {
        cr_assert_gt(writer, 0);
        return writer;
    }
    for (int i = 0; i < times; i++)
        if (!replace(with_page, "new") || !replace(with_chart, "old"))
            _exit(1);
    _exit(0);
}

enum { WRITER_FAILED = 1, WRITER_STRUCK = 2 };

/* Replaces the results and a draft in a child, and returns how that ended. */
static int write_with_fault(Fault fault, unsigned step)
{
    pid_t writer = fork();
    if (writer == 0) {
        signal(SIGINT, SIG_DFL);
        signal(SIGTERM, SIG_DFL);
        fault_arm(fault, step);
        Output *output = output_open("out", with_page, OUTPUT_REPLACE, NULL);
        for (const char *const *name = with_page; output && *name; name++)
            output_add(output, *name, g_bytes_new("new", 3));
        if (output)
            output_supersede(output, "draft");
        int failed = output && output_commit(output, NULL) ? 0 : WRITER_FAILED;
        _exit(failed | (fault_has_struck() ? WRITER_STRUCK : 0));
    }
    int status = 0;
    cr_assert_eq(waitpid(writer, &status, 0), writer);
    cr_assert(WIFEXITED(status) || WTERMSIG(status) == fault.signal);
    return WIFEXITED(status) ? WEXITSTATUS(status) : WRITER_FAILED | WRITER_STRUCK;
}

Test(output, a_fault_at_any_step_leaves_all_the_old_files_or_all_the_new)
{
    static const struct {
        Fault fault;
        bool may_leave_work;
    } kinds[] = {
        { { .signal = SIGINT }, false }, { { .signal = SIGTERM }, false }, { { .signal = SIGKILL }, true },
        { { .error = ENOSPC }, false },  { { .error = EACCES }, true },    { { .error = EROFS }, true },
    };
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        unsigned step = 1;
        for (int ending = WRITER_STRUCK; ending & WRITER_STRUCK; step++) {
            cr_assert(replace(with_chart, "old"));
            cr_assert_eq(entry_count("out"), 4);
            put_file("draft", "so far");
            ending = write_with_fault(kinds[kind].fault, step);
            bool is_new = shows("new", NULL, "new");
            cr_assert(is_new ||
                          ((ending & WRITER_FAILED) && shows("old", "old", NULL) && file_holds("draft", "so far")),
                      "fault %zu at step %u", kind, step);
            cr_assert(kinds[kind].may_leave_work || (entry_count("out") == 4 && file_holds("draft", NULL) == is_new),
                      "fault %zu at step %u left work behind", kind, step);
        }
        cr_assert_gt(step, 20, "the calls were not intercepted");
    }
}

Test(output, results_are_on_the_disk_before_they_replace_the_earlier_ones)
{
    g_autoptr(GString) diary = g_string_new(NULL);
    fault_keep_diary(diary);
    cr_assert(replace(with_chart, "old"));
    assert_contains(diary->str, "sync .\n"); /* which has the new folder's name */
    g_string_truncate(diary, 0);
    cr_assert(replace(with_chart, "new"));
    fault_keep_diary(NULL);
    g_autofree char *before = g_strndup(diary->str, (size_t)(strstr(diary->str, "rename to out/one") - diary->str));
    static const char *const needed[] = { "/new/one", "/new/two", "/new/charts/disk.svg", "/new/charts", "/new",
                                          "/old",     "" };
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        g_autofree char *line = g_strdup_printf("sync ./out/.shardsim-swap%s\n", needed[i]);
        assert_contains(before, line);
    }
    assert_contains(g_strrstr(diary->str, "rename"), "sync ./out/charts\nsync ./out\n");
}

Test(output, writers_at_the_same_time_take_turns)
{
    pid_t writers[] = { start_writer(30), start_writer(30), start_writer(30) };
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        int status = -1;
        waitpid(writers[i], &status, 0);
        cr_assert_eq(status, 0);
    }
    cr_assert(shows("old", "old", NULL));
}
