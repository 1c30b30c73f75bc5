/* Units in the titles of a table's columns. */
#include "tests/support/program.h"

TestSuite(titles, .init = enter_scratch, .fini = leave_scratch);

static void assert_title(const char *title, const char *cell, int status, const char *part)
{
    g_autofree char *csv = g_strdup_printf("index,shard,prirep,%s,node\na,0,p,%s,n\n", title, cell);
    g_autofree char *text = g_strdup_printf("index shard prirep %s node\na 0 p %s n\n", title, cell);
    g_autofree char *json = g_strdup_printf(
        "[{\"index\": \"a\", \"shard\": 0, \"prirep\": \"p\", \"%s\": \"%s\", \"node\": \"n\"}]", title, cell);
    for (const char *const *table = (const char *const[]){ csv, text, json, NULL }; *table; table++) {
        cr_assert(g_file_set_contents_full("t", *table, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
        assert_says("shardsim import t", status, part);
    }
}

Test(titles, a_unit_in_any_spelling_scales_the_bare_sizes)
{
    static const char *const titles[] = { "store (GB)",           "store[GiB]", "size_gb", "Store in GB",
                                          "store (in gigabytes)", "store/GB",   "storeGB", "store （GB）" };
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        assert_title(titles[i], "1.5", 0, "shard_size: 1610612736\n");
    assert_title("store.size_in_bytes", "20", 0, "shard_size: 20\n");
    assert_title("store (GB)", "2kb", 0, "shard_size: 2048\n");
}

Test(titles, each_column_has_its_own_unit_whatever_the_flag_says)
{
    assert_says("printf 'shards;Disk Indices (GB);disk.used [MiB];disk_total_tb;node\\n1;1;3072;2;n\\n' | shardsim "
                "import - --bytes kb",
                0, "disk: {capacity: 2048gb, used: 2gb}");
}

Test(titles, a_size_that_cannot_be_placed_is_an_error)
{
    assert_title("store (blocks)", "5000", 2, "\"store (blocks)\" has no unit of size");
    assert_title("volume (GB)", "5", 2, "has no column \"volume (GB)\"; if it is store");
    assert_title("store (bytes)", "123.456", 2, "is ambiguous");
}
