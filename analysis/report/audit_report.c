#include "analysis/report/audit_report.h"

#include "analysis/audit/findings.h"
#include "analysis/audit/harm.h"
#include "analysis/metrics/summary.h"
#include "analysis/report/charts/nodes.h"
#include "analysis/report/page/figures.h"
#include "analysis/report/page/page.h"
#include "analysis/report/text.h"
#include "sim/util/each.h"

enum { MOST_NAME_COLUMNS = 40, MOST_COMMANDS = 20 };

typedef enum { SHADE_LOST, SHADE_FAILS, SHADE_UNAVOIDABLE, SHADE_HOLDS, SHADE_UNTRIED, SHADES } Shade;

/* Each has a sign too, for readers who cannot tell the colours apart. */
static const struct {
    const char *class, *sign, *meaning;
} shades[SHADES] = {
    { "harm-lost", "✗✗", "loses data" },
    { "harm-fails", "✗", "breaks an expect line" },
    { "harm-unavoidable", "!", "no placement could recover" },
    { "harm-holds", "✓", "every line holds" },
    { "harm-untried", "", "not tried" },
};

static Shade shade_of(const Failure *failure)
{
    static const Shade by_verdict[] = { SHADE_HOLDS, SHADE_UNAVOIDABLE, SHADE_FAILS };
    if (!failure)
        return SHADE_UNTRIED;
    return harm_of(failure->summary).lost_shards > 0 ? SHADE_LOST : by_verdict[failure->verdict];
}

typedef struct {
    GString *body;
    GHashTable *failures; /* by kind: a table of Failure by name */
    GPtrArray *labels;    /* those that were failed, the one with the fewest values first */
    Arena *arena;
} Drawing;

static void draw_tile(const Drawing *drawing, const char *kind, const char *name)
{
    GHashTable *of_kind = g_hash_table_lookup(drawing->failures, kind);
    const Failure *failure = of_kind ? g_hash_table_lookup(of_kind, name) : NULL;
    Shade shade = shade_of(failure);
    bool is_node = g_str_equal(kind, AUDIT_KIND_NODE);
    g_autofree char *title =
        g_strdup_printf("%s %s%s%s", shades[shade].sign, is_node ? "" : kind, is_node ? "" : " ", name);
    g_autofree char *fitted = text_fitted(title, MOST_NAME_COLUMNS);
    g_string_append_printf(drawing->body, "<div class=\"tile %s\">", shades[shade].class);
    page_element(drawing->body, "b", fitted);
    if (failure) {
        Harm harm = harm_of(failure->summary);
        const char *amount = harm.lost_shards > 0 ? arena_printf(drawing->arena, "%.0f lost", harm.lost_shards)
                             : harm.stranded_copies > 0
                                 ? arena_printf(drawing->arena, "%.0f stranded", harm.stranded_copies)
                             : isinf(harm.recovery_s) ? "unfinished"
                                                      : arena_text(drawing->arena, units_time(harm.recovery_s).text);
        page_element(drawing->body, "span", amount);
    }
    g_string_append(drawing->body, "</div>\n");
}

/* A box for each value of the label at `depth`, with its nodes inside. */
static void draw_nodes(const Drawing *drawing, const GPtrArray *nodes, guint depth)
{
    if (depth == drawing->labels->len) {
        EACH_POINTER (nodes, const AuditNode, node)
            draw_tile(drawing, AUDIT_KIND_NODE, node->name);
        return;
    }
    const char *key = drawing->labels->pdata[depth];
    GHashTable *members = arena_table(drawing->arena);
    GPtrArray *values = arena_list(drawing->arena), *unlabelled = arena_list(drawing->arena);
    EACH_POINTER (nodes, const AuditNode, node) {
        const char *value = labels_value(node->labels, key);
        if (value && !g_hash_table_contains(members, value)) {
            g_hash_table_insert(members, (char *)value, arena_list(drawing->arena));
            g_ptr_array_add(values, (char *)value);
        }
        g_ptr_array_add(value ? g_hash_table_lookup(members, value) : unlabelled, (AuditNode *)node);
    }
    EACH_POINTER (values, const char, value) {
        g_string_append(drawing->body, "<div class=\"domain\">");
        draw_tile(drawing, key, value);
        g_string_append(drawing->body, "<div class=\"tiles\">");
        draw_nodes(drawing, g_hash_table_lookup(members, value), depth + 1);
        g_string_append(drawing->body, "</div></div>\n");
    }
    if (unlabelled->len > 0)
        draw_nodes(drawing, unlabelled, depth + 1);
}

static int compare_by_values(const void *left, const void *right, void *failures)
{
    return (int)g_hash_table_size(g_hash_table_lookup(failures, *(char *const *)left)) -
           (int)g_hash_table_size(g_hash_table_lookup(failures, *(char *const *)right));
}

static void draw_cluster(GString *body, const Audit *audit)
{
    g_autoptr(Arena) arena = arena_new();
    Drawing drawing = { body, arena_table(arena), arena_list(arena), arena };
    EACH_POINTER (audit->failures, const Failure, failure) {
        if (!g_hash_table_contains(drawing.failures, failure->kind)) {
            g_hash_table_insert(drawing.failures, (char *)failure->kind, arena_table(arena));
            if (!g_str_equal(failure->kind, AUDIT_KIND_NODE))
                g_ptr_array_add(drawing.labels, (char *)failure->kind);
        }
        g_hash_table_insert(g_hash_table_lookup(drawing.failures, failure->kind), (char *)failure->failed,
                            (Failure *)failure);
    }
    g_ptr_array_sort_with_data(drawing.labels, compare_by_values, drawing.failures);
    GPtrArray *nodes = arena_list(arena);
    EACH_ITEM (audit->nodes, AuditNode, node)
        g_ptr_array_add(nodes, node);
    page_element(body, "h2", "The cluster, by the harm of each failure");
    g_string_append(body, "<div class=\"tiles\">");
    draw_nodes(&drawing, nodes, 0);
    g_string_append(body, "</div>\n<p class=\"tiles\">");
    for (Shade shade = 0; shade < SHADES; shade++)
        g_string_append_printf(body, "<span class=\"tile %s\">%s %s</span>", shades[shade].class, shades[shade].sign,
                               shades[shade].meaning);
    g_string_append(body, "</p>\n");
    page_element(body, "p class=\"quiet\"", "A time is that of the recovery.");
}

static Safety safety_of_failure(const Failure *failure, GString *why)
{
    Safety safety = safety_of_run(failure->summary, why);
    double first_loss_s = summary_figure(failure->summary, "first_loss_time");
    if (first_loss_s < sim_seconds(failure->at_ns))
        g_string_append_printf(why, "; the scenario itself lost data at %s, before this failure",
                               units_time(first_loss_s).text);
    if (failure->verdict != VERDICT_HOLDS)
        safety = safety_doubt(safety, why, "an expect line failed");
    return failure->loses_masters ? safety_doubt(safety, why, "no majority of the master-eligible nodes is left")
                                  : safety;
}

static void append_verdict(GString *body, const Audit *audit)
{
    g_autoptr(GString) text = g_string_new(NULL), why = g_string_new(NULL);
    size_t counts[SAFETIES] = { 0 };
    Safety worst = SAFETY_SAFE;
    EACH_POINTER (audit->failures, const Failure, failure) {
        Safety safety = safety_of_failure(failure, g_string_truncate(why, 0));
        counts[safety]++;
        if (safety > worst)
            g_string_printf(text, "With %s %s down, %s", failure->kind, failure->failed, why->str);
        worst = MAX(worst, safety);
    }
    if (worst > SAFETY_SAFE)
        g_string_append_printf(text, ". Of the failures tried: %zu with data lost, %zu at risk, %zu safe",
                               counts[SAFETY_LOST], counts[SAFETY_AT_RISK], counts[SAFETY_SAFE]);
    else if (audit->failures->len == 0 || audit->lines_failed_before->len > 0)
        worst = safety_doubt(
            worst, text, audit->failures->len ? "An expect line fails without any failure" : "No failure was tried");
    else
        g_string_printf(text, "After each failure that was tried, %s", safety_shown);
    safety_append_banner(body, worst, text->str);
}

/* A flag for each heading. The only failure keeps all its columns. */
static bool *find_differing_columns(const Audit *audit)
{
    bool *differs = g_new0(bool, g_strv_length((GStrv)findings_headings));
    g_auto(GStrv) first = audit->failures->len ? findings_row(audit->failures->pdata[0]) : NULL;
    EACH_POINTER (audit->failures, const Failure, failure) {
        g_auto(GStrv) cells = findings_row(failure);
        for (size_t i = 0; first && cells[i]; i++)
            differs[i] |= audit->failures->len == 1 || !g_str_equal(cells[i], first[i]);
    }
    return differs;
}

static void list_failures(GString *body, const Audit *audit)
{
    page_element(body, "h2", "Failures, worst first");
    g_autofree bool *differs = find_differing_columns(audit);
    page_open_table(body, (const char *[]){ findings_headings[0], "verdict", NULL });
    for (size_t i = 1; findings_headings[i]; i++)
        if (differs[i])
            page_element(body, "th", findings_headings[i]);
    EACH_POINTER (audit->failures, const Failure, failure) {
        g_auto(GStrv) cells = findings_row(failure);
        const char *judged = failure->verdict == VERDICT_HOLDS ? "td class=\"holds\"" : "td class=\"fails\"";
        g_string_append(body, "<tr>");
        g_autoptr(GString) why = g_string_new(NULL);
        page_element(body, "th", cells[0]);
        safety_append_cell(body, safety_of_failure(failure, why));
        for (size_t i = 1; cells[i]; i++)
            if (differs[i])
                page_element(body, cells[i + 1] ? "td" : judged, cells[i]);
    }
    page_close_table(body);
}

static void list_broken_lines(GString *body, const Audit *audit)
{
    size_t count = 0;
    EACH_POINTER (audit->failures, const Failure, failure) {
        if (failure->verdict == VERDICT_HOLDS || count++ >= MOST_COMMANDS)
            continue;
        if (count == 1)
            page_element(body, "h2", "What fails, and how to repeat it");
        g_autofree char *title = g_strdup_printf("%s %s", failure->kind, failure->failed);
        g_autofree char *messages = findings_messages(failure), *command = findings_command(audit, failure);
        g_autofree char *worded = figures_reword_nulls(messages);
        g_autofree char *text = g_strconcat(worded, "\n", command, NULL);
        page_element(body, "h3", title);
        page_element(body, "pre", text);
    }
    if (count > MOST_COMMANDS)
        page_element(body, "p", "summary.json has the others.");
}

void report_add_audit(Output *output, const Audit *audit)
{
    g_autoptr(GString) body = g_string_new(NULL);
    g_autofree char *finding = findings_sentences(audit),
                    *yaml = scenario_to_yaml(audit->scenario, audit->request.first_seed);
    append_verdict(body, audit);
    page_element(body, "h2", "Finding");
    g_autofree char *worded = figures_reword_nulls(finding);
    page_element(body, "p", g_strdelimit(worded, "\n", ' '));
    draw_cluster(body, audit);
    list_failures(body, audit);
    list_broken_lines(body, audit);
    page_scenario(body, yaml);
    page_finish(output, audit->scenario->name, audit->scenario->description, body);
}
