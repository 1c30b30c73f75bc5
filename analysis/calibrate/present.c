/* A calibration for people, and as JSON. */
#include "analysis/calibrate/calibration.h"
#include "sim/util/each.h"

static void append_section(GString *out, const char *title, const GPtrArray *sentences)
{
    if (sentences->len > 0)
        g_string_append_printf(out, "\n%s:\n", title);
    EACH_POINTER (sentences, const char, sentence) {
        g_autofree char *line = g_strdelimit(g_strdup(sentence), "\n", ' '); /* it may hold a name from the records */
        g_string_append_printf(out, "  %s\n", line);
    }
}

char *calibration_text(const Calibration *calibration)
{
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "Fitted to %u recoveries:\n", calibration->timed_count);
    EACH_ITEM (calibration->changes, const Change, change)
        g_string_append_printf(out, "  %s = %s%s\n", change->name, change->text,
                               change->is_lower_bound ? " (a lower bound)" : "");
    g_string_append(out, calibration->changes->len > 0 ? "" : "  No value changes.\n");
    g_string_append_printf(out, "The median error on records left out of the fit was %.1f%%, and is %.1f%%.\n",
                           100 * calibration->error_before, 100 * calibration->error_after);
    append_section(out, "The records agree with", calibration->confirmed);
    append_section(out, "The records cannot determine", calibration->undetermined);
    append_section(out, "The records contradict a setting", calibration->contradictions);
    append_section(out, "Warnings", calibration->warnings);
    append_section(out, "Notes", calibration->notes);
    return g_string_free(out, FALSE);
}

/* Under the keys that --set takes. */
static json_t *fitted_values(const GArray *changes)
{
    static const char *const places[] = { [CHANGE_SETTING] = "",
                                          [CHANGE_NODE_SETTING] = "settings.",
                                          [CHANGE_DISK] = "disk.",
                                          [CHANGE_NIC] = "",
                                          [CHANGE_UPLINK] = "network." };
    json_t *fitted = json_object();
    EACH_ITEM (changes, const Change, change) {
        for (unsigned i = 0; i < (change->entries ? change->entries->len : 1); i++) {
            const NodeSpec *entry = change->entries ? change->entries->pdata[i] : NULL;
            g_autofree char *key =
                entry ? g_strconcat("nodes.", entry->naming.name, ".", places[change->kind], change->key, NULL)
                      : g_strconcat(places[change->kind], change->key, NULL);
            json_object_set_new(fitted, key, json_real(change->value));
        }
    }
    return fitted;
}

static json_t *sentences_of(const GPtrArray *list)
{
    return json_texts((const char *const *)list->pdata, list->len);
}

json_t *calibration_json(const Calibration *calibration)
{
    return json_pack("{so sf sf si so so so so so}", "fitted", fitted_values(calibration->changes), "error_before",
                     calibration->error_before, "error_after", calibration->error_after, "records",
                     (int)calibration->timed_count, "confirmed", sentences_of(calibration->confirmed), "undetermined",
                     sentences_of(calibration->undetermined), "contradictions",
                     sentences_of(calibration->contradictions), "warnings", sentences_of(calibration->warnings),
                     "notes", sentences_of(calibration->notes));
}
