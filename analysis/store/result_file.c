#include "analysis/store/result_file.h"

#include <errno.h>
#include <unistd.h>

#include "analysis/metrics/summary.h"
#include "analysis/store/columns.h"
#include "sim/util/each.h"
#include "sim/util/source_location.h"

static const struct {
    const char *format, *if_unwanted;
} kinds[] = {
    [RESULT_OF_RUN] = { "shardsim run", "these are the results of one run, not of a sweep or plan" },
    [RESULT_OF_STUDY] = { "shardsim study", "these are the results of a sweep or plan, whose only table is runs; for "
                                            "one run's detail, repeat it with run --set KEY=VALUE --seed N" },
};

static Grid list_grid(const RecordTable *table, const RecordRows *rows)
{
    return (Grid){ table, { .rows = rows->count }, rows };
}

/* A line for each sample. The caller frees them. */
static RecordRows *node_series_lines(const Record *record)
{
    RecordRows *lines = g_new0(RecordRows, record->samples->len);
    for (guint i = 0; i < record->samples->len; i++) {
        const Sample *sample = &g_array_index(record->samples, Sample, i);
        g_assert(sample->node_count <= record->nodes->len);
        lines[i] = (RecordRows){ (char *)sample->nodes, sample->node_count };
    }
    return lines;
}

static void write_labels(H5Handle file, const Record *record)
{
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(NodeLabel));
    for (guint node = 0; node < record->nodes->len; node++) {
        const GArray *own = g_array_index(record->nodes, RecordNode, node).labels;
        for (guint i = 0; own && i < own->len; i++) {
            NodeLabel label = { node, g_array_index(own, Label, i) };
            g_array_append_val(labels, label);
        }
    }
    columns_write(file, list_grid(&labels_table, &(RecordRows){ labels->data, labels->len }), record);
}

H5Handle result_file_start(H5Image *image, ResultKind kind)
{
    H5Handle file = h5_image_start(image);
    h5_set_text(file, "format", kinds[kind].format);
    h5_set_number(file, "format_version", RESULT_FORMAT_VERSION);
    h5_set_text(file, "shardsim_version", SHARDSIM_VERSION);
    return file;
}

GBytes *result_file_encode(const Record *record)
{
    g_assert(record->nodes->len > 0 && record->samples->len > 0);
    H5Image image = { 0 };
    H5Handle file = result_file_start(&image, RESULT_OF_RUN);

    g_autofree char *summary = summary_text(record);
    h5_close(h5_write_texts(file, "summary", 1, (const char *[]){ summary }));
    for (const RecordTable *const *table = record_tables(); *table; table++) {
        RecordRows rows = table_rows(*table, record);
        columns_write(file, list_grid(*table, &rows), record);
    }
    write_labels(file, record);
    g_autofree RecordRows *lines = node_series_lines(record);
    columns_write(file, (Grid){ &node_series_table, { record->samples->len, record->nodes->len }, lines }, record);
    return h5_image_finish(&image);
}

static bool read_table(H5Handle file, const RecordTable *table, Record *record)
{
    H5Shape shape = { 0 };
    if (!columns_shape(file, table, &shape))
        return false;
    RecordRows rows = table_make_rows(table, record, shape.rows);
    return columns_read(file, list_grid(table, &rows), record);
}

static bool read_labels(H5Handle file, Record *record)
{
    H5Shape shape = { 0 };
    if (!columns_shape(file, &labels_table, &shape))
        return false;
    g_autofree NodeLabel *labels = g_new0(NodeLabel, shape.rows);
    if (!columns_read(file, list_grid(&labels_table, &(RecordRows){ (char *)labels, shape.rows }), record))
        return false;
    for (guint node = 0; node < record->nodes->len; node++)
        g_array_index(record->nodes, RecordNode, node).labels = g_array_new(FALSE, FALSE, sizeof(Label));
    for (size_t i = 0; i < shape.rows; i++) {
        if (labels[i].node == RECORD_NONE)
            return false;
        g_array_append_val(g_array_index(record->nodes, RecordNode, labels[i].node).labels, labels[i].label);
    }
    return true;
}

static bool read_node_series(H5Handle file, Record *record)
{
    H5Shape shape = { 0 };
    if (!columns_shape(file, &node_series_table, &shape) || shape.rows != record->samples->len ||
        shape.columns != record->nodes->len || shape.rows == 0 || shape.columns == 0)
        return false;
    EACH_ITEM (record->samples, Sample, sample) {
        if (sample->node_count > shape.columns)
            return false;
        sample->nodes = g_new0(NodeSample, sample->node_count);
    }
    g_autofree RecordRows *lines = node_series_lines(record);
    return columns_read(file, (Grid){ &node_series_table, shape, lines }, record);
}

/* A file of 0.3.0 has no tiers: it measured its skews over all data nodes, as one tier. */
static bool check_tiers(Record *record)
{
    bool had_none = record->tiers->len == 0;
    EACH_ITEM (record->nodes, RecordNode, node) {
        if (had_none)
            node->tier = node->holds_data ? 0 : RECORD_NONE;
        if (node->holds_data != (node->tier != RECORD_NONE))
            return false;
        if (node->holds_data && record->tiers->len == 0)
            g_array_append_vals(
                record->tiers, &(RecordTier){ TIER_DEFAULT, record->totals.peak_disk, record->totals.peak_disk_io }, 1);
    }
    return true;
}

static bool read_tables(H5Handle file, void *record)
{
    for (const RecordTable *const *table = record_tables(); *table; table++)
        if (!read_table(file, *table, record))
            return false;
    return check_tiers(record) && read_labels(file, record) && read_node_series(file, record);
}

char *result_file_path(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, RESULT_FILE_NAME, NULL) : g_strdup(path);
}

bool result_file_load(const char *given, ResultKind kind, ResultReader *read, void *target, GError **error)
{
    static const char damaged[] = "the file is cut short or damaged; run the scenario again";
    static const char foreign[] = "not the results of a shardsim run";
    g_autofree char *path = result_file_path(given);
    g_autofree char *summary = g_build_filename(given, "summary.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && g_file_test(summary, G_FILE_TEST_EXISTS))
        return input_error(path, error, "no such file; only a run, a sweep, a plan and tune save one");
    if (access(path, R_OK) != 0)
        return input_error(path, error, "%s", g_strerror(errno));
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return input_error(path, error, foreign);

    G_GNUC_UNUSED g_autoptr(H5Turn) turn = h5_take_turn();
    g_auto(H5Handle) file = h5_open(path);
    if (file < 0)
        return input_error(path, error, "%s", h5_has_signature(path) ? damaged : foreign);
    size_t found = 0;
    while (found < G_N_ELEMENTS(kinds) && !h5_text_equals(file, "format", kinds[found].format))
        found++;
    uint32_t version = 0;
    if (found == G_N_ELEMENTS(kinds) || !h5_get_number(file, "format_version", &version))
        return input_error(path, error, foreign);
    if (version > RESULT_FORMAT_VERSION)
        return input_error(path, error, "written by a newer shardsim, in format %u; this one reads up to format %d",
                           version, RESULT_FORMAT_VERSION);
    if (found != kind)
        return input_error(path, error, "%s", kinds[found].if_unwanted);
    return !read || read(file, target) || input_error(path, error, damaged);
}

Record *result_file_read(const char *path, GError **error)
{
    g_autoptr(Record) record = record_new();
    return result_file_load(path, RESULT_OF_RUN, read_tables, record, error) ? g_steal_pointer(&record) : NULL;
}
