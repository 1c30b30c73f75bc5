/* A plan -> the page. */
#include "analysis/runbook/runbook.h"

#include "analysis/metrics/expect.h"
#include "analysis/metrics/verdict.h"
#include "analysis/runbook/markdown.h"
#include "analysis/runbook/plan.h"
#include "sim/util/each.h"

enum { MOST_LISTED = 20 };

struct Runbook {
    Arena *arena;
    Plan *plan;
    const char *introduction;
};

static Quantity time_text(SimTime time_ns)
{
    return units_time(sim_seconds(time_ns));
}

static void write_list(GString *out, const GPtrArray *sentences)
{
    for (guint i = 0; i < MIN(sentences->len, MOST_LISTED); i++)
        markdown_item(out, sentences->pdata[i]);
    if (sentences->len > MOST_LISTED)
        g_string_append_printf(out, "- And %u more.\n", sentences->len - MOST_LISTED);
    g_string_append_c(out, '\n');
}

static void write_introduction(GString *out, const char *introduction)
{
    g_auto(GStrv) lines = g_strsplit(introduction, "\n", 0);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "- ")) {
            markdown_item(out, *line + 2);
            g_string_append(out, line[1] && g_str_has_prefix(line[1], "- ") ? "" : "\n");
        } else if (**line) {
            markdown_paragraph(out, "", "%s", *line);
        }
    }
}

static void write_outputs(GString *out, const char *lead, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++) {
        markdown_code_span(g_string_append(out, i == 0 ? lead : " and "), texts->pdata[i]);
        g_string_append(out, i + 1 == texts->len ? ".\n\n" : "");
    }
}

static void write_instructions(GString *out, const char *heading, const GPtrArray *instructions)
{
    if (heading && instructions->len > 0)
        markdown_paragraph(out, "### ", "%s", heading);
    EACH_POINTER (instructions, const Instruction, instruction) {
        markdown_paragraph(out, "", "%s", instruction->text);
        if (instruction->lines->len > 0)
            markdown_code_block(out, instruction->language, instruction->lines->str);
        write_outputs(out, "It must show ", instruction->shows);
        write_outputs(out, "It must not show ", instruction->lacks);
    }
}

/* And not for a time. */
static bool waits_for_state(const Act *act)
{
    const EventSpec *event = act->event;
    if (!event || event->every_ns > 0 || act->kind == ACT_START)
        return false;
    return event->start != START_AT ||
           (event->kind == EVENT_ROLLING_RESTART && event->rolling_restart.wait != START_AT);
}

static void write_when(GString *out, const PlanStep *step, const PlanStep *before)
{
    static const char *const states[] = {
        [AWAIT_NOTHING] = "", [AWAIT_RECOVERY] = ", with no copy missing", [AWAIT_REST] = ", with the cluster at rest"
    };
    g_autoptr(GString) text = g_string_new(NULL);
    if (step->is_outside_run)
        g_string_printf(text, "once the cluster is at rest. Leave this step out to keep the new values");
    else if (step->act.kind == ACT_REMOVE)
        g_string_printf(text, "once the node is empty, which is at %s in the run", time_text(step->at_ns).text);
    else if (before && before->at_ns == step->at_ns)
        g_string_printf(text, "straight after step %u", before->number);
    else if (before && step->awaited != AWAIT_NOTHING && waits_for_state(&step->act))
        g_string_printf(text, "as soon as %s, which in the run is %s after step %u",
                        step->awaited == AWAIT_REST ? "the cluster is at rest" : "no copy is missing",
                        time_text(step->at_ns - before->at_ns).text, before->number);
    else if (before)
        g_string_printf(text, "%s after step %u%s", time_text(step->at_ns - before->at_ns).text, before->number,
                        states[step->awaited]);
    else if (step->at_ns > 0)
        g_string_printf(text, "at %s in the run%s", time_text(step->at_ns).text, states[step->awaited]);
    else
        g_string_printf(text, "at the start");
    if (step->follows)
        g_string_append_printf(text, ". It comes after what the plan assumes: %s", step->follows);
    markdown_paragraph(out, "**When:** ", "%s.", text->str);
}

static void write_expected_time(GString *out, const PlanStep *step)
{
    static const char *const ends[OPERATOR_ACTS] = { [ACT_MOVE] = "the moves are complete",
                                                     [ACT_DRAIN] = "the drain is complete",
                                                     [ACT_FORCE_MERGE] = "the merges are complete" };
    const char *mark = "**Expected time:** ";
    const char *end = ends[step->act.kind] ? ends[step->act.kind] : "nothing more moves";
    g_autofree char *shared = step->done_in > step->number
                                  ? g_strdup_printf(", with the steps up to %u taken meanwhile", step->done_in)
                                  : g_strdup("");
    if (step->is_outside_run)
        markdown_paragraph(out, mark,
                           "none. These settings only set the pace of copying, so the run has no such step.");
    else if (step->done_ns == SIM_NEVER)
        markdown_paragraph(out, mark, "unknown, as the run did not go on until %s.", end);
    else if (step->done_ns == step->at_ns)
        markdown_paragraph(out, mark, "none beyond the work itself, as nothing has to move.");
    else
        markdown_paragraph(out, mark, "%s until %s%s.", time_text(step->done_ns - step->at_ns).text, end, shared);
}

static void write_step(GString *out, const PlanStep *step, const PlanStep *before)
{
    GPtrArray *const *parts = step->procedure->parts;
    markdown_paragraph(out, "## ", "Step %u: %s", step->number, step->title);
    write_when(out, step, before);
    write_expected_time(out, step);
    EACH_POINTER (parts[PART_CAUTION], const Instruction, caution)
        markdown_paragraph(out, "**Caution:** ", "%s", caution->text);
    write_instructions(out, "First", parts[PART_FIRST]);
    write_instructions(out, "Do", parts[PART_ACTION]);
    write_instructions(out, "Check before going on", parts[PART_CHECK]);
    if (step->overlaps)
        markdown_paragraph(out, "", "The run takes the next step without waiting for the cluster to come to rest.");
    write_instructions(out, "To undo", parts[PART_UNDO]);
}

static void write_steps(GString *out, const Plan *plan)
{
    const PlanStep *before = NULL;
    EACH_POINTER (plan->steps, const PlanStep, step) {
        if (step->act.kind == ACT_REFUSED) {
            markdown_paragraph(out, "## ", "Not a step: %s", step->title);
            markdown_paragraph(out, "**Refused** ", "at %s in the run: %s.", time_text(step->at_ns).text,
                               step->act.refusal);
        } else {
            write_step(out, step, before);
            before = step;
        }
    }
}

static void write_warnings(GString *out, const Plan *plan, const Record *record, Arena *arena)
{
    GPtrArray *warnings = arena_list(arena);
    if (!plan->scenario->system->requests)
        g_ptr_array_add(warnings, "This system cannot write its events as requests, so all steps are left out.");
    if (plan->steps->len > plan->numbered)
        g_ptr_array_add(warnings, "The run refused some of what the scenario asks for. See \"Not a step\" below.");
    EACH_POINTER (plan->omissions, const char, event)
        g_ptr_array_add(warnings, arena_printf(arena, "The run never reached %s, so it is no step here.", event));
    if (record->totals.skipped_events > plan->omissions->len)
        g_ptr_array_add(warnings, "An event was not carried through. See \"How the run ends\".");
    if (plan->cut_ns != SIM_NEVER)
        g_ptr_array_add(warnings, arena_printf(arena, "A runbook has at most %d steps. Those from %s on are left out.",
                                               PLAN_MOST_STEPS, time_text(plan->cut_ns).text));
    if (record->totals.lost_shards > 0 || record->totals.shards_ever_lost > 0)
        g_ptr_array_add(warnings, "The run loses data.");
    if (record->totals.outcome != OUTCOME_SETTLED)
        g_ptr_array_add(warnings, "The run does not end with the cluster settled. See \"How the run ends\".");
    g_autoptr(Expectations) expectations = expectations_new(plan->scenario, NULL);
    for (size_t i = 0; expectations && i < plan->scenario->expectation_count; i++) {
        g_autofree char *failure = expectations_line_failure(expectations, i, record);
        if (failure)
            g_ptr_array_add(warnings, arena_printf(arena, "The run does not meet this expect line: %s",
                                                   plan->scenario->expectations[i].line));
    }
    if (warnings->len == 0)
        return;
    markdown_paragraph(out, "## ", "Warnings");
    write_list(out, warnings);
}

static void write_assumptions(GString *out, const Plan *plan, const Record *record, Arena *arena)
{
    const Scenario *scenario = plan->scenario;
    GPtrArray *lines = arena_list(arena);
    g_ptr_array_add(lines, "At the start, the cluster is as the scenario describes it, with the same names, speeds "
                           "and load.");
    if (*record->policy)
        g_ptr_array_add(lines, arena_printf(arena, "The plug-in %s takes part in the decisions.", record->policy));
    for (size_t i = 0; i < scenario->fault_count; i++)
        g_ptr_array_add(lines, arena_printf(arena, "Nodes fail at random (%s), at the times that this seed draws.",
                                            scenario->faults[i].name));
    if (scenario->recorded_fault_count > 0)
        g_ptr_array_add(lines, "Nodes fail at the times that the scenario has recorded.");
    g_ptr_array_extend(lines, plan->assumptions, NULL, NULL);
    markdown_paragraph(out, "## ", "What the plan assumes");
    write_list(out, lines);
    if (scenario->notes.count == 0)
        return;
    markdown_paragraph(out, "",
                       "The scenario has these notes. A setting that has no effect on the run is in no request.");
    g_ptr_array_set_size(lines, 0);
    for (size_t i = 0; i < scenario->notes.count; i++)
        g_ptr_array_add(lines, (char *)scenario->notes.items[i]);
    write_list(out, lines);
}

char *runbook_finish(const Runbook *runbook, const Record *record)
{
    const Plan *plan = runbook->plan;
    g_autoptr(Arena) arena = arena_new();
    GString *out = g_string_new(NULL);
    markdown_paragraph(out, "# ", "Runbook: %s", record->name);
    if (runbook->introduction)
        write_introduction(out, runbook->introduction);
    markdown_paragraph(out, "",
                       "The steps and their times come from one simulated run of %s, with seed %" G_GUINT64_FORMAT
                       ". shardsim has sent nothing to your cluster.%s",
                       record->system, record->seed,
                       plan->numbered > 0 ? "" : " The run has no step for an operator to take.");
    write_warnings(out, plan, record, arena);
    write_assumptions(out, plan, record, arena);
    if (plan->numbered > 0) {
        markdown_paragraph(out, "## ", "Before you start");
        write_instructions(out, NULL, plan->preparation->parts[PART_ACTION]);
        markdown_paragraph(out, "",
                           "Repeat each check before going on until it shows what it must. If a step takes far longer "
                           "than expected, stop, and undo the steps in reverse order.");
    }
    write_steps(out, plan);
    if (plan->leftovers->parts[PART_ACTION]->len > 0)
        markdown_paragraph(out, "## ", "What stays changed");
    write_instructions(out, NULL, plan->leftovers->parts[PART_ACTION]);
    markdown_paragraph(out, "## ", "How the run ends");
    g_autofree char *verdict = verdict_text(record);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(verdict), "\n", 0);
    for (char **line = lines; *line; line++)
        markdown_item(out, *line);
    return g_string_free(out, FALSE);
}

Runbook *runbook_new(const Scenario *scenario, RunbookOptions options)
{
    Arena *arena = arena_new();
    Runbook *runbook = arena_alloc(arena, 1, sizeof *runbook);
    *runbook =
        (Runbook){ arena, plan_new(arena, scenario, options.given_events), arena_text(arena, options.introduction) };
    return runbook;
}

void runbook_free(Runbook *runbook)
{
    if (runbook)
        arena_free(runbook->arena);
}

const Witness *runbook_witness(const Runbook *runbook)
{
    return runbook->plan->scenario->system->requests ? &runbook->plan->witness : NULL;
}
