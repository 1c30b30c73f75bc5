#include "analysis/studies/experiment.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/metrics/summary.h"
#include "analysis/studies/assembly.h"
#include "analysis/studies/keys.h"
#include "analysis/studies/present/study_summary.h"
#include "analysis/studies/statistics/standing.h"
#include "models/cluster/run.h"
#include "models/systems.h"
#include "sim/util/each.h"
#include "sim/util/files.h"

static const char *const key_flags[] = { [STUDY_SWEEP] = "--vary", [STUDY_PLAN] = "--least" };

/* Its values are paths for plugin_choose, and never reach the scenario. */
static bool key_is_policy(const StudyKey *key)
{
    return g_ascii_strcasecmp(key->name, "policy") == 0;
}

/* NULL for the system's own policy. */
static const Plugin *find_policy(const Experiment *experiment, const char *path)
{
    EACH_POINTER (experiment->policies, const Plugin, plugin)
        if (g_strcmp0(plugin->path, path) == 0)
            return plugin;
    return NULL;
}

/* The one place where a point becomes a Scenario. */
static Scenario *load_point(const Experiment *experiment, const StudyPoint *point, GError **error)
{
    const Study *study = experiment->study;
    g_autoptr(GPtrArray) overrides = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *fixed = experiment->request.overrides; fixed && *fixed; fixed++)
        g_ptr_array_add(overrides, g_strdup(*fixed));
    const char *policy = experiment->request.policy;
    for (size_t key = 0; key < study->key_count; key++) {
        const char *value = point ? study_value(study, point, key)->text : study->keys[key].values[0].text;
        if (key_is_policy(&study->keys[key]))
            policy = value;
        else
            g_ptr_array_add(overrides, g_strconcat(study->keys[key].name, "=", value, NULL));
    }
    g_ptr_array_add(overrides, NULL);
    ScenarioOptions options = { .systems = systems, .overrides = (const char *const *)overrides->pdata };
    g_autoptr(Scenario) scenario =
        upstream_load(experiment->upstream, experiment->request.path, experiment->source, &options, error);
    if (!scenario || !plugin_attach(find_policy(experiment, policy), scenario, error))
        return NULL;
    return g_steal_pointer(&scenario);
}

/* The loader knows every override as a --set. */
static char *with_own_flag(const Study *study, const char *message)
{
    GString *text = g_string_new(message);
    for (size_t key = 0; key < study->key_count; key++) {
        g_autofree char *set = g_strdup_printf("--set %s=", study->keys[key].name);
        g_autofree char *own = g_strdup_printf("%s %s=", key_flags[study->kind], study->keys[key].name);
        g_string_replace(text, set, own, 0);
    }
    return g_string_free(text, FALSE);
}

static bool refuse_point(const Study *study, const StudyPoint *point, const GError *cause, GError **error)
{
    g_autofree char *message = with_own_flag(study, cause->message);
    if (point && *point->label && !strstr(message, point->label))
        g_set_error(error, cause->domain, cause->code, "%s (at %s)", message, point->label);
    else
        g_set_error_literal(error, cause->domain, cause->code, message);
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
    if (study->kind == STUDY_PLAN)
        key_sort(&study->keys[0]);
    return true;
}

bool overrides_set_seed(const char *const *overrides)
{
    for (; overrides && *overrides; overrides++) {
        g_autofree char *key = g_strndup(*overrides, strcspn(*overrides, "="));
        if (g_ascii_strcasecmp(g_strstrip(key), "seed") == 0)
            return true;
    }
    return false;
}

static bool check_seeds(const ExperimentRequest *request, GError **error)
{
    return request->seeds == 0 || !overrides_set_seed(request->overrides) ||
           input_error("--set seed", error,
                       "--seeds chooses the seeds too; leave one out, or give a range such as --seeds 101..120");
}

static StudyRequirement requirement_of(Study *study, const Expectation *line)
{
    StudyRequirement requirement = { .line = arena_text(study->arena, line->line),
                                     .key = arena_text(study->arena, line->key),
                                     .bound = NAN };
    size_t metric = study_find_metric(study, line->key);
    const TierMetric *of_tier =
        g_str_has_prefix(line->key, TIERS_KEY ".") ? tier_metric_find(strrchr(line->key, '.') + 1) : NULL;
    if (metric == STUDY_NONE && !of_tier)
        return requirement;
    MetricUnit unit = of_tier ? of_tier->unit : study->metrics[metric].unit;
    MetricValue bound = { 0 };
    if (metric_value_parse(unit, line->value, &bound, NULL))
        requirement.bound = bound.number;
    return requirement;
}

/* The first point gives the name, the seed and the expect lines. */
static bool describe(Experiment *experiment, GError **error)
{
    Study *study = experiment->study;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scenario) scenario = load_point(experiment, NULL, &cause);
    if (!scenario)
        return refuse_point(study, NULL, cause, error);
    if (study->kind == STUDY_PLAN && scenario->expectation_count == 0)
        return input_error(experiment->request.path, error,
                           "a plan needs expect lines to meet; add some, such as expect: [recovery_time < 1h]");
    study->name = arena_text(study->arena, scenario->name);
    study->description = arena_text(study->arena, scenario->description ? scenario->description : "");
    study->first_seed = experiment->request.seeds ? experiment->request.first_seed : scenario->seed;
    study->seed_count = MAX(experiment->request.seeds, 1);
    g_autofree char *yaml = scenario_to_yaml(scenario, study->first_seed);
    study->scenario_yaml = arena_text(study->arena, yaml);
    study->requirement_count = scenario->expectation_count;
    study->requirements = arena_alloc(study->arena, study->requirement_count, sizeof *study->requirements);
    for (size_t i = 0; i < study->requirement_count; i++)
        study->requirements[i] = requirement_of(study, &scenario->expectations[i]);
    return true;
}

static double count_nodes(const Scenario *scenario)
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
static void collect_notes(Experiment *experiment, const StudyPoint *point, const Scenario *scenario)
{
    const Study *study = experiment->study;
    for (size_t i = 0; i < scenario->notes.count; i++) {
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
    double node_rows = 0;
    /* The points that count nodes come first, so that a study that is too large is refused without loading it all. */
    for (size_t i = 0; i < 2 * study->point_count; i++) {
        bool is_first_pass = i < study->point_count;
        const StudyPoint *point = &study->points[is_first_pass ? i : i - study->point_count];
        double alike = points_with_same_nodes(study, point);
        if ((alike > 0) != is_first_pass)
            continue;
        g_autoptr(GError) cause = NULL;
        g_autoptr(Scenario) scenario = load_point(experiment, point, &cause);
        g_autoptr(Expectations) expectations = scenario ? expectations_new(scenario, &cause) : NULL;
        if (!expectations)
            return refuse_point(study, point, cause, error);
        collect_notes(experiment, point, scenario);
        node_rows += count_nodes(scenario) * alike * (double)study->seed_count;
        if (node_rows > STUDY_MAX_NODE_ROWS)
            return input_error(experiment->request.path, error,
                               "the runs have more than %d nodes in all, which is the limit; use fewer values or seeds",
                               STUDY_MAX_NODE_ROWS);
    }
    return true;
}

static void digest(GChecksum *checksum, const char *text)
{
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static char *take_fingerprint(const Experiment *experiment)
{
    const Study *study = experiment->study;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *shape =
        g_strdup_printf("%s %zu from %" PRIu64, SHARDSIM_VERSION, study->seed_count, study->first_seed);
    digest(checksum, shape);
    g_checksum_update(checksum, (const guchar *)experiment->source->str, (gssize)experiment->source->len);
    digest(checksum, study->scenario_yaml);
    for (const char *const *fixed = experiment->request.overrides; fixed && *fixed; fixed++)
        digest(checksum, *fixed);
    for (size_t i = 0; i < study->point_count; i++)
        digest(checksum, study->points[i].label);
    if (experiment->upstream) {
        digest(checksum, experiment->upstream->version);
        digest(checksum, experiment->upstream->lockstep ? "checks" : "decides");
    }
    EACH_POINTER (experiment->policies, const Plugin, plugin)
        g_checksum_update(checksum, (const guchar *)plugin->digest, -1);
    for (const Metric *metric = metrics; metric->key; metric++)
        digest(checksum, metric->key);
    return arena_text(study->arena, g_checksum_get_string(checksum));
}

static bool add_policy(Experiment *experiment, const char *path, GError **error)
{
    Plugin *plugin = NULL;
    bool is_chosen = plugin_choose(path, &plugin, error);
    if (plugin)
        g_ptr_array_add(experiment->policies, arena_own(experiment->study->arena, plugin, (GDestroyNotify)plugin_free));
    return is_chosen;
}

/* Each is loaded once, before the first run. */
static bool load_policies(Experiment *experiment, GError **error)
{
    const Study *study = experiment->study;
    for (const StudyKey *key = study->keys; key < study->keys + study->key_count; key++) {
        if (key_is_policy(key) && experiment->request.policy)
            return input_error("--policy", error, "the policy is also varied; list it there instead");
        for (size_t i = 0; key_is_policy(key) && i < key->value_count; i++)
            if (!add_policy(experiment, key->values[i].text, error))
                return false;
    }
    return add_policy(experiment, experiment->request.policy, error);
}

static bool open_upstream(Experiment *experiment, GError **error)
{
    const ExperimentRequest *request = &experiment->request;
    if (!request->upstream)
        return true;
    if (experiment->policies->len > 0)
        return input_error("--upstream", error, "only one can decide; leave it out, or the plug-ins");
    for (size_t key = 0; key < experiment->study->key_count; key++) {
        const char *name = experiment->study->keys[key].name;
        if (g_ascii_strcasecmp(name, "system") == 0 || g_ascii_strcasecmp(name, "version") == 0)
            return input_error("--upstream", error, "it decides the %s, so that cannot be varied", name);
    }
    experiment->upstream = upstream_open(request->upstream, request->lockstep, error);
    return experiment->upstream != NULL;
}

Experiment *experiment_new(const ExperimentRequest *request, GError **error)
{
    Study *study = study_new(request->kind);
    g_autoptr(Experiment) experiment = arena_alloc(study->arena, 1, sizeof *experiment);
    *experiment = (Experiment){ *request, .study = study, .policies = arena_list(study->arena),
                                .notes = arena_list(study->arena) };
    if (!check_seeds(request, error) || !read_keys(experiment, error) || !load_policies(experiment, error) ||
        !open_upstream(experiment, error))
        return NULL;
    experiment->source = file_read(request->path, TREE_MAX_FILE_BYTES, (SourceLocation){ 0 }, error);
    if (!experiment->source || !describe(experiment, error) || !study_lay_out(study, error) ||
        !check_points(experiment, error))
        return NULL;
    experiment->fingerprint = take_fingerprint(experiment);
    return g_steal_pointer(&experiment);
}

void experiment_free(Experiment *experiment)
{
    if (experiment->source)
        g_string_free(experiment->source, TRUE);
    upstream_free(experiment->upstream);
    study_free(experiment->study); /* whose arena owns the rest */
}

void workbench_free(Workbench *bench)
{
    expectations_free(bench->expectations);
    scenario_free(bench->scenario);
    upstream_worker_clear(&bench->worker);
    g_free(bench);
}

/* A plan must not pick a value because its runs were over so soon, with the data lost or the work undone. */
static char *missed_deadline(const Scenario *scenario, const Expectation *line, const json_t *summary)
{
    const char *shortfall = standing_endless(summary, line->key);
    if (!shortfall || (line->comparison != COMPARE_LT && line->comparison != COMPARE_LE))
        return NULL;
    for (size_t i = 0; i < scenario->expectation_count; i++)
        if (standing_is_allowed_by(summary, &scenario->expectations[i]))
            return NULL;
    return source_location_message(line->location, "expect failed: %s; the run %s, so that time has no end", line->line,
                                   shortfall);
}

static json_t *failures_json(const Study *study, const Workbench *bench, const Record *record, const json_t *summary)
{
    const Scenario *scenario = bench->scenario;
    json_t *failures = json_array();
    for (size_t line = 0; line < scenario->expectation_count; line++) {
        g_autofree char *failure = record ? expectations_line_failure(bench->expectations, line, record)
                                          : g_strdup(json_string_value(json_object_get(summary, "error")));
        if (!failure && study->kind == STUDY_PLAN)
            failure = missed_deadline(scenario, &scenario->expectations[line], summary);
        json_array_append_new(failures, json_text(failure));
    }
    g_autofree char *skipped = record ? expectations_omission(bench->expectations, record) : NULL;
    if (skipped)
        json_array_append_new(failures, json_text(skipped));
    return failures;
}

char *experiment_run(const Experiment *experiment, size_t index, Workbench *bench, GError **error)
{
    const Study *study = experiment->study;
    const StudyRun *run = &study->runs[index];
    if (!bench->expectations || bench->point != run->point) {
        expectations_free(bench->expectations);
        scenario_free(bench->scenario);
        bench->point = run->point;
        bench->scenario = load_point(experiment, &study->points[run->point], error);
        bench->expectations = bench->scenario ? expectations_new(bench->scenario, error) : NULL;
    }
    if (!bench->expectations)
        return NULL;
    const Scenario *scenario = bench->scenario;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Record) record =
        upstream_run(experiment->upstream, &bench->worker, scenario, &(RunOptions){ .seed = run->seed }, &cause);
    if (!record && (cause->domain != INPUT_ERROR || cause->code == INPUT_ERROR_POLICY)) {
        refuse_point(study, &study->points[run->point], cause, error);
        return NULL;
    }
    g_autoptr(json_t) summary =
        record ? summary_new(record)
               : summary_of_unstarted(scenario->name, scenario->system->name, run->seed, cause->message);
    study_summary_put_values(summary, study, &study->points[run->point]);
    json_object_set_new(summary, "expect_failures", failures_json(study, bench, record, summary));
    return json_to_text(summary, false);
}
