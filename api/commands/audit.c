#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/audit/conduct.h"
#include "analysis/audit/findings.h"
#include "analysis/report/audit_report.h"
#include "api/call/search.h"
#include "sim/util/each.h"
#include "sim/util/files.h"

enum { MOST_FAILURES_TOLD = 10 };

static bool parse_kinds(const char *const *typed, Arena *arena, AuditRequest *request, GError **error)
{
    if (!typed)
        return true;
    GPtrArray *kinds = arena_list(arena);
    g_autofree char *joined = g_strjoinv(",", (GStrv)typed);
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

static void add_failed_lines(ShardsimResult *result, const Audit *audit)
{
    size_t count = 0;
    EACH_POINTER (audit->failures, const Failure, failure) {
        if (failure->verdict == VERDICT_HOLDS || count++ >= MOST_FAILURES_TOLD)
            continue;
        g_autofree char *messages = findings_messages(failure);
        result_add_failure(result, "%s %s: %.*s", failure->kind, failure->failed, (int)strcspn(messages, "\n"),
                           messages);
    }
}

static bool add_report(Output *output, const ShardsimResult *result, G_GNUC_UNUSED GError **undrawn)
{
    report_add_audit(output, result->subject);
    return true;
}

static const ResultForm audit_form = { .add_files = result_add_summary, .add_report = add_report };

static bool conduct(Search *search, const AuditRequest *request, GError **error)
{
    Call *call = search->call;
    const char *junit = call_text(call, "junit");
    Audit *audit = search_open_original(search, error) ? audit_new(search->original, request, error) : NULL;
    arena_own(call->arena, audit, (GDestroyNotify)audit_free);
    if (!audit || !search_begin(search, audit->scenario->name, (const char *[]){ SUMMARY_FILE_NAME, NULL }, error) ||
        (junit && !check_junit(junit, error)) || !audit_run(audit, search->runner, error))
        return false;
    search_end(search);
    call_remarks(call, "note", audit->notes);
    ShardsimResult *result = call->result;
    result->form = &audit_form;
    result->subject = audit;
    result->json = arena_own(call->arena, findings_summary(audit), g_free);
    result->text = arena_own(call->arena, findings_overview(audit), g_free);
    add_failed_lines(result, audit);
    return common_save(call, search->output, error) && (!junit || write_junit(junit, audit, error));
}

static bool audit(Call *call, GError **error)
{
    g_auto(Search) search = { 0 };
    if (!search_read(&search, call, error))
        return false;
    AuditRequest request = { .first_seed = search.first_seed, .seeds = search.seeds };
    return parse_kinds(call_list(call, "each"), call->arena, &request, error) &&
           parse_time("--at", call_text(call, "at"), 0, &request.at_ns, error) &&
           parse_time("--follow", call_text(call, "follow"), SIM_SECOND, &request.follow_ns, error) &&
           search_join(&search, error) && (search.ranks.rank > 0 || conduct(&search, &request, error));
}

static const ShardsimOption options[] = {
    LIST_OPTION("each", "node,LABEL...", "Fail each node, or each value of these labels"),
    TEXT_OPTION("at", "TIME", "When; the default is once the scenario's events are over"),
    TEXT_OPTION("follow", "TIME", "Follow each failure for this long, and then to rest"),
    TEXT_OPTION("junit", "FILE", "Also write the results as JUnit XML"),
    { .name = NULL },
};

const Command audit_command = {
    .about = { "audit", SCENARIO_OPERAND, "Find the worst failure: lose each node, rack or zone in turn." },
    .options = { options, search_options, common_options },
    .run = audit,
};
