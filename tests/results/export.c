#include <criterion/criterion.h>

#include "analysis/metrics/metric_value.h"
#include "tests/results/fixture.h"

static void assert_csv(ExportTable table, const char *wanted)
{
    g_autoptr(Record) record = small_record();
    g_autofree char *csv = exported(record, table, EXPORT_CSV);
    cr_assert_str_eq(csv, wanted);
}

Test(export, moves_name_their_data_and_nodes)
{
    assert_csv(EXPORT_MOVES, "start,end,data,shard,from,to,bytes,kind,reason\n"
                             "0.5,60.25,日志,7,b,late,1073741824,move,\"weight 2.5, \"\"even\"\"\"\n"
                             "70,70,logs,0,,a,0,leader,promoted\n");
}

Test(export, placement_has_a_row_for_each_copy)
{
    assert_csv(EXPORT_PLACEMENT, "data,shard,node,leader\nlogs,0,a,true\n日志,7,late,false\n");
}

Test(export, events_have_their_kind)
{
    assert_csv(EXPORT_EVENTS, "time,kind,text\n10,event,dead fails\n5400,finding,logs/0 fits on no node\n");
}

Test(export, the_cluster_series_has_the_limit_and_the_skews)
{
    assert_csv(EXPORT_CLUSTER, "time,copied_bytes,missing_copies,unavailable_shards,transfers,limit,"
                               "shard_skew,disk_skew,leader_skew,load_skew,slowdown\n"
                               "0,0,0,0,0,,1,1.2,1,1,1\n"
                               "5400,3221225472,4,1,2,nic,2,2,2,2.5,2.5\n");
}

Test(export, the_node_series_has_a_node_only_while_it_belongs_to_the_cluster)
{
    g_autoptr(Record) record = small_record();
    sample_at(record, 1)->nodes[1].presence = PRESENCE_ABSENT;
    g_autofree char *csv = exported(record, EXPORT_NODES, EXPORT_CSV);
    assert_contains(csv, "time,node,state,copies,leaders,disk_used,read_rate,write_rate,sent_bytes,received_bytes\n");
    assert_contains(csv, "\n5400,a,up,6,2,64424509440,31457280,10485760,3221225472,0\n5400,dead,down,");
    assert_contains(csv, "\n5400,late,up,");
    cr_assert_null(strstr(csv, "\n0,late"));
}

Test(export, a_name_never_becomes_a_formula_in_csv_and_is_untouched_in_json)
{
    static const char *const cases[][2] = {
        { "=1+1", "'=1+1" },     { "+a", "'+a" },
        { "-a", "'-a" },         { "@SUM(A1)", "'@SUM(A1)" },
        { " =a", "' =a" },       { "\ta", "\"'\ta\"" },
        { "a;=b", "\"a;'=b\"" }, { "a\n=b", "\"a\n'=b\"" },
        { "a-b=c", "a-b=c" },    { "=\"a\",b", "\"'=\"\"a\"\",b\"" },
    };
    g_autoptr(Record) record = small_record();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        record->data_names->pdata[0] = (char *)cases[i][0];
        g_autofree char *csv = exported(record, EXPORT_PLACEMENT, EXPORT_CSV);
        g_autofree char *row = g_strdup_printf("leader\n%s,0,a,true\n", cases[i][1]);
        assert_contains(csv, row);

        g_autofree char *text = exported(record, EXPORT_PLACEMENT, EXPORT_JSON);
        g_autoptr(json_t) rows = json_loads(text, 0, NULL);
        cr_assert_str_eq(json_string_value(json_object_get(json_array_get(rows, 0), "data")), cases[i][0]);
    }
}

Test(export, json_has_typed_values_and_an_empty_table_is_an_empty_list)
{
    g_autoptr(Record) record = small_record();
    g_autofree char *text = exported(record, EXPORT_MOVES, EXPORT_JSON);
    assert_contains(text, "},\n{\"start\": 70.0, \"end\": 70.0, \"data\": \"logs\", \"shard\": 0, \"from\": null,");
    g_array_set_size(record->moves, 0);
    g_autofree char *empty = exported(record, EXPORT_MOVES, EXPORT_JSON);
    cr_assert_str_eq(empty, "[\n]\n");
}
