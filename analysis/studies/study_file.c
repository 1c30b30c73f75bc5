/* A study's results.h5. docs/studies.md gives the layout. */
#include "analysis/studies/study.h"

#include "analysis/metrics/metrics.h"
#include "analysis/store/result_file.h"
#include "analysis/studies/assembly.h"
#include "analysis/studies/keys.h"
#include "analysis/studies/present/rare_text.h"
#include "analysis/studies/present/study_summary.h"

static void write_numbers(H5Handle group, const char *name, MetricUnit unit, size_t count, const double *numbers)
{
    g_auto(H5Handle) column = h5_write_numbers(group, name, H5T_NATIVE_DOUBLE, (H5Shape){ .rows = count }, numbers);
    h5_set_text(column, "unit", unit_symbol(unit));
}

/* A slash would start a group. The caller frees the name. */
static char *column_name(const char *key)
{
    return g_uri_escape_string(key, "*", TRUE);
}

static void write_values(H5Handle file, const Study *study)
{
    g_auto(H5Handle) group = h5_create_group(file, "values");
    g_autofree double *numbers = g_new(double, study->run_count);
    g_autofree const char **texts = g_new(const char *, study->run_count);
    for (size_t key = 0; key < study->key_count; key++) {
        for (size_t i = 0; i < study->run_count; i++) {
            const StudyValue *value = study_value(study, &study->points[study->runs[i].point], key);
            numbers[i] = value->number;
            texts[i] = value->text;
        }
        g_autofree char *name = column_name(study->keys[key].name);
        if (study->keys[key].unit == UNIT_WORD)
            h5_close(h5_write_texts(group, name, study->run_count, texts));
        else
            write_numbers(group, name, study->keys[key].unit, study->run_count, numbers);
    }
}

static void write_runs(H5Handle file, const Study *study)
{
    g_auto(H5Handle) group = h5_create_group(file, "runs");
    size_t count = study->run_count;
    g_autofree uint64_t *points = g_new(uint64_t, count);
    g_autofree uint64_t *seeds = g_new(uint64_t, count);
    g_autofree const char **outcomes = g_new(const char *, count);
    g_autofree const char **summaries = g_new(const char *, count);
    for (size_t i = 0; i < count; i++) {
        const StudyRun *run = &study->runs[i];
        points[i] = run->point;
        seeds[i] = run->seed;
        outcomes[i] = run->error ? NULL : outcome_names[run->outcome];
        summaries[i] = run->json;
    }
    h5_close(h5_write_numbers(group, "point", H5T_NATIVE_UINT64, (H5Shape){ .rows = count }, points));
    h5_close(h5_write_numbers(group, "seed", H5T_NATIVE_UINT64, (H5Shape){ .rows = count }, seeds));
    h5_close(h5_write_texts(group, "outcome", count, outcomes));
    h5_close(h5_write_texts(group, "summary", count, summaries));

    g_autofree double *figures = g_new(double, count);
    for (size_t metric = 0; metric < study->metric_count; metric++) {
        for (size_t i = 0; i < count; i++)
            figures[i] = study->runs[i].figures[metric];
        g_autofree char *name = column_name(study->metrics[metric].key);
        write_numbers(group, name, study->metrics[metric].unit, count, figures);
    }
}

GBytes *study_file_encode(const Study *study)
{
    H5Image image = { 0 };
    H5Handle file = result_file_start(&image, RESULT_OF_STUDY);
    g_autofree char *head = study_summary_head(study);
    h5_close(h5_write_texts(file, "summary", 1, (const char *[]){ head }));
    h5_close(h5_write_texts(file, "scenario", 1, &study->scenario_yaml));
    write_values(file, study);
    write_runs(file, study);
    return h5_image_finish(&image);
}

/* Negative unless it is a list of `count` rows. */
static H5Handle open_column(H5Handle file, const char *path, size_t count)
{
    H5Handle column = H5Dopen2(file, path, H5P_DEFAULT);
    H5Shape shape = { 0 };
    if (column >= 0 && h5_get_shape(column, &shape) && shape.rows == count && shape.columns == 0)
        return column;
    h5_close(column);
    return H5I_INVALID_HID;
}

static bool read_texts(H5Handle file, const char *path, size_t count, const char **texts, GStringChunk *owner)
{
    g_auto(H5Handle) column = open_column(file, path, count);
    return column >= 0 && h5_read_texts(column, count, texts, owner);
}

static bool read_key(Study *study, json_t *stored, StudyKey *key)
{
    const char *name = NULL;
    json_t *typed = NULL;
    if (json_unpack(stored, "{ss so}", "key", &name, "typed", &typed) != 0 || json_array_size(typed) == 0)
        return false;
    g_autofree const char **texts = g_new(const char *, json_array_size(typed));
    for (size_t i = 0; i < json_array_size(typed); i++)
        if (json_unpack(json_array_get(typed, i), "s", &texts[i]) != 0)
            return false;
    *key = key_of_texts(study->arena, name, texts, json_array_size(typed));
    return true;
}

static double number_or_nan(const json_t *number)
{
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static bool read_requirement(Study *study, json_t *stored, StudyRequirement *requirement)
{
    const char *line = NULL;
    json_t *metric = NULL, *bound = NULL;
    if (json_unpack(stored, "{ss so so}", "line", &line, "metric", &metric, "bound", &bound) != 0)
        return false;
    *requirement = (StudyRequirement){
        .line = arena_text(study->arena, line),
        .key = arena_text(study->arena, json_string_value(metric)),
        .bound = number_or_nan(bound),
    };
    return true;
}

/* Its place in `words`, or that of the NULL at their end. */
static size_t place_of(const char *const *words, const char *word)
{
    size_t place = 0;
    while (words[place] && !g_str_equal(words[place], word))
        place++;
    return place;
}

static bool read_tuned_point(Study *study, json_t *stored, TunedPoint *point)
{
    json_t *typed = NULL, *value = NULL, *fresh_value = NULL;
    const char *rating = NULL;
    json_int_t seeds = 0, fresh = 0;
    if (json_unpack(stored, "{so so so ss sI sI}", "typed", &typed, "value", &value, "fresh_value", &fresh_value,
                    "rating", &rating, "seeds", &seeds, "fresh_seeds", &fresh) != 0 ||
        seeds < 1 || (size_t)seeds > study->seed_count || fresh < 0 || fresh > STUDY_MAX_RUNS ||
        (fresh > 0 && (size_t)seeds < study->seed_count))
        return false;
    size_t *indices = arena_alloc(study->arena, study->key_count, sizeof *indices);
    for (size_t i = 0; i < study->key_count; i++) {
        const StudyKey *key = &study->keys[i];
        const char *text = json_string_value(json_object_get(typed, key->name));
        while (g_strcmp0(key->values[indices[i]].text, text) != 0)
            if (++indices[i] == key->value_count)
                return false;
    }
    *point = (TunedPoint){ indices,
                           (size_t)seeds,
                           (size_t)fresh,
                           (Rating)place_of(rating_names, rating),
                           number_or_nan(value),
                           number_or_nan(fresh_value) };
    return point->rating < RATINGS;
}

static bool read_tuning(Study *study, json_t *head)
{
    Tuning *tuning = &study->tuning;
    const char *figure = NULL, *unit = NULL;
    json_t *points = NULL, *spared = NULL, *refusal = NULL;
    json_int_t most_runs = 0, fresh_seeds = 0;
    if (json_unpack(head, "{ss so s{ss sI sI sF sF so so}}", "minimise", &figure, "points", &points, "search", "unit",
                    &unit, "most_runs", &most_runs, "fresh_seeds", &fresh_seeds, "grid", &tuning->grid, "open",
                    &tuning->open, "spared", &spared, "refusal", &refusal) != 0)
        return false;
    tuning->figure = arena_text(study->arena, figure);
    tuning->unit = (MetricUnit)place_of(unit_names, unit);
    tuning->most_runs = (size_t)most_runs;
    tuning->fresh_seeds = (size_t)fresh_seeds;
    tuning->refusal = arena_text(study->arena, json_string_value(refusal));
    for (Sparing why = 0; why < SPARINGS; why++)
        tuning->spared[why] = json_number_value(json_object_get(spared, sparing_names[why]));
    size_t count = json_array_size(points), runs = 0;
    g_autofree TunedPoint *tuned = g_new(TunedPoint, count);
    for (size_t i = 0; i < count; i++) {
        if (!read_tuned_point(study, json_array_get(points, i), &tuned[i]))
            return false;
        runs += tuned[i].seed_count + tuned[i].fresh_count;
    }
    if (runs == 0 || runs > STUDY_MAX_RUNS || tuning->unit >= UNIT_WORD)
        return false;
    study_lay_out_tuned(study, tuned, count);
    return true;
}

static bool read_head(Study *study, const char *text)
{
    g_autoptr(json_t) head = json_loads(text, 0, NULL);
    const char *kind = NULL, *name = NULL, *description = NULL;
    json_t *keys = NULL, *lines = NULL;
    json_int_t seeds = 0;
    if (json_unpack(head, "{ss ss ss sI so so}", "kind", &kind, "name", &name, "description", &description, "seeds",
                    &seeds, "keys", &keys, "expect", &lines) != 0 ||
        seeds < 1 || seeds > STUDY_MAX_RUNS || json_array_size(keys) > STUDY_MAX_KEYS)
        return false;
    study->kind = (StudyKind)place_of(study_kind_names, kind);
    if (!study_kind_names[study->kind])
        return false;
    study->name = arena_text(study->arena, name);
    study->description = arena_text(study->arena, description);
    study->seed_count = (size_t)seeds;
    study->key_count = json_array_size(keys);
    study->keys = arena_alloc(study->arena, study->key_count, sizeof *study->keys);
    for (size_t i = 0; i < study->key_count; i++)
        if (!read_key(study, json_array_get(keys, i), &study->keys[i]))
            return false;
    study->requirement_count = json_array_size(lines);
    study->requirements = arena_alloc(study->arena, study->requirement_count, sizeof *study->requirements);
    for (size_t i = 0; i < study->requirement_count; i++)
        if (!read_requirement(study, json_array_get(lines, i), &study->requirements[i]))
            return false;
    const json_t *risk_lines = json_object_get(head, "risk_lines");
    study->risk_line_count = json_array_size(risk_lines);
    study->risk_lines = arena_alloc(study->arena, study->risk_line_count, sizeof *study->risk_lines);
    for (size_t i = 0; i < study->risk_line_count; i++)
        if (!risk_line_parse(study->arena, json_string_value(json_array_get(risk_lines, i)), &study->risk_lines[i]))
            return false;
    study->baseline = (size_t)json_integer_value(json_object_get(head, "baseline"));
    if (study->kind == STUDY_TUNE)
        return read_tuning(study, head);
    return (study->kind == STUDY_SWEEP || study->key_count == 1) && study_lay_out(study, NULL) &&
           study->baseline < study->point_count && rare_read(study, head);
}

static bool read_runs(H5Handle file, Study *study, GStringChunk *owner)
{
    g_autofree const char **summaries = g_new(const char *, study->run_count);
    g_autofree uint64_t *seeds = g_new(uint64_t, study->run_count);
    g_auto(H5Handle) seed_column = open_column(file, "runs/seed", study->run_count);
    if (seed_column < 0 || !h5_read_numbers(seed_column, H5T_NATIVE_UINT64, seeds) ||
        !read_texts(file, "runs/summary", study->run_count, summaries, owner))
        return false;
    study->first_seed = seeds[0];
    for (size_t i = 0; i < study->run_count; i++) {
        study->runs[i].seed = seeds[i];
        if (!study_take_run(study, i, summaries[i]))
            return false;
    }
    return true;
}

static bool read_study(H5Handle file, void *target)
{
    Study *study = target;
    g_autoptr(GStringChunk) owner = g_string_chunk_new(4096);
    const char *head = NULL, *scenario = NULL;
    if (!read_texts(file, "summary", 1, &head, owner) || !read_texts(file, "scenario", 1, &scenario, owner) ||
        !read_head(study, head) || !read_runs(file, study, owner))
        return false;
    study->scenario_yaml = arena_text(study->arena, scenario);
    study_conclude(study);
    return true;
}

Study *study_read(const char *path, GError **error)
{
    g_autoptr(Study) study = study_new(STUDY_SWEEP);
    return result_file_load(path, RESULT_OF_STUDY, read_study, study, error) ? g_steal_pointer(&study) : NULL;
}

bool study_is_at(const char *path)
{
    return result_file_load(path, RESULT_OF_STUDY, NULL, NULL, NULL);
}
