/* An entry of `faults` with `recorded`: each row of its file becomes a fault. */
#include "models/scenario/sections/recorded_file.h"
#include "models/scenario/timeseries/outages.h"
#include "sim/util/each.h"

static const Field trace_fields[] = { RECORDED_FILE_FIELDS, { 0 } };

const Shape trace_shape = { .plain = read_text, .tables = TABLES(trace_fields) };

static Input input_of_cell(Input input, const char *key, const char *text, SourceLocation location)
{
    input.tree = tree_new(input.loader->scratch, TREE_TEXT, text, location);
    input.key = key;
    return input;
}

/* `faults` is the last section that adds to a run, so every node and label is known. */
static bool check_subject(Input input, const FaultSpec *entry, const OutageRow *row)
{
    Input cell = input_of_cell(input, entry->per, row->subject, row->location);
    if (name_is_glob(row->subject))
        return input_fail(cell, "\"%.80s\" is a glob; give each its own row", row->subject);
    return entry->per ? check_label_value(cell, NULL) : roster_find(&input.loader->nodes, cell) != NULL;
}

static bool read_wipe(Input input, const OutageRow *row, bool *wipe)
{
    if (g_strcmp0(row->wipe, "0") == 0 || g_strcmp0(row->wipe, "1") == 0) {
        *wipe = *row->wipe == '1';
        return true;
    }
    return !row->wipe || read_flag(input_of_cell(input, "wipe", row->wipe, row->location), wipe);
}

/* An outage that is under way at time 0 begins then. */
static bool add_faults(Input input, const FaultSpec *entry, const GArray *rows, GArray *faults)
{
    double end_s = sim_seconds(loader_end_ns(input.loader));
    size_t outside = 0;
    EACH_ITEM (rows, const OutageRow, row) {
        RecordedFault fault = { entry->name, entry->per, .wipe = entry->wipe };
        if (!check_subject(input, entry, row) || !read_wipe(input, row, &fault.wipe))
            return false;
        if ((row->start_s < 0 && row->end_s <= 0) || row->start_s > end_s) {
            outside++;
            continue;
        }
        double start_s = fmax(row->start_s, 0), for_s = row->end_s - start_s;
        fault.value = arena_text(input.arena, row->subject);
        fault.at_ns = llround(start_s * 1e3) * SIM_MILLISECOND;
        fault.for_ns = isinf(for_s) ? SIM_NEVER : llround(for_s * 1e3) * SIM_MILLISECOND;
        g_array_append_val(faults, fault);
    }
    if (outside == rows->len)
        return input_fail(input, "none of its %zu faults falls within the run; change `start` or `duration`", outside);
    if (outside > 0)
        loader_note(input, NULL, "%zu of its %u faults lie before or after the run", outside, rows->len);
    return faults->len <= SCENARIO_MAX_REPEATS ||
           input_fail(input, "past the limit of %d faults", SCENARIO_MAX_REPEATS);
}

Tree *read_recorded_faults(Input entry, const FaultSpec *common, GArray *faults)
{
    Input input = input_get(entry, "recorded");
    RecordedFile source = { 0 };
    g_autoptr(GString) text = recorded_file_read(&input, trace_fields, &source);
    Csv csv = { 0 };
    if (!text || !csv_open(&csv, text->str, text->len, source.path, input.error))
        return NULL;
    const Tree *date = source.start ? NULL : tree_get(entry.loader->scenario->tree, "start_date");
    OutageOptions options = { common->per, source.start, date ? date->text : NULL,
                              date ? date->location : source.start_location };
    g_autoptr(Arena) scratch = arena_new();
    GPtrArray *unread = arena_list(scratch);
    const GArray *rows = outages_parse(scratch, csv, &options, unread, input.error);
    if (!rows || !add_faults(input, common, rows, faults) || !recorded_file_keep(&input, &source, text))
        return NULL;
    if (unread->len > 0)
        loader_note(input, NULL, "%u of its columns are not read, such as \"%.80s\"", unread->len,
                    (char *)unread->pdata[0]);
    return tree_with_key(entry.arena, entry.tree, "recorded", (Tree *)input.tree);
}
