#include "analysis/report/page/page.h"

#include <string.h>

#include "analysis/report/page/replay.h"
#include "analysis/report/render/draw.h"
#include "analysis/report/templates.h"
#include "analysis/report/text.h"

/* With the replay's share, these keep the page under 10 MB. */
enum { MOST_CHART_BYTES = 3500000, MOST_SCENARIO_BYTES = 100000, MOST_TEXT_COLUMNS = 2000 };

void page_element(GString *body, const char *tag, const char *text)
{
    g_autofree char *fitted = text_fitted(text, MOST_TEXT_COLUMNS);
    g_string_append_printf(body, "<%s>", tag);
    text_append_markup(body, g_str_equal(tag, "pre") ? text : fitted);
    g_string_append_printf(body, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void page_wrapping_element(GString *body, const char *tag, const char *text)
{
    enum { LONGEST_WHOLE_WORD = 20 };
    g_autofree char *fitted = text_fitted(text, MOST_TEXT_COLUMNS);
    g_string_append_printf(body, "<%s>", tag);
    size_t word_length = 0;
    for (const char *at = fitted; *at;) {
        if (at == fitted || at[-1] == ' ')
            word_length = strcspn(at, " ");
        size_t length = strcspn(at, " ._=");
        g_autofree char *piece = g_strndup(at, at[length] ? length + 1 : length);
        text_append_markup(body, piece);
        at += strlen(piece);
        if (word_length > LONGEST_WHOLE_WORD && at[-1] != ' ' && (at[-1] == '=' || g_ascii_isalpha(*at)))
            g_string_append(body, "<wbr>");
    }
    g_string_append_printf(body, "</%s>\n", tag);
}

void page_open_table(GString *body, const char *const *headings)
{
    g_string_append(body, "<div class=\"scroll\"><table>\n<tr>");
    for (; *headings; headings++)
        page_element(body, "th", *headings);
}

void page_close_table(GString *body)
{
    g_string_append(body, "</table></div>\n");
}

static void append_svgs(GString *body, const GPtrArray *charts, const GPtrArray *svgs)
{
    size_t room = MOST_CHART_BYTES, wide_bytes = 0;
    for (guint i = 0; i < charts->len; i++)
        wide_bytes += strlen(svgs->pdata[i]);
    size_t narrow_room = room - MIN(wide_bytes, room);
    g_string_append(body, "<div class=\"charts\">\n");
    for (guint i = 0; i < charts->len; i++) {
        const Chart *chart = charts->pdata[i];
        const char *narrow = svgs->pdata[charts->len + i];
        size_t size = strlen(svgs->pdata[i]);
        g_string_append(body, "<figure>");
        if (size <= room) {
            g_string_append(body, svgs->pdata[i]);
            room -= size;
        } else {
            g_string_append_printf(body, "<a href=\"charts/%1$s.svg\">charts/%1$s.svg</a> is too large for this page.",
                                   chart->name);
        }
        if (strlen(narrow) <= narrow_room) {
            g_string_append(body, narrow);
            narrow_room -= strlen(narrow);
        }
        if (chart->remark)
            page_element(body, "figcaption", chart->remark);
        g_string_append(body, "</figure>\n");
    }
    g_string_append(body, "</div>\n");
}

bool page_charts(GString *body, Output *output, const GPtrArray *charts, ReportOptions options, GError **error)
{
    g_autoptr(GPtrArray) svgs = NULL;
    GError *cause = NULL;
    page_element(body, "h2", "Charts");
    bool is_done = draw_charts(output, charts, options.format, &svgs, &cause);
    if (svgs)
        append_svgs(body, charts, svgs);
    if (is_done)
        return true;
    g_prefix_error(&cause, svgs ? "the charts could not be converted: " : "no charts were drawn: ");
    page_element(body, "p class=\"fails\"", cause->message);
    g_propagate_error(error, cause);
    return false;
}

void page_scenario(GString *body, const char *yaml)
{
    g_string_append(body, "<details><summary>The scenario</summary>\n");
    page_element(body, "pre",
                 strlen(yaml) <= MOST_SCENARIO_BYTES ? yaml : "It is too long to show. results.h5 has it.");
    g_string_append(body, "</details>\n");
}

/* The page tells the browser to run this script and no other. */
static char *script_hash(void)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autofree char *script = replay_script();
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

static char *markup_of(const char *text)
{
    g_autofree char *fitted = text_fitted(text ? text : "", MOST_TEXT_COLUMNS);
    return g_markup_escape_text(fitted, -1);
}

void page_finish(Output *output, const char *title, const char *description, const GString *body)
{
    g_autofree char *title_markup = markup_of(title);
    g_autofree char *description_markup = markup_of(description);
    g_autofree char *hash = script_hash();
    g_autofree char *style = g_strconcat(template_page_css, template_replay_css, NULL);
    GString *page = g_string_new(NULL);
    text_append_template(page, template_page_html,
                         (const char *[]){ "title", title_markup, "description", description_markup, "style", style,
                                           "script_hash", hash, "body", body->str, "version", SHARDSIM_VERSION, NULL });
    output_add(output, REPORT_FILE_NAME, g_string_free_to_bytes(page));
}
