/* An answer as text, and as JSON. */
#include <inttypes.h>
#include <jansson.h>

#include "analysis/explain/explain.h"
#include "analysis/metrics/metrics.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

static const char *verdict_of(const Remark *remark)
{
    return remark->temporary ? "throttle" : "no";
}

static const char *outcome_of(const Record *record)
{
    return metric_measure(metric_find("outcome"), record).word;
}

char *answer_text(const Answer *answer, const Record *record)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s (%s, seed %" PRIu64 ") at %s; the run ends %s at %s.\n", record->name, record->system,
                    record->seed, units_time(answer->at_s).text, outcome_of(record),
                    units_time(record->totals.end_s).text);
    if (answer->not_replayed)
        g_string_append_printf(text, "This is from the stored moves and series alone: %s.\n", answer->not_replayed);
    EACH_ITEM (answer->explanation->sections, const Section, section) {
        g_string_append_printf(text, "\n%s\n", section->heading);
        EACH_ITEM (section->remarks, const Remark, remark) {
            if (!isnan(remark->time_s))
                g_string_append_printf(text, "  %-8s", units_time(remark->time_s).text);
            if (remark->rule)
                g_string_append_printf(text, "  %s  %s, %s: %s\n", remark->node, verdict_of(remark), remark->rule,
                                       remark->text);
            else
                g_string_append_printf(text, "  %s\n", remark->text);
        }
    }
    return g_string_free(text, FALSE);
}

static json_t *remark_json(const Remark *remark)
{
    return json_pack("{s:o*, s:o*, s:o*, s:s*, s:o}", "time", json_real(remark->time_s), "node",
                     remark->node ? json_text(remark->node) : NULL, "rule",
                     remark->rule ? json_text(remark->rule) : NULL, "verdict", remark->rule ? verdict_of(remark) : NULL,
                     "text", json_text(remark->text));
}

char *answer_json(const Answer *answer, const Record *record)
{
    json_t *sections = json_array();
    EACH_ITEM (answer->explanation->sections, const Section, section) {
        json_t *lines = json_array();
        EACH_ITEM (section->remarks, const Remark, remark)
            json_array_append_new(lines, remark_json(remark));
        json_array_append_new(sections,
                              json_pack("{s:o, s:o}", "heading", json_text(section->heading), "lines", lines));
    }
    g_autoptr(json_t) root =
        json_pack("{s:o?, s:s, s:o?, s:o}", "at", json_real(answer->at_s), "outcome", outcome_of(record),
                  "not_replayed", json_text(answer->not_replayed), "sections", sections);
    return json_to_text(root, true);
}
