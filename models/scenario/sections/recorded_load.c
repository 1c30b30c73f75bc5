/* An entry of `workload` with `recorded`: each series of its file becomes a workload of its own. */
#include <string.h>

#include "models/scenario/sections/recorded_file.h"
#include "models/scenario/timeseries/cell_units.h"
#include "models/scenario/timeseries/recording.h"

typedef enum { FLOW_UNKNOWN, FLOW_READS, FLOW_WRITES } LoadKind;

static const struct {
    const char *word;
    LoadKind flow;
} flow_words[] = {
    { "reads", FLOW_READS },   { "read_rate", FLOW_READS },   { "read", FLOW_READS },
    { "writes", FLOW_WRITES }, { "write_rate", FLOW_WRITES }, { "write", FLOW_WRITES },
};

typedef struct {
    RecordedFile file;
    const char *unit;
    LoadKind flow;
    NamePatterns ignored;
    GHashTable *loaded;                        /* what a series loads -> its label */
    bool measures_differ, measurements_differ; /* among the series of its file that are not ignored */
} Source;

static const char *const flows[] = { "reads", "writes", NULL };

static bool read_flow(Input input, void *target)
{
    int choice = 0;
    bool chosen = input_choose(input, flows, &choice);
    *(LoadKind *)target = choice == 0 ? FLOW_READS : FLOW_WRITES;
    return chosen;
}

#define SOURCE(member) .offset = offsetof(Source, member)

static const Field source_fields[] = {
    RECORDED_FILE_FIELDS,
    { "unit", read_name, SOURCE(unit), .help = "The unit of bare numbers, such as mb/s." },
    { "as", read_flow, SOURCE(flow), .shape = SHAPE(.choices = flows), .help = "What every series of the file is." },
    { "ignore", read_names, SOURCE(ignored), .help = "Names or globs of series to pass over." },
    { 0 },
};

const Shape recorded_shape = { .plain = read_text, .tables = TABLES(source_fields) };

/* Leaves in `input` a map that has the file's text in place of its name. */
static const Recording *read_source(Input *input, Source *source)
{
    RecordedFile *file = &source->file;
    g_autoptr(GString) text = recorded_file_read(input, source_fields, file);
    const Recording *recording = text ? recording_parse(input->arena, text->str, text->len, file->path, file->start,
                                                        file->start_location, input->error)
                                      : NULL;
    return recording && recorded_file_keep(input, file, text) ? recording : NULL;
}

static bool parse_load(const char *text, const void *context, double *bytes_s, GError **error)
{
    return cell_units_parse_load(text, ((const WorkloadSpec *)context)->request_bytes, bytes_s, error);
}

static bool check_subject(Input name, void *target)
{
    const LoadSteps *steps = target;
    const Roster *roster = &name.loader->data;
    /* The name of an entry that rolls over stands for the data sets of its series. */
    const RosterMember *member = g_hash_table_lookup(roster->entries, name.tree->text);
    if (!member || member->naming->count > 1)
        member = roster_find(roster, name);
    return member && (steps->shard == ALL_SHARDS || data_check_shard(name, steps->shard, name.tree->text, member));
}

/* Takes "/3" off the end of a subject. */
static const char *without_shard(Arena *arena, const char *subject, uint32_t *shard)
{
    const char *slash = strrchr(subject, '/');
    guint64 number = ALL_SHARDS;
    bool has_shard = slash && g_ascii_string_to_unsigned(slash + 1, 10, 0, ALL_SHARDS - 1, &number, NULL);
    *shard = has_shard ? (uint32_t)number : ALL_SHARDS;
    return has_shard ? arena_trimmed(arena, subject, (size_t)(slash - subject)) : subject;
}

static bool is_ignored(Loader *loader, const Source *source, const RecordedSeries *series)
{
    return budget_matches(loader, source->ignored, series->label, NULL);
}

static void compare_series(Loader *loader, Source *source, const Recording *recording)
{
    const RecordedSeries *first = NULL;
    for (const RecordedSeries *series = recording->series; series < recording->series + recording->count; series++) {
        if (is_ignored(loader, source, series))
            continue;
        first = first ? first : series;
        source->measures_differ |=
            !g_str_equal(series->label + series->subject_length, first->label + first->subject_length);
        source->measurements_differ |= g_strcmp0(series->measurement, first->measurement) != 0;
    }
}

/* NULL if the label does not say whether it is reads or writes. */
static const char *subject_of(Arena *arena, const Source *source, const RecordedSeries *series, LoadKind *flow)
{
    const char *label = series->label;
    *flow = source->flow;
    /* `as` says what a file's one measure is, whatever the dashboard calls it. */
    if (*flow && series->subject_length > 0 && !source->measures_differ)
        return arena_trimmed(arena, label, series->subject_length);
    if (*flow)
        return g_ascii_strcasecmp(label, "value") == 0 ? "" : label;
    for (size_t i = 0; i < G_N_ELEMENTS(flow_words); i++) {
        const char *subject = recording_subject(arena, label, flow_words[i].word);
        *flow = flow_words[i].flow;
        if (subject)
            return subject;
    }
    return NULL;
}

/* An InfluxDB measurement is often the name of what gathered it. Then the entry's `data` says what is loaded. */
static bool is_of_measurement(const Loader *loader, const Source *source, const RecordedSeries *series,
                              const WorkloadSpec *entry)
{
    return series->measurement && (entry->data.count == 0 || source->measurements_differ ||
                                   g_hash_table_contains(loader->data.by_name, series->measurement));
}

static bool is_chosen(Loader *loader, const WorkloadSpec *entry, const char *name)
{
    const RosterMember *member = g_hash_table_lookup(loader->data.by_name, name);
    return entry->data.count == 0 || budget_matches(loader, entry->data, name, member ? member->naming->name : NULL);
}

/* Returns the mean. */
static double fill_steps(Arena *arena, const RecordedSeries *series, double *rates, LoadSteps *steps)
{
    SimTime *times_ns = arena_alloc(arena, series->count, sizeof *times_ns);
    double mean = 0;
    for (size_t i = 0; i < series->count; i++)
        mean += rates[i] / (double)series->count;
    for (size_t i = 0; i < series->count; i++) {
        times_ns[i] = llround(series->readings[i].time_s * 1e3) * (SIM_SECOND / 1000);
        rates[i] = mean > 0 ? rates[i] / mean : 0;
    }
    *steps = (LoadSteps){ times_ns, rates, series->count, steps->shard };
    return mean;
}

/* "logs reads" and "logs.READS" would count twice. */
static bool check_loaded_once(Input input, const Source *source, const RecordedSeries *series, char *target)
{
    const char *first = g_hash_table_lookup(source->loaded, target);
    g_hash_table_insert(source->loaded, target, (char *)series->label);
    return !first ||
           source_location_fail(series->location, input.error,
                                "\"%.255s\" and \"%.255s\" are the same load; give them one name, or `ignore` one",
                                first, series->label);
}

static bool add_series(Input input, const Source *source, const Recording *recording, const RecordedSeries *series,
                       WorkloadSpec spec, GArray *specs)
{
    LoadKind flow = FLOW_UNKNOWN;
    const char *subject = subject_of(input.arena, source, series, &flow);
    if (!subject)
        return source_location_fail(
            series->location, input.error,
            "\"%.255s\" is neither reads nor writes; say which in its title or with `as`, or list it "
            "under `ignore`",
            series->label);
    LoadSteps *steps = arena_alloc(input.arena, 1, sizeof *steps);
    subject = without_shard(input.arena, subject, &steps->shard);
    if (!*subject && is_of_measurement(input.loader, source, series, &spec))
        subject = series->measurement;
    if (!*subject && spec.data.count == 0)
        return source_location_fail(
            series->location, input.error,
            "\"%.255s\" names no data set; add a column called data, or give the workload `data`", series->label);
    if (*subject && !is_chosen(input.loader, &spec, subject))
        return true;
    if (!check_loaded_once(input, source, series, arena_printf(input.arena, "%d %u %s", flow, steps->shard, subject)))
        return false;
    if (*subject) {
        Input name = input;
        name.tree = tree_new(input.arena, TREE_TEXT, subject, series->location);
        name.key = NULL;
        loader_check_later(name, check_subject, steps);
        spec.data = (NamePatterns){ arena_copy(input.arena, &subject, 1, sizeof subject), 1 };
    }
    double *rates = recording_values(input.arena, recording, series, source->unit, parse_load, &spec, input.error);
    if (!rates)
        return false;
    *(flow == FLOW_READS ? &spec.read_bytes_s : &spec.write_bytes_s) = fill_steps(input.arena, series, rates, steps);
    spec.steps = steps;
    g_array_append_val(specs, spec);
    return true;
}

static Input input_at(Input input, SourceLocation location)
{
    input.tree = tree_new(input.arena, TREE_NULL, "", location);
    return input;
}

/* What is left out gets a note, unless `ignore` names it. */
static bool add_all_series(Input input, const Source *source, const Recording *recording, const WorkloadSpec *entry,
                           GArray *specs)
{
    const RecordedSeries *left_out = NULL;
    size_t left_out_count = 0;
    for (const RecordedSeries *series = recording->series; series < recording->series + recording->count; series++) {
        guint before = specs->len;
        if (is_ignored(input.loader, source, series))
            continue;
        if (!add_series(input, source, recording, series, *entry, specs) || !budget_check(input))
            return false;
        if (specs->len == before && left_out_count++ == 0)
            left_out = series;
    }
    if (left_out)
        loader_note(input_at(input, left_out->location), NULL,
                    "the workload's `data` leaves out %zu of this file's series, such as \"%.255s\"", left_out_count,
                    left_out->label);
    if (recording->unread.line)
        loader_note(input_at(input, recording->unread), NULL, "this line is above a header, and is not read");
    return true;
}

/* The last value counts for as long as the one before it. */
static SimTime length_ns(const LoadSteps *steps)
{
    const SimTime *last = &steps->times_ns[steps->count - 1];
    return steps->count > 1 ? sim_after(*last, *last - last[-1]) : *last;
}

/* A run that stopped once settled would leave the rest unplayed. */
static bool play_to_the_end(Input input, const GArray *specs, guint first)
{
    Scenario *scenario = input.loader->scenario;
    if (tree_get(scenario->tree, "duration"))
        return scenario->duration_ns != SIM_NEVER ||
               input_fail(input, "a run cannot wait to settle under a recorded load; give `duration` a time, or leave "
                                 "it out to play the whole file");
    for (guint i = first; i < specs->len; i++) {
        SimTime end_ns = length_ns(g_array_index(specs, WorkloadSpec, i).steps);
        if (end_ns > 0 && (scenario->duration_ns == SIM_NEVER || end_ns > scenario->duration_ns))
            scenario->duration_ns = end_ns;
    }
    return true;
}

static bool count_values(Input input, const Recording *recording)
{
    for (size_t i = 0; i < recording->count; i++)
        input.loader->recorded_values += recording->series[i].count;
    return input.loader->recorded_values <= SCENARIO_MAX_RECORDED_VALUES ||
           input_fail(input, "together the recordings are past the limit of %d values", SCENARIO_MAX_RECORDED_VALUES);
}

Tree *read_recorded_load(Input entry, GArray *specs)
{
    WorkloadSpec common;
    g_autoptr(GHashTable) loaded = g_hash_table_new(g_str_hash, g_str_equal);
    Source source = { .loaded = loaded };
    Input input = input_get(entry, "recorded");
    const Recording *recording = read_recorded_workload(entry, &common) ? read_source(&input, &source) : NULL;
    if (!recording || !count_values(input, recording))
        return NULL;
    guint first = specs->len;
    compare_series(input.loader, &source, recording);
    if (!add_all_series(input, &source, recording, &common, specs))
        return NULL;
    if (specs->len == first)
        input_fail(input, "`data` and `ignore` leave none of its series, such as \"%.255s\"", recording->series->label);
    return specs->len > first && play_to_the_end(input, specs, first)
               ? tree_with_key(entry.arena, entry.tree, "recorded", (Tree *)input.tree)
               : NULL;
}
