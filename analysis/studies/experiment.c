#include "analysis/studies/experiment.h"

#include <string.h>

#include "analysis/metrics/own_values.h"
#include "analysis/studies/assembly.h"
#include "analysis/studies/keys.h"
#include "analysis/studies/present/study_summary.h"
#include "analysis/studies/rare/sampling.h"
#include "analysis/studies/statistics/risks.h"
#include "models/cluster/policy.h"
#include "models/plugin/declared.h"

static const char *const key_flags[] = { [STUDY_SWEEP] = "--vary", [STUDY_PLAN] = "--least", [STUDY_TUNE] = "--vary" };

/* Its values are paths for plugin_choose, and never reach the scenario. */
static bool key_is_policy(const StudyKey *key)
{
    return g_ascii_strcasecmp(key->name, "policy") == 0;
}

VariantSpec experiment_spec(const Experiment *experiment, const StudyPoint *point, Arena *arena)
{
    const Study *study = experiment->study;
    VariantSpec spec = { .is_candidate = study->kind != STUDY_SWEEP, .omits_nodes = !experiment->request.keeps_nodes };
    GPtrArray *overrides = arena_list(arena);
    for (size_t key = 0; key < study->key_count; key++) {
        const char *value = point ? study_value(study, point, key)->text : study->keys[key].values[0].text;
        if (key_is_policy(&study->keys[key]))
            spec.policy = value;
        else
            g_ptr_array_add(overrides, arena_printf(arena, "%s=%s", study->keys[key].name, value));
    }
    g_ptr_array_add(overrides, NULL);
    spec.overrides = (const char *const *)overrides->pdata;
    if (point) {
        spec.label = point->label;
        spec.tags = arena_json(arena, json_object());
        study_summary_put_values(spec.tags, study, point);
    }
    return spec;
}

bool experiment_refuse(const Study *study, const GError *cause, GError **error)
{
    g_autoptr(GString) text = g_string_new(cause->message);
    for (size_t key = 0; key < study->key_count; key++) {
        g_autofree char *set = g_strdup_printf("--set %s=", study->keys[key].name);
        g_autofree char *own = g_strdup_printf("%s %s=", key_flags[study->kind], study->keys[key].name);
        g_string_replace(text, set, own, 0);
    }
    g_set_error_literal(error, cause->domain, cause->code, text->str);
    return false;
}

static bool check_key(const Study *study, const StudyKey *key, GError **error)
{
    g_autofree char *shown = g_strdup_printf("%s %s", key_flags[study->kind], key->name);
    g_autofree char *head = g_ascii_strdown(key->name, (gssize)strcspn(key->name, "."));
    if (g_str_equal(head, "seed"))
        return input_error(shown, error, "use --seeds N, which runs seeds 1 to N");
    if (g_str_equal(head, "expect"))
        return input_error(shown, error, "all points are judged by the same expect lines");
    if (study->kind == STUDY_PLAN && key->unit == UNIT_WORD)
        return input_error(shown, error, "only numbers have a least; write LOW..HIGH[:STEP], or use sweep");
    for (const StudyKey *earlier = study->keys; earlier < key; earlier++)
        if (g_ascii_strcasecmp(earlier->name, key->name) == 0)
            return input_error(shown, error, "the key is varied twice; list its values once");
    return true;
}

static bool read_keys(Experiment *experiment, GError **error)
{
    Study *study = experiment->study;
    const char *const *varied = experiment->request.varied;
    study->key_count = varied ? g_strv_length((char **)varied) : 0;
    if (study->key_count > STUDY_MAX_KEYS)
        return input_error(key_flags[study->kind], error, "%zu keys; the limit is %d", study->key_count,
                           STUDY_MAX_KEYS);
    study->keys = arena_alloc(study->arena, study->key_count, sizeof *study->keys);
    for (size_t i = 0; i < study->key_count; i++) {
        if (!key_parse(study->arena, key_flags[study->kind], varied[i], &study->keys[i], error) ||
            !check_key(study, &study->keys[i], error))
            return false;
        char *doubt = key_doubt(key_flags[study->kind], varied[i], &study->keys[i]);
        if (doubt)
            g_ptr_array_add(experiment->notes, arena_own(study->arena, doubt, g_free));
    }
    for (size_t i = 0; study->kind != STUDY_SWEEP && i < study->key_count; i++)
        if (study->keys[i].unit != UNIT_WORD)
            key_sort(&study->keys[i]);
    return true;
}

static StudyRequirement requirement_of(Study *study, const Scenario *scenario, const Expectation *line)
{
    StudyRequirement requirement = { .line = arena_text(study->arena, line->line),
                                     .key = arena_text(study->arena, line->key),
                                     .bound = NAN };
    size_t metric = study_find_metric(study, line->key);
    const TierMetric *of_tier =
        g_str_has_prefix(line->key, TIERS_KEY ".") ? tier_metric_find(strrchr(line->key, '.') + 1) : NULL;
    const PolicyType *policy = scenario->system->policy;
    const OwnValue *own = g_str_has_prefix(line->key, FIGURES_KEY ".")
                              ? own_value_find(policy->figures, strchr(line->key, '.') + 1)
                              : NULL;
    if (metric == STUDY_NONE && !of_tier && !own)
        return requirement;
    MetricUnit unit = own ? own_value_measure(own).unit : of_tier ? of_tier->unit : study->metrics[metric].unit;
    MetricValue bound = { 0 };
    if (metric_value_parse(unit, line->value, &bound, NULL))
        requirement.bound = bound.number;
    return requirement;
}

void experiment_describe(Experiment *experiment, const Scenario *scenario)
{
    Study *study = experiment->study;
    study->name = arena_text(study->arena, scenario->name);
    study->description = arena_text(study->arena, scenario->description ? scenario->description : "");
    study->first_seed = experiment->request.seeds ? experiment->request.first_seed : scenario->seed;
    study->seed_count = MAX(experiment->request.seeds, 1);
    g_autofree char *yaml = scenario_to_yaml(scenario, study->first_seed);
    study->scenario_yaml = arena_text(study->arena, yaml);
    study->requirement_count = scenario->expectation_count;
    study->requirements = arena_alloc(study->arena, study->requirement_count, sizeof *study->requirements);
    for (size_t i = 0; i < study->requirement_count; i++)
        study->requirements[i] = requirement_of(study, scenario, &scenario->expectations[i]);
    study->risk_lines = arena_alloc(study->arena, scenario->risk_line_count, sizeof *study->risk_lines);
    /* One that cannot be read stops the loading of every point. */
    for (size_t i = 0; i < scenario->risk_line_count; i++)
        study->risk_line_count +=
            risk_line_parse(study->arena, scenario->risk_lines[i].line, &study->risk_lines[study->risk_line_count]);
}

bool experiment_check_seeds(const Study *study, GError **error)
{
    const RiskLine *hardest = NULL;
    double needed = (double)study->seed_count;
    for (size_t i = 0; study->kind != STUDY_SWEEP && i < study->risk_line_count; i++) {
        double own = risk_seeds_needed(&study->risk_lines[i], 0);
        hardest = own > needed ? &study->risk_lines[i] : hardest;
        needed = fmax(needed, own);
    }
    return !hardest || input_error("--seeds", error,
                                   "%zu cannot establish %s, however the runs end; it needs at least %.0f seeds%s",
                                   study->seed_count, hardest->line, needed,
                                   needed > STUDY_MAX_RUNS ? ", which is past the limit on runs" : "");
}

/* A value is named by its text, or by another spelling of its number. */
static bool find_value(const Study *study, const StudyKey *key, const char *text, size_t *index)
{
    StudyKey typed = key_of_texts(study->arena, key->name, &text, 1);
    for (int by_number = 0; by_number <= 1; by_number++)
        for (*index = 0; *index < key->value_count; ++*index)
            if (by_number ? key->values[*index].number == typed.values->number
                          : g_ascii_strcasecmp(key->values[*index].text, text) == 0)
                return true;
    return false;
}

/* A key that is not named keeps its first value. */
static bool choose_baseline(Study *study, const char *const *typed, GError **error)
{
    size_t indices[STUDY_MAX_KEYS] = { 0 };
    for (; typed && *typed; typed++) {
        g_autofree char *valid = g_utf8_make_valid(*typed, -1);
        size_t length = strcspn(valid, "="), key = 0;
        const char *name = arena_trimmed(study->arena, valid, length);
        while (key < study->key_count && g_ascii_strcasecmp(study->keys[key].name, name) != 0)
            key++;
        if (key == study->key_count || !valid[length])
            return input_error("--baseline", error, "\"%s\" is not KEY=VALUE with a key that --vary has", valid);
        const char *value = g_strstrip(valid + length + 1);
        if (!find_value(study, &study->keys[key], value, &indices[key]))
            return input_error("--baseline", error, "\"%s\" is not among the values that --vary gives %s", value, name);
    }
    for (size_t key = 0; key < study->key_count; key++)
        study->baseline = study->baseline * study->keys[key].value_count + indices[key];
    return true;
}

/* Where the policy is varied, each takes the parameters that it knows, so a slip would go unnoticed. */
static bool check_parameters(Experiment *experiment, const Scenario *scenario, GError **error)
{
    const Study *study = experiment->study;
    for (const StudyKey *key = study->keys; scenario->parameters && key < study->keys + study->key_count; key++) {
        if (!key_is_policy(key))
            continue;
        g_autofree const Plugin **plugins = g_new(const Plugin *, key->value_count);
        size_t count = 0;
        for (size_t i = 0; i < key->value_count; i++) {
            if (!original_find_policy(experiment->original, key->values[i].text, &plugins[count], error))
                return false;
            count += plugins[count] != NULL;
        }
        return declared_check_known(plugins, count, scenario->parameters, error);
    }
    return true;
}

/* The first point gives the name, the seed and the expect lines. */
static bool describe(Experiment *experiment, GError **error)
{
    Study *study = experiment->study;
    g_autoptr(GError) cause = NULL;
    VariantSpec first = experiment_spec(experiment, NULL, study->arena);
    g_autoptr(Scenario) scenario = original_load(experiment->original, first.overrides, first.policy, &cause);
    if (!scenario || !check_parameters(experiment, scenario, &cause))
        return experiment_refuse(study, cause, error);
    if (study->kind == STUDY_PLAN && scenario->expectation_count + scenario->risk_line_count == 0)
        return input_error(experiment->original->request.path, error,
                           "a plan needs expect lines to meet; add some, such as expect: [recovery_time < 1h]");
    experiment_describe(experiment, scenario);
    return experiment_check_seeds(study, error);
}

double experiment_count_nodes(const Scenario *scenario)
{
    double count = 0;
    for (size_t i = 0; i < scenario->node_count; i++)
        count += scenario->nodes[i].naming.count;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_ADD_NODES)
            count += (double)event->add_nodes.naming.count * MAX(event->times, 1);
    return count;
}

/* A note about a varied key names no value, so that all its points give the same one. */
void experiment_collect_notes(Experiment *experiment, const StudyPoint *point, const Scenario *scenario)
{
    const Study *study = experiment->study;
    for (size_t i = 0; i < scenario->notes.count; i++) {
        if (g_str_has_suffix(scenario->notes.items[i], RISK_LINE_NOTE))
            continue;
        g_autoptr(GString) note = g_string_new(scenario->notes.items[i]);
        for (size_t key = 0; key < study->key_count; key++) {
            const char *name = study->keys[key].name;
            g_autofree char *set = g_strdup_printf("--set %s=%s", name, study_value(study, point, key)->text);
            g_autofree char *own = g_strdup_printf("%s %s", key_flags[study->kind], name);
            g_string_replace(note, set, own, 1);
        }
        if (!g_ptr_array_find_with_equal_func(experiment->notes, note->str, g_str_equal, NULL))
            g_ptr_array_add(experiment->notes, arena_text(study->arena, note->str));
    }
}

/* Only keys under `nodes` and `events` change how many nodes there are. A point at which all other keys have their
 * first value stands for every value of those; any other point, for none. */
static double points_with_same_nodes(const Study *study, const StudyPoint *point)
{
    double points = 1;
    for (size_t key = 0; key < study->key_count; key++) {
        g_autofree char *name = g_ascii_strdown(study->keys[key].name, -1);
        if (!g_str_has_prefix(name, "nodes") && !g_str_has_prefix(name, "events"))
            points *= point->value_indices[key] == 0 ? (double)study->keys[key].value_count : 0;
    }
    return points;
}

static bool check_points(Experiment *experiment, GError **error)
{
    const Study *study = experiment->study;
    experiment->variants = arena_alloc(study->arena, study->point_count, sizeof(const Variant *));
    double node_rows = 0;
    /* The points that count nodes come first, so that a study that is too large is refused without loading it all. */
    for (size_t i = 0; i < 2 * study->point_count; i++) {
        bool is_first_pass = i < study->point_count;
        const StudyPoint *point = &study->points[is_first_pass ? i : i - study->point_count];
        double alike = points_with_same_nodes(study, point);
        if ((alike > 0) != is_first_pass)
            continue;
        g_autoptr(GError) cause = NULL;
        g_autoptr(Scenario) scenario = NULL;
        g_autoptr(Arena) scratch = arena_new();
        VariantSpec spec = experiment_spec(experiment, point, scratch);
        experiment->variants[point - study->points] = variant_new(experiment->original, &spec, &scenario, &cause);
        if (!scenario)
            return experiment_refuse(study, cause, error);
        if (study->rare_budget > 0 &&
            !sampling_check(scenario, experiment->original->request.path, point->label, error))
            return false;
        experiment_collect_notes(experiment, point, scenario);
        node_rows += experiment_count_nodes(scenario) * alike * (double)study->seed_count;
        if (experiment->request.keeps_nodes && node_rows > STUDY_MAX_NODE_ROWS)
            return input_error(experiment->original->request.path, error,
                               "the runs have more than %d nodes in all, which is the limit; leave --node-rows out, or "
                               "use fewer values or seeds",
                               STUDY_MAX_NODE_ROWS);
    }
    return true;
}

static bool check_deciders(const Study *study, const OriginalRequest *original, GError **error)
{
    for (const StudyKey *key = study->keys; key < study->keys + study->key_count; key++) {
        if (key_is_policy(key) && original->policy)
            return input_error("--policy", error, "the policy is also varied; list it there instead");
        for (size_t i = 0; original->upstream && key_is_policy(key) && i < key->value_count; i++)
            if (!g_str_equal(key->values[i].text, PLUGIN_STOCK))
                return input_error("--upstream", error, "only one can decide; leave it out, or the plug-ins");
        if (original->upstream &&
            (g_ascii_strcasecmp(key->name, "system") == 0 || g_ascii_strcasecmp(key->name, "version") == 0))
            return input_error("--upstream", error, "it decides the %s, so that cannot be varied", key->name);
    }
    return true;
}

Experiment *experiment_new(const ExperimentRequest *request, const OriginalRequest *original, GError **error)
{
    Study *study = study_new(request->kind);
    study->rare_budget = request->rare_budget;
    g_autoptr(Experiment) experiment = arena_alloc(study->arena, 1, sizeof *experiment);
    *experiment = (Experiment){ *request, .study = study, .notes = arena_list(study->arena) };
    return read_keys(experiment, error) && check_deciders(study, original, error) ? g_steal_pointer(&experiment) : NULL;
}

bool experiment_load(Experiment *experiment, Original *original, GError **error)
{
    experiment->original = original;
    return describe(experiment, error) && study_lay_out(experiment->study, error) &&
           choose_baseline(experiment->study, experiment->request.baseline, error) && check_points(experiment, error);
}

void experiment_free(Experiment *experiment)
{
    study_free(experiment->study); /* whose arena owns the rest */
}

static bool take_run(size_t run, const char *summary, void *study)
{
    return study_take_run(study, run, summary);
}

static size_t count_needed(void *study)
{
    return study_runs_needed(study);
}

static bool sample_rare_loss(Experiment *experiment, Runner *runner, GError **error)
{
    Study *study = experiment->study;
    for (size_t i = 0; study->rare_budget > 0 && i < study->point_count; i++) {
        RareSample *sample = arena_alloc(study->arena, 1, sizeof *sample);
        study->points[i].rare = sample;
        VariantSpec spec = experiment_spec(experiment, &study->points[i], study->arena);
        if (!sampling_run(runner, experiment->original, spec, study, sample, error))
            return false;
    }
    return true;
}

bool experiment_run(Experiment *experiment, Runner *runner, GError **error)
{
    Study *study = experiment->study;
    Batch batch = { experiment->variants,
                    study->point_count,
                    study->first_seed,
                    study->seed_count,
                    take_run,
                    study->kind == STUDY_PLAN ? count_needed : NULL,
                    study };
    g_autoptr(GError) cause = NULL;
    if (!runner_run(runner, &batch, &cause) || !sample_rare_loss(experiment, runner, &cause))
        return experiment_refuse(study, cause, error);
    study_conclude(study);
    return true;
}
