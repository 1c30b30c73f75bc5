#include "analysis/metrics/expect.h"

#include <string.h>

#include "analysis/metrics/cut_short.h"
#include "analysis/metrics/own_values.h"
#include "analysis/metrics/risk_line.h"
#include "models/cluster/cluster.h"
#include "models/cluster/policy.h"
#include "sim/util/suggest.h"

/* One of the four metrics is set, or none for a watermark or a plug-in's figure. */
typedef struct {
    const Expectation *line;
    const Metric *metric;
    const TallyMetric *tally_metric;
    const NodeMetric *node_metric;
    const TierMetric *tier_metric;
    const char *tier; /* whose watermark it is, or NULL */
    const char *name; /* of the label, limit, node, tier or watermark */
    bool is_own;      /* then `name` is that of a plug-in's figure */
    MetricUnit unit;
    MetricValue wanted;
} LineCheck;

struct Expectations {
    const Scenario *scenario;
    LineCheck *checks;
    Arena *arena;
    GHashTable *node_names, *label_keys;
    GPtrArray *tier_names; /* NULL until a line needs them */
};

enum { MOST_NAMES_OFFERED = 10000 };

/* These say whether a name can occur in a run of the scenario. On a miss, `name->best` is the nearest. */
static bool offer(Suggestion *name, const char *known)
{
    suggestion_offer(name, known);
    return strcmp(name->typed, known) == 0;
}

static bool known_word(const char *const *words, Suggestion *name)
{
    for (; *words; words++)
        if (offer(name, *words))
            return true;
    return false;
}

static bool in_settings(const SettingTable *table, Suggestion *name)
{
    /* Weighing every name as a suggestion would cost a small run a tenth of its time. */
    for (size_t i = 0; table && i < table->count; i++)
        if (g_str_equal(table->rows[i].key, name->typed))
            return true;
    for (size_t i = 0; table && i < table->count; i++)
        if (offer(name, table->rows[i].key) || g_pattern_match_simple(table->rows[i].key, name->typed))
            return true;
    return false;
}

static bool known_setting(const Scenario *scenario, Suggestion *name)
{
    return in_settings(scenario->system->cluster_settings, name) || in_settings(scenario->system->data_settings, name);
}

/* `index` starts empty, and is kept for the next call with these `names`. */
static bool known_name(Words names, GHashTable *index, Suggestion *name)
{
    for (size_t i = g_hash_table_size(index); i < names.count; i++)
        g_hash_table_add(index, (char *)names.items[i]);
    if (g_hash_table_contains(index, name->typed))
        return true;
    for (size_t i = 0; i < MIN(names.count, MOST_NAMES_OFFERED); i++)
        suggestion_offer(name, names.items[i]);
    return false;
}

static const char *lowered(Expectations *expectations, const char *word)
{
    return arena_own(expectations->arena, g_ascii_strdown(word, -1), g_free);
}

static bool refuse_name(const LineCheck *check, const char *what, Suggestion name, const char *otherwise,
                        GError **error)
{
    if (name.best)
        return source_location_fail(check->line->location, error, "expect: no %s \"%s\"; did you mean \"%s\"?", what,
                                    name.typed, name.best);
    return source_location_fail(check->line->location, error, "expect: no %s \"%s\"%s", what, name.typed, otherwise);
}

static bool check_word(const Scenario *scenario, const LineCheck *check, const Metric *metric, const char *word,
                       GError **error)
{
    Suggestion name = suggestion_start(word);
    if (known_word(metric->words, &name) || (metric->names_setting && known_setting(scenario, &name)))
        return true;
    g_autofree char *words = g_strjoinv(", ", (char **)metric->words);
    g_autofree char *known = g_strdup_printf(" (%s%s)", words, metric->names_setting ? ", or a setting's name" : "");
    return refuse_name(check, metric->key, name, known, error);
}

static bool resolve_tally(Expectations *expectations, LineCheck *check, const char *rest, GError **error)
{
    const Scenario *scenario = expectations->scenario;
    const TallyMetric *metric = check->tally_metric;
    check->unit = metric->unit;
    check->name = metric->per_label ? rest : lowered(expectations, rest);
    if (!*rest)
        return source_location_fail(check->line->location, error, "expect: %s is several figures; write %s.%s",
                                    metric->key, metric->key, metric->per_label ? "LABEL" : "SETTING");
    if (!metric->per_label)
        return check_word(scenario, check, metric_find("bottleneck"), check->name, error);
    Suggestion label = suggestion_start(rest);
    return known_name(scenario->label_keys, expectations->label_keys, &label) ||
           refuse_name(check, "label", label, " on any node", error);
}

static bool resolve_node(Expectations *expectations, LineCheck *check, const char *rest, GError **error)
{
    const char *dot = strrchr(rest, '.'); /* a node's name may have dots of its own */
    if (!dot)
        return source_location_fail(check->line->location, error, "expect: write a node's figure as nodes.NAME.FIELD");
    check->name = arena_printf(expectations->arena, "%.*s", (int)(dot - rest), rest);
    Suggestion node = suggestion_start(check->name);
    if (!known_name(expectations->scenario->node_names, expectations->node_names, &node))
        return refuse_name(check, "node", node, "", error);

    Suggestion field = suggestion_start(dot + 1);
    g_autoptr(GString) known = g_string_new(NULL);
    for (const NodeMetric *metric = node_metrics; metric->key; metric++) {
        if (g_ascii_strcasecmp(metric->key, field.typed) == 0) {
            check->node_metric = metric;
            check->unit = metric->unit;
            return true;
        }
        suggestion_offer(&field, metric->key);
        g_string_append_printf(known, "%s%s%s", known->len ? ", " : " (", metric->key, metric[1].key ? "" : ")");
    }
    return refuse_name(check, "node figure", field, known->str, error);
}

static bool resolve_watermark(const Scenario *scenario, LineCheck *check, const char *rest, GError **error)
{
    check->unit = UNIT_SECONDS;
    check->name = rest;
    Suggestion name = suggestion_start(rest);
    const PolicyType *policy = scenario->system->policy;
    const char *const *names = policy && policy->watermark_names ? policy->watermark_names : (const char *[]){ NULL };
    g_autofree char *listed = g_strjoinv(", ", (char **)names);
    g_autofree char *known = g_strdup_printf(" (%s has: %s)", scenario->system->name, listed);
    return known_word(names, &name) || refuse_name(check, "watermark", name, known, error);
}

static bool resolve_tier(Expectations *expectations, LineCheck *check, const char *rest, GError **error)
{
    const char *watermark = g_strrstr(rest, "." WATERMARKS_KEY "."), *dot = watermark ? watermark : strrchr(rest, '.');
    if (!dot)
        return source_location_fail(check->line->location, error, "expect: write a tier's figure as tiers.NAME.FIGURE");
    check->name = arena_printf(expectations->arena, "%.*s", (int)(dot - rest), rest);
    if (!expectations->tier_names)
        expectations->tier_names =
            arena_own(expectations->arena, tiers_possible(expectations->scenario), (GDestroyNotify)g_ptr_array_unref);
    Suggestion tier = suggestion_start(check->name);
    if (!known_word((const char *const *)expectations->tier_names->pdata, &tier))
        return refuse_name(check, "tier", tier, "; a node's data role, or its label tier or engine, names one", error);
    if (watermark) {
        check->tier = check->name;
        return resolve_watermark(expectations->scenario, check, lowered(expectations, strchr(dot + 1, '.') + 1), error);
    }

    check->tier_metric = tier_metric_find(dot + 1);
    if (check->tier_metric) {
        check->unit = check->tier_metric->unit;
        return true;
    }
    Suggestion figure = suggestion_start(dot + 1);
    for (const TierMetric *metric = tier_metrics; metric->key; metric++)
        suggestion_offer(&figure, metric->key);
    return refuse_name(check, "tier figure", figure,
                       "; a tier has nodes, the four skews, peak_disk, peak_disk_io and watermarks.NAME", error);
}

/* A scenario is also checked, and its stored results judged, with no plug-in loaded. Then any name passes, in the
 * first unit that can read the line's value. */
static bool resolve_own(const Scenario *scenario, LineCheck *check, const char *rest, GError **error)
{
    const PolicyType *policy = scenario->system->policy;
    const GArray *declared = policy ? policy->figures : NULL;
    check->is_own = true;
    check->name = rest;
    if (!declared && *rest && check->line->value) {
        static const MetricUnit tried[] = { UNIT_SHARE, UNIT_SECONDS, UNIT_BYTES, UNIT_RATE };
        const char *value = check->line->value;
        check->unit = UNIT_NUMBER;
        for (size_t i = 0; i < G_N_ELEMENTS(tried) && !metric_value_parse(check->unit, value, &check->wanted, NULL);
             i++)
            check->unit = tried[i];
        return true;
    }
    const OwnValue *figure = own_value_find(declared, rest);
    if (figure) {
        check->unit = own_value_measure(figure).unit;
        return true;
    }
    Suggestion name = suggestion_start(rest);
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; declared && i < declared->len; i++) {
        suggestion_offer(&name, g_array_index(declared, OwnValue, i).name);
        g_string_append_printf(known, "%s%s", i ? ", " : "; it has ", g_array_index(declared, OwnValue, i).name);
    }
    return refuse_name(check, "figure of the policy's own called", name, known->len ? known->str : "; it has none",
                       error);
}

static bool resolve_key(Expectations *expectations, LineCheck *check, GError **error)
{
    const char *key = check->line->key;
    check->metric = metric_find(key);
    if (check->metric) {
        check->unit = check->metric->unit;
        return true;
    }
    size_t head_length = strcspn(key, ".");
    g_autofree char *head = g_strndup(key, head_length);
    const char *rest = key + head_length + (key[head_length] ? 1 : 0);
    if (strcmp(head, "nodes") == 0)
        return resolve_node(expectations, check, rest, error);
    if (strcmp(head, TIERS_KEY) == 0)
        return resolve_tier(expectations, check, rest, error);
    if (strcmp(head, WATERMARKS_KEY) == 0)
        return resolve_watermark(expectations->scenario, check, lowered(expectations, rest), error);

    if (strcmp(head, FIGURES_KEY) == 0)
        return resolve_own(expectations->scenario, check, lowered(expectations, rest), error);
    const PolicyType *policy = expectations->scenario->system->policy;
    if (policy && own_value_find(policy->figures, key))
        return source_location_fail(check->line->location, error,
                                    "expect: write the plug-in's figure as " FIGURES_KEY ".%s", key);

    Suggestion figure = suggestion_start(head);
    suggestion_offer(&figure, FIGURES_KEY);
    suggestion_offer(&figure, "nodes");
    suggestion_offer(&figure, TIERS_KEY);
    suggestion_offer(&figure, WATERMARKS_KEY);
    suggestion_offer(&figure, LOSS_CHANCE_KEY);
    suggestion_offer(&figure, RECOVERY_TAIL_KEY);
    for (const TallyMetric *metric = tally_metrics; metric->key; metric++) {
        if (strcmp(metric->key, head) == 0) {
            check->tally_metric = metric;
            return resolve_tally(expectations, check, rest, error);
        }
        suggestion_offer(&figure, metric->key);
    }
    for (const Metric *metric = metrics; metric->key; metric++)
        suggestion_offer(&figure, metric->key);
    figure.typed = key;
    return refuse_name(check, "figure", figure, "; the keys are those of summary.json", error);
}

static bool resolve_value(Expectations *expectations, LineCheck *check, GError **error)
{
    const Expectation *line = check->line;
    g_autoptr(GError) cause = NULL;
    if (!metric_value_parse(check->unit, line->value, &check->wanted, &cause))
        return source_location_fail(line->location, error, "expect %s: %s", line->key, cause->message);
    bool is_ordered = line->comparison != COMPARE_EQ && line->comparison != COMPARE_NE;
    if (is_ordered && (isnan(check->wanted.number) || check->unit == UNIT_FLAG))
        return source_location_fail(line->location, error, "expect %s: compare \"%s\" with == or !=", line->key,
                                    line->value);
    if (check->unit == UNIT_SHARE && check->wanted.number > 1 && !strchr(line->value, '%'))
        return source_location_fail(line->location, error,
                                    "expect %s: the figure is a fraction; did you mean \"%s%%\"?", line->key,
                                    line->value);
    if (!check->wanted.word)
        return true;
    check->wanted.word = lowered(expectations, check->wanted.word);
    return check_word(expectations->scenario, check, check->metric, check->wanted.word, error);
}

Expectations *expectations_new(const Scenario *scenario, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(Expectations) expectations = arena_alloc(arena, 1, sizeof *expectations);
    *expectations = (Expectations){ scenario, arena_alloc(arena, scenario->expectation_count, sizeof(LineCheck)), arena,
                                    .node_names = arena_table(arena), .label_keys = arena_table(arena) };
    for (size_t i = 0; i < scenario->expectation_count; i++) {
        LineCheck *check = &expectations->checks[i];
        check->line = &scenario->expectations[i];
        if (!resolve_key(expectations, check, error) || !resolve_value(expectations, check, error))
            return NULL;
    }
    for (size_t i = 0; i < scenario->risk_line_count; i++)
        if (!risk_line_read(&scenario->risk_lines[i], &(RiskLine){ 0 }, error))
            return NULL;
    return g_steal_pointer(&expectations);
}

bool expectations_unit_of(Expectations *expectations, const char *flag, const char *key, MetricUnit *unit,
                          GError **error)
{
    LineCheck check = { .line = &(Expectation){ .location = { .file = flag }, .key = key } };
    if (g_str_has_prefix(key, LOSS_CHANCE_KEY) || g_str_has_prefix(key, RECOVERY_TAIL_KEY))
        return input_error(flag, error, "%s is no figure of one run; bound it with an expect line, or use %s", key,
                           g_str_has_prefix(key, LOSS_CHANCE_KEY) ? "data_loss" : "recovery_time");
    g_autoptr(GError) cause = NULL;
    if (resolve_key(expectations, &check, &cause)) {
        *unit = check.unit;
        return true;
    }
    g_autoptr(GString) message = g_string_new(cause->message);
    g_string_replace(message, "expect: ", "", 1);
    g_set_error_literal(error, cause->domain, cause->code, message->str);
    return false;
}

void expectations_free(Expectations *expectations)
{
    if (expectations)
        arena_free(expectations->arena);
}

LineSubject expectations_line_subject(const Expectations *expectations, size_t line)
{
    const LineCheck *check = &expectations->checks[line];
    if (check->metric)
        return (LineSubject){ check->metric->key, .wanted = check->wanted };
    if (check->tally_metric)
        return (LineSubject){ check->tally_metric->key, .part = check->name, .wanted = check->wanted };
    if (check->tier_metric)
        return (LineSubject){ check->tier_metric->key, .tier = check->name, .wanted = check->wanted };
    if (check->node_metric)
        return (LineSubject){ check->node_metric->key, .node = check->name, .wanted = check->wanted };
    if (check->is_own)
        return (LineSubject){ FIGURES_KEY, .part = check->name, .wanted = check->wanted };
    return (LineSubject){ WATERMARKS_KEY, .tier = check->tier, .part = check->name, .wanted = check->wanted };
}

static MetricValue measure(const LineCheck *check, const Record *record)
{
    if (check->metric)
        return metric_measure(check->metric, record);
    if (check->tally_metric)
        return tally_metric_measure(check->tally_metric, record, check->name);
    if (check->tier_metric)
        return tier_metric_measure(check->tier_metric, record, check->name);
    if (check->is_own) {
        const OwnValue *figure = own_value_find(record->figures, check->name);
        return figure ? own_value_measure(figure) : metric_value_of(check->unit, NAN);
    }
    if (check->tier)
        return tier_watermark_measure(record, check->tier, check->name);
    if (!check->node_metric)
        return watermark_measure(record, check->name);
    for (guint i = 0; i < record->nodes->len; i++)
        if (strcmp(g_array_index(record->nodes, RecordNode, i).name, check->name) == 0)
            return node_metric_measure(check->node_metric, record, i);
    return metric_value_of(check->unit, NAN); /* the run ended before the node was added */
}

MetricValue expectations_line_found(const Expectations *expectations, size_t line, const Record *record)
{
    return measure(&expectations->checks[line], record);
}

static bool holds(MetricValue got, Comparison comparison, MetricValue wanted)
{
    /* By comparison, then by whether the figure is less, equal or greater. */
    static const bool passes[][3] = {
        [COMPARE_LT] = { true, false, false }, [COMPARE_LE] = { true, true, false },
        [COMPARE_EQ] = { false, true, false }, [COMPARE_NE] = { true, false, true },
        [COMPARE_GE] = { false, true, true },  [COMPARE_GT] = { false, false, true },
    };
    if (metric_value_is_null(got))
        return comparison == COMPARE_EQ && metric_value_is_null(wanted);
    if (metric_value_is_null(wanted))
        return comparison == COMPARE_NE;
    if (got.word)
        return passes[comparison][strcmp(got.word, wanted.word) == 0];
    return passes[comparison][(got.number >= wanted.number) + (got.number > wanted.number)];
}

const char *expectations_line_cut_short_by(const Expectations *expectations, size_t line, const Record *record)
{
    const LineCheck *check = &expectations->checks[line];
    Comparison comparison = check->line->comparison;
    bool is_upper_limit = comparison <= COMPARE_LE || (comparison == COMPARE_EQ && check->wanted.number == 0);
    const char *key = check->metric ? check->metric->key : check->tally_metric ? check->tally_metric->key : NULL;
    return key && is_upper_limit ? cut_short_by(key, record, expectations->scenario) : NULL;
}

/* `cut_by` may be NULL. */
static char *describe_failure(const Expectation *line, MetricValue got, const char *cut_by)
{
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GString) exact = g_string_new(NULL);
    metric_value_append_human(found, got);
    metric_value_append_plain(exact, got);
    /* A near miss would look like a pass in the rounded form. */
    if (exact->len > 0 && !g_string_equal(found, exact))
        g_string_append_printf(found, " (%s)", exact->str);
    if (cut_by)
        g_string_append_printf(found, " so far, but the run ended in the middle of %s", cut_by);
    return source_location_message(line->location, "expect failed: %s; it is %s", line->line, found->str);
}

char *expectations_line_failure(const Expectations *expectations, size_t line, const Record *record)
{
    const LineCheck *check = &expectations->checks[line];
    MetricValue got = measure(check, record);
    MetricValue wanted = check->wanted;
    if (got.unit != check->unit && check->is_own && !metric_value_parse(got.unit, check->line->value, &wanted, NULL))
        return describe_failure(check->line, got, NULL);
    if (!holds(got, check->line->comparison, wanted))
        return describe_failure(check->line, got, NULL);
    const char *cut_by = expectations_line_cut_short_by(expectations, line, record);
    return cut_by ? describe_failure(check->line, got, cut_by) : NULL;
}

static bool has_line_on(const Expectations *expectations, const Metric *metric)
{
    for (size_t i = 0; i < expectations->scenario->expectation_count; i++)
        if (expectations->checks[i].metric == metric)
            return true;
    return false;
}

char *expectations_omission(const Expectations *expectations, const Record *record)
{
    static const struct {
        const char *key, *one, *many;
    } omissions[] = {
        { "skipped_events", "event never happened", "events never happened" },
        { "refused", "request was refused", "requests were refused" },
    };
    const Scenario *scenario = expectations->scenario;
    for (size_t i = 0; scenario->expectation_count + scenario->risk_line_count > 0 && i < G_N_ELEMENTS(omissions);
         i++) {
        const Metric *metric = metric_find(omissions[i].key);
        double count = metric_measure(metric, record).number;
        if (!(count > 0) || has_line_on(expectations, metric))
            continue;
        return source_location_message(
            (scenario->expectation_count > 0 ? scenario->expectations : scenario->risk_lines)->location,
            "expect failed: %.0f %s, so these lines prove nothing; to allow that, add the line %s <= %.0f", count,
            count == 1 ? omissions[i].one : omissions[i].many, metric->key, count);
    }
    return NULL;
}

GPtrArray *expectations_failures(const Expectations *expectations, const Record *record)
{
    GPtrArray *failures = g_ptr_array_new_with_free_func(g_free);
    size_t count = expectations->scenario->expectation_count;
    for (size_t i = 0; i <= count; i++) {
        char *failure = i < count ? expectations_line_failure(expectations, i, record)
                                  : expectations_omission(expectations, record);
        if (failure)
            g_ptr_array_add(failures, failure);
    }
    return failures;
}
