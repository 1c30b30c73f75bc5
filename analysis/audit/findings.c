#include "analysis/audit/findings.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/audit/harm.h"
#include "analysis/studies/present/text_table.h"
#include "sim/util/each.h"

enum { MOST_ROWS = 10, MOST_NAMES = 5 };

const char *const audit_verdict_names[] = { "holds", "unavoidable", "fails" };
const char *const findings_headings[] = { "failure",  "shards lost", "copies stranded", "writes blocked",
                                          "recovery", "peak disk",   "expect",          NULL };

static char *count_cell(double count)
{
    return g_strdup(count > 0 ? units_number("%.0f", count).text : "-");
}

static char *time_cell(double time_s, const char *if_endless)
{
    return g_strdup(isinf(time_s) ? if_endless : time_s > 0 ? units_time(time_s).text : "-");
}

static char *recovery_cell(Harm harm)
{
    if (!isinf(harm.recovery_s) || harm.is_recovering || harm.rebuild_s == 0)
        return time_cell(harm.recovery_s, harm.is_recovering ? "unfinished" : "never");
    return g_strdup_printf("in part, %s", units_time(harm.rebuild_s).text);
}

GStrv findings_row(const Failure *failure)
{
    Harm harm = harm_of(failure->summary);
    GString *verdict = g_string_new(audit_verdict_names[failure->verdict]);
    if (failure->seeds_held > 0 && failure->seeds_held < failure->seeds)
        g_string_append_printf(verdict, " on %zu of %zu seeds", failure->seeds - failure->seeds_held, failure->seeds);
    char *cells[] = { g_strdup_printf("%s %s", failure->kind, failure->failed),
                      count_cell(harm.lost_shards),
                      count_cell(harm.stranded_copies),
                      time_cell(harm.write_blocked_s, "for good"),
                      recovery_cell(harm),
                      g_strdup(units_percent(harm.peak_disk).text),
                      g_string_free(verdict, FALSE),
                      NULL };
    return g_memdup2(cells, sizeof cells);
}

size_t findings_count(const Audit *audit, AuditVerdict verdict)
{
    size_t count = 0;
    EACH_POINTER (audit->failures, const Failure, failure)
        count += failure->verdict == verdict;
    return count;
}

static void tell_of_method(GString *text, const Audit *audit)
{
    g_string_append_printf(text, "Each failure strikes at %s", units_time(sim_seconds(audit->first_at_ns)).text);
    if (audit->last_at_ns != audit->first_at_ns)
        g_string_append_printf(text, " to %s, by the seed", units_time(sim_seconds(audit->last_at_ns)).text);
    g_string_append(text, ", and is followed ");
    if (audit->follow_ns > 0 && (audit->scenario->duration_ns != SIM_NEVER || audit->request.follow_ns != SIM_NEVER))
        g_string_append_printf(text, "for %s, and then ", units_time(sim_seconds(audit->follow_ns)).text);
    g_string_append(text, "until the cluster is at rest.\n");
    if (audit->first_at_ns > 0)
        g_string_append(text, "The losses and the recovery shown are the failure's own. Expect lines and the other "
                              "figures count from time 0.\n");
    if (audit->request.seeds > 1)
        g_string_append_printf(text, "Each failure has the figures of the worst of its %zu seeds.\n",
                               audit->request.seeds);
    if (audit->default_lines)
        g_string_append(text, "The scenario has no expect lines, so the audit asks for no loss, full recovery and no "
                              "disk past the high watermark.\n");
}

static void tell_of_masters(GString *text, const Audit *audit)
{
    size_t count = 0;
    EACH_POINTER (audit->failures, const Failure, failure)
        if (failure->loses_masters && count++ < MOST_NAMES)
            g_string_append_printf(text, "%s%s %s",
                                   count > 1 ? ", " : "No majority of the master-eligible nodes is left without ",
                                   failure->kind, failure->failed);
    if (count > 0)
        g_string_append_printf(text, "%s. The real cluster may then stop, which these figures leave out.\n",
                               count > MOST_NAMES ? " and others" : "");
}

char *findings_sentences(const Audit *audit)
{
    GString *text = g_string_new(NULL);
    size_t fails = findings_count(audit, VERDICT_FAILS), unavoidable = findings_count(audit, VERDICT_UNAVOIDABLE);
    g_string_append_printf(text, "The expect lines hold after %zu of %u failure%s.\n",
                           findings_count(audit, VERDICT_HOLDS), audit->failures->len,
                           audit->failures->len == 1 ? "" : "s");
    if (unavoidable > 0)
        g_string_append_printf(text,
                               "No placement could recover from %zu: no data is lost, but the rules keep the missing "
                               "copies off every node that is left.\n",
                               unavoidable);
    if (fails > 0)
        g_string_append_printf(text, "A fix would help with %zu.\n", fails);
    EACH_POINTER (audit->lines_failed_before, const char, message)
        g_string_append_printf(text, "Before any failure, %s.\n", strstr(message, "expect failed"));
    size_t omitting = 0;
    EACH_POINTER (audit->failures, const Failure, failure)
        omitting +=
            json_array_size(json_object_get(failure->summary, "expect_failures")) > audit->scenario->expectation_count;
    if (omitting > 0)
        g_string_append_printf(text, "With %zu, an event of the scenario's own never happened or was refused.\n",
                               omitting);
    tell_of_masters(text, audit);
    tell_of_method(text, audit);
    return g_string_free(text, FALSE);
}

char *findings_messages(const Failure *failure)
{
    GString *text = g_string_new(NULL);
    EACH_ELEMENT (json_object_get(failure->summary, "expect_failures"), message) {
        const char *whole = json_string_value(message), *unplaced = whole ? strstr(whole, "expect failed") : NULL;
        if (whole)
            g_string_append_printf(text, "%s\n", unplaced ? unplaced : whole);
    }
    return g_string_free(text, FALSE);
}

static void append_argument(GString *command, const char *flag, const char *value)
{
    if (!value)
        return;
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append_printf(command, "%s %s", flag, quoted);
}

char *findings_command(const Audit *audit, const Failure *failure)
{
    const OriginalRequest *request = &audit->original->request;
    GString *command = g_string_new(NULL);
    append_argument(command, "shardsim run", request->path);
    if (failure->seed != audit->scenario->seed)
        g_string_append_printf(command, " --seed %" PRIu64, failure->seed);
    append_argument(command, " --policy", request->policy);
    append_argument(command, " --upstream", request->upstream);
    for (const char *const *fixed = request->overrides; fixed && *fixed; fixed++)
        append_argument(command, " --set", *fixed);
    for (const char *const *own = failure->overrides; *own; own++)
        append_argument(command, " --set", *own);
    return g_string_free(command, FALSE);
}

/* Shows the worst failures. It also shows, and returns, the first with the worst verdict; NULL if all hold. */
static const Failure *append_table(GString *text, const Audit *audit)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *columns = arena_list(arena);
    for (const char *const *heading = findings_headings; *heading; heading++) {
        g_ptr_array_add(columns, arena_list(arena));
        g_ptr_array_add(columns->pdata[columns->len - 1], (char *)*heading);
    }
    const Failure *telling = NULL;
    guint shown = 0;
    EACH_POINTER (audit->failures, const Failure, failure) {
        bool tells_more = failure->verdict > (telling ? telling->verdict : VERDICT_HOLDS);
        telling = tells_more ? failure : telling;
        if (shown >= MOST_ROWS && !tells_more)
            continue;
        GStrv cells = arena_own(arena, findings_row(failure), (GDestroyNotify)g_strfreev);
        for (guint i = 0; i < columns->len; i++)
            g_ptr_array_add(columns->pdata[i], cells[i]);
        shown++;
    }
    text_table_append(text, columns);
    if (shown < audit->failures->len)
        g_string_append_printf(text, "and %u more\n", audit->failures->len - shown);
    return telling;
}

char *findings_overview(const Audit *audit)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s (%s): failures, worst first\n\n", audit->scenario->name, audit->scenario->system->name);
    const Failure *telling = append_table(text, audit);
    g_autofree char *sentences = findings_sentences(audit);
    g_string_append_printf(text, "\n%s", sentences);
    if (telling) {
        g_autofree char *command = findings_command(audit, telling);
        g_string_append_printf(text, "To see the run in which %s %s fails:\n  %s\n", telling->kind, telling->failed,
                               command);
    }
    return g_string_free(text, FALSE);
}

static json_t *failure_json(const Failure *failure)
{
    json_t *object = json_pack("{so so sb ss sI sI sf sb so}", "kind", json_text(failure->kind), "failed",
                               json_text(failure->failed), "holds_expect", failure->verdict == VERDICT_HOLDS, "verdict",
                               audit_verdict_names[failure->verdict], "seeds", (json_int_t)failure->seeds, "seeds_held",
                               (json_int_t)failure->seeds_held, "at", sim_seconds(failure->at_ns), "loses_masters",
                               failure->loses_masters, "set",
                               json_texts(failure->overrides, g_strv_length((char **)failure->overrides)));
    json_object_update(object, failure->summary);
    return object;
}

char *findings_summary(const Audit *audit)
{
    const Scenario *scenario = audit->scenario;
    json_t *lines = json_array(), *failures = json_array();
    for (size_t i = 0; i < scenario->expectation_count; i++)
        json_array_append_new(lines, json_text(scenario->expectations[i].line));
    EACH_POINTER (audit->failures, const Failure, failure)
        json_array_append_new(failures, failure_json(failure));
    g_autofree char *finding = g_strdelimit(g_strchomp(findings_sentences(audit)), "\n", ' ');
    g_autoptr(json_t) summary = json_pack("{ss so sI so so so}", "kind", "audit", "name", json_text(scenario->name),
                                          "seeds", (json_int_t)audit->request.seeds, "expect", lines, "finding",
                                          json_text(finding), "failures", failures);
    return json_to_text(summary, true);
}
