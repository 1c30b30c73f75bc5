#include "analysis/advise/present/views.h"

#include "analysis/advise/present/account.h"
#include "analysis/report/page/figures.h"
#include "analysis/report/page/page.h"

enum { MOST_LINES_PRINTED = 12 };

/* Both views are headed lists. */
typedef void Section(GString *view, const char *heading, const json_t *items);

static void add_remedy(GString *view, Section *section, const char *heading, const json_t *remedy)
{
    section(view, heading, json_object_get(remedy, "changes"));
    g_autofree char *cost = cost_text(json_object_get(remedy, "cost"));
    g_autofree char *clients = clients_text(json_object_get(remedy, "cost"));
    g_autoptr(json_t) remarks =
        json_pack("[oo]", json_sprintf("Cost: %s.", cost), json_sprintf("Clients: %s.", clients));
    json_array_extend(remarks, json_object_get(remedy, "caveats"));
    EACH_ELEMENT (json_object_get(remedy, "failures"), failure)
        json_array_append_new(remarks, json_sprintf("Still fails: %s", json_string_value(failure)));
    section(view, NULL, remarks);
}

static void add_sections(GString *view, Section *section, const json_t *summary)
{
    if (json_is_true(json_object_get(summary, "expect_is_default")))
        section(view, "The scenario has no expect lines, so these are asked for", json_object_get(summary, "expect"));
    if (json_is_true(json_object_get(summary, "already_holds"))) {
        section(view, "Nothing needs to change, as every line holds already", json_object_get(summary, "expect"));
        return;
    }
    section(view, "Without a remedy, this fails", json_object_get(summary, "failures"));
    section(view, NULL, json_object_get(summary, "findings"));
    EACH_ELEMENT (json_object_get(summary, "remedies"), remedy) {
        g_autofree char *heading =
            remedy_index == 0 ? g_strdup("The best remedy") : g_strdup_printf("Remedy %zu", remedy_index + 1);
        add_remedy(view, section, heading, remedy);
    }
    if (json_array_size(json_object_get(summary, "reasons")) > 0)
        section(view, "No remedy was found", json_object_get(summary, "reasons"));
    if (json_is_object(json_object_get(summary, "nearest")))
        add_remedy(view, section, "This came nearest", json_object_get(summary, "nearest"));
}

static char *title_of(const json_t *summary)
{
    json_int_t runs = json_integer_value(json_object_get(summary, "run_count"));
    json_int_t seeds = json_integer_value(json_object_get(summary, "seed_count"));
    return g_strdup_printf("Advice for %s, from %" JSON_INTEGER_FORMAT " run%s on %" JSON_INTEGER_FORMAT " seed%s",
                           json_string_value(json_object_get(summary, "system")), runs, runs == 1 ? "" : "s", seeds,
                           seeds == 1 ? "" : "s");
}

static void print_section(GString *text, const char *heading, const json_t *items)
{
    if (heading)
        g_string_append_printf(text, "\n%s:\n", heading);
    size_t count = json_array_size(items), shown = count > MOST_LINES_PRINTED ? MOST_LINES_PRINTED - 1 : count;
    for (size_t i = 0; i < shown; i++)
        g_string_append_printf(text, "  %s%s\n", heading ? "- " : "", json_string_value(json_array_get(items, i)));
    if (shown < count)
        g_string_append_printf(text, "  and %zu more, which summary.json lists\n", count - shown);
}

char *advice_text(const json_t *summary)
{
    g_autofree char *title = title_of(summary);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s\n", json_string_value(json_object_get(summary, "name")), title);
    add_sections(text, print_section, summary);
    return g_string_free(text, FALSE);
}

static void mark_section_up(GString *body, const char *heading, const json_t *items)
{
    if (heading) {
        page_element(body, "h2", heading);
        g_string_append(body, "<ul>\n");
    }
    EACH_ELEMENT (items, item) {
        g_autofree char *text = figures_reword_nulls(json_string_value(item));
        page_element(body, heading ? "li" : "p", text);
    }
    if (heading)
        g_string_append(body, "</ul>\n");
}

/* `owner` lists the failures of `run`: it is the summary itself, or a remedy. */
static Safety judge(const json_t *owner, const char *run, GString *why)
{
    Safety safety = safety_of_run(json_object_get(owner, run), why);
    bool fails = json_array_size(json_object_get(owner, "failures")) > 0;
    return fails ? safety_doubt(safety, why, "an expect line failed") : safety;
}

/* The page stands as the cluster does without a remedy. */
static void add_verdict(GString *body, const json_t *summary)
{
    g_autoptr(GString) why = g_string_new(NULL), text = g_string_new(NULL);
    Safety safety = judge(summary, "before", why);
    g_string_printf(text, "As the scenario stands, %s", why->len ? why->str : safety_shown);
    const json_t *best = json_array_get(json_object_get(summary, "remedies"), 0);
    if (!best) {
        g_string_append(text, ". No remedy was found");
    } else if (json_is_false(json_object_get(summary, "already_holds"))) {
        if (judge(best, "summary", g_string_truncate(why, 0)) == SAFETY_SAFE)
            g_string_append(text, ". The best remedy makes it safe");
        else
            g_string_append_printf(text, ". The best remedy meets the expect lines, but %s", why->str);
    }
    if (json_integer_value(json_object_get(summary, "seed_count")) > 1)
        g_string_append(text, ". The expect lines were judged on every seed, and all else on the first");
    safety_append_banner(body, safety, text->str);
}

static void add_comparison(GString *body, const json_t *summary)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) why = g_string_new(NULL);
    const json_t *remedies = json_object_get(summary, "remedies");
    FigureColumn *columns = arena_alloc(arena, json_array_size(remedies) + 1, sizeof *columns);
    columns[0] =
        (FigureColumn){ "without a remedy", json_object_get(summary, "before"), judge(summary, "before", why) };
    EACH_ELEMENT (remedies, remedy)
        columns[remedy_index + 1] = (FigureColumn){ arena_printf(arena, "remedy %zu", remedy_index + 1),
                                                    json_object_get(remedy, "summary"), judge(remedy, "summary", why) };
    page_element(body, "h2", "Figures that change, on the first seed");
    figures_append_table(body, columns, json_array_size(remedies) + 1);
}

void advice_add_page(Output *output, const json_t *summary, const char *remedy_yaml)
{
    g_autoptr(GString) body = g_string_new(NULL);
    add_verdict(body, summary);
    add_sections(body, mark_section_up, summary);
    if (remedy_yaml && json_is_false(json_object_get(summary, "already_holds"))) {
        g_string_append(body, "<p><a href=\"runbook.md\">runbook.md</a> has the steps of the best remedy.</p>\n");
        add_comparison(body, summary);
        page_scenario(body, remedy_yaml);
    }
    g_autofree char *title = title_of(summary);
    page_finish(output, json_string_value(json_object_get(summary, "name")), title, body);
}
