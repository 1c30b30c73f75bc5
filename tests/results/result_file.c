#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "analysis/metrics/summary.h"
#include "analysis/store/h5.h"
#include "analysis/store/result_file.h"
#include "sim/util/source_location.h"
#include "tests/results/fixture.h"

TestSuite(result_file, .init = enter_scratch, .fini = leave_scratch);

static void save_bytes(const void *bytes, size_t size)
{
    cr_assert(g_file_set_contents_full(RESULT_FILE_NAME, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static void save(const Record *record)
{
    g_autoptr(GBytes) image = result_file_encode(record);
    save_bytes(g_bytes_get_data(image, NULL), g_bytes_get_size(image));
}

static Record *load(const char *path)
{
    g_autoptr(GError) error = NULL;
    Record *record = result_file_read(path, &error);
    cr_assert_not_null(record, "%s", error->message);
    return record;
}

static char *everything_shown(const Record *record)
{
    GString *all = g_string_new(NULL);
    for (int table = 0; export_table_names[table]; table++) {
        g_autofree char *csv = exported(record, (ExportTable)table, EXPORT_CSV);
        g_string_append(all, csv);
    }
    g_autofree char *summary = summary_text(record);
    return g_string_free(g_string_append(all, summary), FALSE);
}

static void assert_same(const Record *got, const Record *wanted)
{
    g_autofree char *got_text = everything_shown(got);
    g_autofree char *wanted_text = everything_shown(wanted);
    cr_assert_str_eq(got_text, wanted_text);
}

static void assert_refused(const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(result_file_read(path, &error));
    cr_assert_eq(error->domain, INPUT_ERROR);
    assert_contains(error->message, cause);
    cr_assert_null(strchr(error->message, '\n'));
}

static void add_moves(Record *record, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *reason = g_strdup_printf("reason %*u", (int)(i % 200), i);
        RecordMove move = { i, i + 0.5, i, i % 2, i, 0, 1, 0, MOVE_REBUILD, record_text(record, reason) };
        g_array_append_val(record->moves, move);
    }
}

Test(result_file, gives_back_the_whole_record)
{
    g_autoptr(Record) record = small_record();
    add_moves(record, 5001); /* texts over several chunks, the last of them short */
    save(record);
    g_autoptr(Record) read = load(".");
    assert_same(read, record);
    cr_assert_str_eq(read->description, record->description);
    cr_assert_str_eq(read->scenario_yaml, record->scenario_yaml);
    cr_assert_eq(read->totals.settle_s, record->totals.settle_s);
    cr_assert_eq(g_array_index(read->moves, RecordMove, 1).sender, RECORD_NONE);
    cr_assert_eq(g_array_index(read->nodes, RecordNode, 3).labels->len, 0);
    cr_assert_str_eq(g_array_index(g_array_index(read->nodes, RecordNode, 4).labels, Label, 0).value, "east");
}

static json_t *stored_summary(const char *path)
{
    g_auto(H5Handle) file = h5_open(path);
    g_auto(H5Handle) dataset = H5Dopen2(file, "summary", H5P_DEFAULT);
    g_autoptr(GStringChunk) owner = g_string_chunk_new(4096);
    const char *text = NULL;
    cr_assert(h5_read_texts(dataset, 1, &text, owner));
    return json_loads(text, 0, NULL);
}

/* The reader never looks at a file's summary, so it tells what 0.3.0 made of the same record. */
Test(result_file, a_run_of_0_3_0_gives_the_summary_that_it_was_saved_with)
{
    static const char *const kept[] = { SOURCE_DIR "/tests/results/format-1-elasticsearch.h5",
                                        SOURCE_DIR "/tests/results/format-1-pd.h5" };
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
        g_autoptr(Record) record = load(kept[i]);
        g_autoptr(json_t) saved = stored_summary(kept[i]);
        g_autoptr(json_t) summary = summary_new(record);
        cr_assert_gt(json_object_size(saved), 0);
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach(saved, key, value)
            cr_expect(json_equal(json_object_get(summary, key), value), "%s: %s differs", kept[i], key);

        /* What was added since is null, and the data nodes are one tier. */
        for (size_t offset = offsetof(Totals, finish_s); offset < sizeof(Totals); offset += sizeof(double))
            cr_expect(isnan(G_STRUCT_MEMBER(double, &record->totals, offset)));
        cr_assert_eq(record->tiers->len, 1);
        const json_t *tier = json_object_get(json_object_get(summary, "tiers"), "data");
        cr_expect_eq(json_integer_value(json_object_get(tier, "nodes")), 3);
        cr_expect(json_equal(json_object_get(tier, "peak_disk"), json_object_get(saved, "peak_disk")));
    }
}

Test(result_file, keeps_empty_tables)
{
    g_autoptr(Record) record = small_record();
    g_array_set_size(record->moves, 0);
    g_array_set_size(record->placement, 0);
    g_array_set_size(record->log, 0);
    g_ptr_array_set_size(record->data_names, 0);
    save(record);
    g_autoptr(Record) read = load(RESULT_FILE_NAME);
    assert_same(read, record);
}

Test(result_file, has_the_same_bytes_a_second_later)
{
    g_autoptr(Record) record = small_record();
    add_moves(record, 1000);
    g_autoptr(GBytes) first = result_file_encode(record);
    g_usleep(G_USEC_PER_SEC);
    g_autoptr(GBytes) second = result_file_encode(record);
    cr_assert(g_bytes_equal(first, second));
}

Test(result_file, packs_the_placement_of_a_million_shards)
{
    g_autoptr(Record) record = small_record();
    g_array_set_size(record->placement, 3000000);
    RecordCopy *copies = (RecordCopy *)record->placement->data;
    for (uint32_t i = 0; i < record->placement->len; i++)
        copies[i] = (RecordCopy){ 1, i / 3, i % 5, i % 3 == 0 };
    g_autoptr(GBytes) image = result_file_encode(record);
    cr_assert_lt(g_bytes_get_size(image), record->placement->len);
    save_bytes(g_bytes_get_data(image, NULL), g_bytes_get_size(image));
    g_autoptr(Record) read = load(".");
    cr_assert_eq(read->placement->len, record->placement->len);
    const RecordCopy *last = &g_array_index(read->placement, RecordCopy, 2999999);
    cr_assert(last->data == 1 && last->shard == 999999 && last->node == 4 && !last->leader);
}

Test(result_file, states_units)
{
    g_autoptr(Record) record = small_record();
    save(record);
    g_auto(H5Handle) file = h5_open(RESULT_FILE_NAME);
    g_auto(H5Handle) start = H5Dopen2(file, "moves/start", H5P_DEFAULT);
    g_auto(H5Handle) rate = H5Dopen2(file, "node_series/read_rate", H5P_DEFAULT);
    cr_assert(h5_text_equals(start, "units", "s") && h5_text_equals(rate, "units", "B/s"));
    cr_assert(!h5_text_equals(rate, "units", "B"));
}

static void save_header(const char *format, uint32_t version)
{
    H5Image header = { 0 };
    H5Handle file = h5_image_start(&header);
    h5_set_text(file, "format", format);
    h5_set_number(file, "format_version", version);
    g_autoptr(GBytes) image = h5_image_finish(&header);
    save_bytes(g_bytes_get_data(image, NULL), g_bytes_get_size(image));
}

Test(result_file, refuses_other_files_in_one_line_and_prints_nothing)
{
    cr_redirect_stderr();
    assert_refused(".", "results.h5: No such file");
    put_file(RESULT_FILE_NAME, "");
    assert_refused(".", "not the results of a shardsim run");
    put_file(RESULT_FILE_NAME, "{\"moves\": 3}");
    assert_refused(".", "not the results of a shardsim run");
    save_header("shardsim running", 1);
    assert_refused(".", "not the results of a shardsim run");
    save_header("shardsim run", RESULT_FORMAT_VERSION + 1);
    assert_refused(".", "written by a newer shardsim");
    save_header("shardsim study", RESULT_FORMAT_VERSION + 1);
    assert_refused(".", "written by a newer shardsim");
    save_header("shardsim run", RESULT_FORMAT_VERSION);
    assert_refused(".", "damaged");

    g_autoptr(Record) record = small_record();
    g_autoptr(GBytes) image = result_file_encode(record);
    for (size_t size = 10; size < g_bytes_get_size(image); size += 997) {
        save_bytes(g_bytes_get_data(image, NULL), size);
        assert_refused(".", "cut short");
    }
    cr_assert_stderr_eq_str("");
}

Test(result_file, refuses_a_file_without_what_0_3_0_always_saved)
{
    static const char *const parts[] = { "totals/least_moves", "totals/degraded_time", "run/plugin", "run/upstream",
                                         "watermarks" };
    g_autoptr(Record) record = small_record();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        save(record);
        H5Handle file = H5Fopen(RESULT_FILE_NAME, H5F_ACC_RDWR, H5P_DEFAULT);
        cr_assert_geq(H5Ldelete(file, parts[i], H5P_DEFAULT), 0);
        h5_close(file);
        assert_refused(".", "damaged");
    }
}

Test(result_file, refuses_an_index_or_a_kind_out_of_range)
{
    g_autoptr(Record) record = small_record();
    RecordMove *move = &g_array_index(record->moves, RecordMove, 0);
    move->to = record->nodes->len;
    save(record);
    assert_refused(".", "damaged");
    move->to = 0;
    move->kind = MOVE_CANCELLED + 1;
    save(record);
    assert_refused(".", "damaged");
}

/* The index of a column's chunks is the one part of the file without a checksum. */
Test(result_file, a_flipped_bit_in_an_index_of_chunks_is_refused_or_changes_nothing)
{
    enum { INDEX_BYTES = 80 }; /* its head, and the entry of one chunk */
    g_autoptr(Record) record = small_record();
    add_moves(record, 300);
    gsize size = 0;
    g_autofree char *bytes = g_bytes_unref_to_data(result_file_encode(record), &size);
    size_t index = size - INDEX_BYTES, refused = 0;
    while (memcmp(bytes + index, "TREE", 4) != 0)
        cr_assert_gt(index--, 0);
    for (size_t at = index; at < index + INDEX_BYTES; at++) {
        bytes[at] ^= 1;
        save_bytes(bytes, size);
        bytes[at] ^= 1;
        g_autoptr(Record) read = result_file_read(".", NULL);
        if (read)
            assert_same(read, record);
        refused += !read;
    }
    cr_assert_gt(refused, 0);
}
