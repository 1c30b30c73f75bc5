#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/audit/conduct.h"
#include "analysis/audit/findings.h"
#include "analysis/report/audit_report.h"
#include "cli/search.h"
#include "sim/util/each.h"
#include "sim/util/files.h"

enum { MOST_FAILURES_TOLD = 10 };

static bool parse_kinds(char **typed, Arena *arena, AuditRequest *request, GError **error)
{
    if (!typed)
        return true;
    GPtrArray *kinds = arena_list(arena);
    g_autofree char *joined = g_strjoinv(",", typed);
    g_auto(GStrv) parts = g_strsplit(*joined ? joined : " ", ",", -1);
    for (char **part = parts; *part; part++) {
        if (!*g_strstrip(*part))
            return input_error("--each", error, "a name is missing; write it like node,rack");
        if (!g_ptr_array_find_with_equal_func(kinds, *part, g_str_equal, NULL))
            g_ptr_array_add(kinds, arena_text(arena, *part));
    }
    g_ptr_array_add(kinds, NULL);
    request->kinds = (const char *const *)kinds->pdata;
    return true;
}

static bool parse_time(const char *flag, const char *typed, SimTime least_ns, SimTime *time_ns, GError **error)
{
    const SimTime most_ns = 36500 * SIM_DAY;
    g_autoptr(GError) cause = NULL;
    *time_ns = SIM_NEVER;
    if (typed && !units_parse_time(typed, time_ns, &cause))
        return input_error(flag, error, "%s", cause->message);
    return !typed || (*time_ns >= least_ns && *time_ns <= most_ns) ||
           input_error(flag, error, "\"%s\" is not a time from %s to 100y", typed,
                       units_time(sim_seconds(least_ns)).text);
}

/* Only an earlier report is replaced, so that a slip of the hand costs no scenario. */
static bool check_junit(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!*path || access(folder, W_OK) != 0)
        return input_error("--junit", error, "cannot write \"%s\": %s", path, g_strerror(*path ? errno : ENOENT));
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GString) start =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, 1024, (SourceLocation){ 0 }, NULL) : NULL;
    return (start && (start->len == 0 || strstr(start->str, "<testsuite"))) ||
           input_error("--junit", error, "%s exists, and is no JUnit report; choose another name", path);
}

static bool write_junit(const char *path, const Audit *audit, GError **error)
{
    g_autofree char *xml = report_junit(audit), *target = realpath(path, NULL);
    return check_junit(path, error) && g_file_set_contents(target ? target : path, xml, -1, error);
}

/* As after a run, the lines that failed come last. */
static void print_failed_lines(const Audit *audit)
{
    size_t count = 0;
    fflush(stdout);
    EACH_POINTER (audit->failures, const Failure, failure) {
        if (failure->verdict == VERDICT_HOLDS || count++ >= MOST_FAILURES_TOLD)
            continue;
        g_autofree char *messages = findings_messages(failure);
        terminal_print(stderr, "%s %s: %.*s\n", failure->kind, failure->failed, (int)strcspn(messages, "\n"), messages);
    }
}

static bool conduct(Call *call, Search *search, const AuditRequest *request, const char *junit, GError **error)
{
    const CommonFlags *flags = &search->flags;
    g_autoptr(Audit) audit = search_open_original(search, error) ? audit_new(search->original, request, error) : NULL;
    if (!audit ||
        !search_begin(search, call, audit->scenario->name, (const char *[]){ SUMMARY_FILE_NAME, NULL }, error) ||
        (junit && !check_junit(junit, error)) || !audit_run(audit, search->runner, error))
        return false;
    search_end(search);
    EACH_POINTER (audit->notes, const char, note)
        terminal_print(stderr, "note: %s\n", note);
    g_autofree char *summary = findings_summary(audit), *overview = findings_overview(audit);
    output_add_text(search->output, SUMMARY_FILE_NAME, summary);
    if (!flags->no_report)
        report_add_audit(search->output, audit);
    if (!output_commit(search->output, error) || (junit && !write_junit(junit, audit, error)))
        return false;
    if (flags->json)
        fputs(summary, stdout);
    else
        common_print_verdict(flags, overview);
    print_failed_lines(audit);
    call->status = findings_count(audit, VERDICT_HOLDS) < audit->failures->len ? STATUS_UNMET : STATUS_DONE;
    return true;
}

static bool audit(Call *call, GError **error)
{
    char **each = NULL, *at = NULL, *follow = NULL, *junit = NULL;
    const GOptionEntry entries[] = {
        { "each", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &each, "Fail each node, or each value of these labels",
          "node,LABEL..." },
        { "at", 0, 0, G_OPTION_ARG_FILENAME, &at, "When; the default is once the scenario's events are over", "TIME" },
        { "follow", 0, 0, G_OPTION_ARG_FILENAME, &follow, "Follow each failure for this long, and then to rest",
          "TIME" },
        { "junit", 0, 0, G_OPTION_ARG_FILENAME, &junit, "Also write the results as JUnit XML", "FILE" },
        { .long_name = NULL },
    };
    g_auto(Search) search = { 0 };
    if (!search_parse(&search, call, entries, error))
        return false;
    AuditRequest request = { .first_seed = search.first_seed, .seeds = search.seeds };
    return parse_kinds(each, call->arena, &request, error) && parse_time("--at", at, 0, &request.at_ns, error) &&
           parse_time("--follow", follow, SIM_SECOND, &request.follow_ns, error) && search_join(&search, error) &&
           (search.ranks.rank > 0 || conduct(call, &search, &request, junit, error));
}

const Command audit_command = {
    .name = "audit",
    .operand = "SCENARIO",
    .summary = "Find the worst failure: lose each node, rack or zone in turn.",
    .run = audit,
};
