#include "analysis/studies/keys.h"

#include <criterion/criterion.h>
#include <string.h>

Test(keys, lists_and_ranges_give_their_values)
{
    static const struct {
        const char *typed, *values;
        MetricUnit unit;
        double last;
    } cases[] = {
        { "k=1,2,5", "1|2|5", UNIT_COUNT, 5 },
        { " k = 3 .. 5 , 9 ", "3|4|5|9", UNIT_COUNT, 9 },
        { "k=1..10:4", "1|5|9", UNIT_COUNT, 9 },
        { "k=3..5:1e20", "3", UNIT_COUNT, 3 },
        { "k=-0.3..0.1:0.1", "-0.3|-0.2|-0.1|0|0.1", UNIT_RATIO, 0.1 },
        { "k=1TB..2TB:512gb", "1TB|1536gb|2TB", UNIT_BYTES, 2 * TIB },
        { "k=0..80mb/s:40mb/s", "0mb/s|40mb/s|80mb/s", UNIT_RATE, 80 * MIB },
        { "k=30m..1h30m:30m", "30m|60m|90m", UNIT_SECONDS, 5400 },
        { "k=80%..90%:5%", "80%|85%|90%", UNIT_SHARE, 0.9 },
        { "k=-1,40mb", "-1|40mb", UNIT_BYTES, 40 * MIB },
        { "k=[a,b],{x: [1,2], y: \"]\"},\"c,d\",it's", "[a,b]|{x: [1,2], y: \"]\"}|\"c,d\"|it's", UNIT_WORD, NAN },
        { "k=stock,../mine.so", "stock|../mine.so", UNIT_WORD, NAN },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Arena) arena = arena_new();
        StudyKey key = { 0 };
        cr_assert(key_parse(arena, "--vary", cases[i].typed, &key, NULL), "%s", cases[i].typed);
        g_autoptr(GString) values = g_string_new(NULL);
        for (size_t value = 0; value < key.value_count; value++)
            g_string_append_printf(values, "%s%s", value ? "|" : "", key.values[value].text);
        cr_assert_str_eq(key.name, "k");
        cr_assert_str_eq(values->str, cases[i].values);
        cr_assert_eq(key.unit, cases[i].unit, "%s", cases[i].typed);
        double last = key.values[key.value_count - 1].number;
        cr_assert(last == cases[i].last || (isnan(last) && isnan(cases[i].last)), "%s", cases[i].typed);
    }
}

Test(keys, a_value_has_the_number_that_the_scenario_will_read)
{
    static const struct {
        const char *typed;
        size_t count;
        double last;
    } cases[] = {
        { "nodes.data.nic=100M,1GbE,10G", 3, 10e9 / 8 },
        { "network.rack=500M..2G:500M", 4, 2e9 / 8 },
        { "workload.logs.writes=200Mb..1Gb:400Mb", 3, 1e9 / 8 },
        { "workload.logs.writes=1tb/d..2tb/d:512gb/d", 3, 2 * TIB / 86400 },
        { "indices.recovery.max_bytes_per_sec=40Mb/s,1Gb/s", 2, GIB },
        { "index.unassigned.node_left.delayed_timeout=1M,5M", 2, 300 },
        { "data.logs.shard_size=100M,200M", 2, 200 * MIB },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Arena) arena = arena_new();
        StudyKey key = { 0 };
        cr_assert(key_parse(arena, "--vary", cases[i].typed, &key, NULL), "%s", cases[i].typed);
        cr_assert_eq(key.value_count, cases[i].count, "%s", cases[i].typed);
        cr_expect_eq(key.values[key.value_count - 1].number, cases[i].last, "%s", cases[i].typed);
    }
}

Test(keys, mistakes_are_named)
{
    static const char *const cases[][2] = {
        { "k", "expected KEY=VALUES" },    { "k=\xff", "UTF-8" },
        { "k=", "a value is missing" },    { "k=1,,2", "a value is missing" },
        { "k=1,5gb", "has no unit" },      { "k=1..4tb:1tb", "has no unit" },
        { "k=1tb..4tb", "needs a step" },  { "k=1tb..4tb:1h", "not a range" },
        { "k=1...5", "not a range" },      { "k=5..1", "must rise" },
        { "k=1..5:0", "must rise" },       { "k=1..1e300", "the limit" },
        { "k=1gb,1024mb", "given twice" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GError) error = NULL;
        cr_assert_not(key_parse(arena, "--vary", cases[i][0], &(StudyKey){ 0 }, &error), "%s", cases[i][0]);
        cr_assert(strstr(error->message, cases[i][1]), "%s: %s", cases[i][0], error->message);
    }
}
