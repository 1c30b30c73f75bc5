#include "analysis/audit/findings.h"
#include "analysis/report/audit_report.h"
#include "analysis/report/text.h"
#include "sim/util/each.h"

/* XML cannot hold control characters, even escaped. */
static void append_line(GString *xml, const char *before, const char *text, const char *after)
{
    g_autofree char *line = text_fitted(text, G_MAXINT);
    text_append_markup(g_string_append(xml, before), line);
    g_string_append(xml, after);
}

static void append_case(GString *xml, const Audit *audit, const Failure *failure)
{
    g_autofree char *group = g_strconcat(audit->scenario->name, ".", failure->kind, NULL);
    g_autofree char *name = g_strconcat(failure->kind, " ", failure->failed, NULL);
    append_line(xml, "    <testcase classname=\"", group, "\"");
    append_line(xml, " name=\"", name, failure->verdict == VERDICT_HOLDS ? "\"/>\n" : "\">\n");
    if (failure->verdict == VERDICT_HOLDS)
        return;
    g_autofree char *messages = findings_messages(failure), *command = findings_command(audit, failure);
    g_auto(GStrv) lines = g_strsplit(messages, "\n", -1);
    g_string_append_printf(xml, "      <failure type=\"%s\"", audit_verdict_names[failure->verdict]);
    append_line(xml,
                failure->verdict == VERDICT_UNAVOIDABLE ? " message=\"no placement could recover: " : " message=\"",
                lines[0], "\">");
    for (char **line = lines; *line; line++)
        append_line(xml, "", *line, "\n");
    append_line(xml, "", command, "</failure>\n    </testcase>\n");
}

char *report_junit(const Audit *audit)
{
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_autofree char *counts = g_strdup_printf(" tests=\"%u\" failures=\"%zu\" errors=\"0\">\n", audit->failures->len,
                                              audit->failures->len - findings_count(audit, VERDICT_HOLDS));
    g_string_append(g_string_append(xml, "<testsuites"), counts);
    append_line(xml, "  <testsuite name=\"", audit->scenario->name, "\"");
    g_string_append(xml, counts);
    EACH_POINTER (audit->failures, const Failure, failure)
        append_case(xml, audit, failure);
    return g_string_free(g_string_append(xml, "  </testsuite>\n</testsuites>\n"), FALSE);
}
