#include <criterion/criterion.h>

#include "sim/util/units.h"

typedef bool (*Parser)(const char *text, double *value, GError **error);

static bool parse_seconds(const char *text, double *seconds, GError **error)
{
    SimTime time_ns = 0;
    bool parsed = units_parse_time(text, &time_ns, error);
    *seconds = sim_seconds(time_ns);
    return parsed;
}

Test(units, reads_quantities_as_people_write_them)
{
    static const struct {
        Parser parse;
        const char *text;
        double value;
    } cases[] = {
        { units_parse_number, " -1.5e3 ", -1500 },
        { units_parse_share, "85 %", 0.85 },
        { units_parse_share, ".85", 0.85 },
        { units_parse_bytes, "512", 512 },
        { units_parse_bytes, "30gb", 30 * GIB },
        { units_parse_bytes, "1.5 TiB", 1.5 * TIB },
        { units_parse_bytes, "2\u00a0MB", 2 * MIB },
        { units_parse_bytes, "1e3k", 1000 * KIB },
        { units_parse_rate, "40mb", 40 * MIB },
        { units_parse_rate, "40 MB / sec", 40 * MIB },
        { units_parse_rate, "10gbit/s", 1.25e9 },
        { units_parse_rate, "10 Gbps", 1.25e9 },
        { units_parse_rate, "100/s", 100 },
        { units_parse_rate, "80 Mb/s", 1e7 },
        { units_parse_rate, "8Mib/s", MIB },
        { units_parse_rate, "40MBps", 40 * MIB },
        { units_parse_rate, "40M", 40 * MIB },
        { units_parse_rate, "3600mb/h", MIB },
        { units_parse_rate, "86400 GB per day", GIB },
        { units_parse_bytes, "30Gb", 30 * GIB },
        { parse_seconds, "1H30M", 5400 },
        { parse_seconds, "90", 90 },
        { parse_seconds, "500ms", 0.5 },
        { parse_seconds, "250\u00b5s", 250e-6 },
        { parse_seconds, "1h30m", 5400 },
        { parse_seconds, "2 Days 1 hour", 49 * 3600 },
        { parse_seconds, "-0h30m", -1800 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double value = 0;
        g_autoptr(GError) error = NULL;
        cr_assert(cases[i].parse(cases[i].text, &value, &error), "%s", error->message);
        cr_expect_eq(value, cases[i].value, "\"%s\" gave %g", cases[i].text, value);
    }
}

Test(units, says_why_it_refuses)
{
    static const struct {
        Parser parse;
        const char *text, *cause;
    } cases[] = {
        { units_parse_number, "", "\"\" is not a number" },
        { units_parse_number, "nan", "is not a number" },
        { units_parse_number, "-inf", "is not a number" },
        { units_parse_number, "0x10", "is not a number" },
        { units_parse_number, "1 000", "is not a number" },
        { units_parse_number, "1\xff", "\"1\ufffd\" is not a number" },
        { units_parse_number, "1\xe2\x80", "is not a number" },
        { units_parse_number, "1e999", "is too large" },
        { units_parse_number, "a very long text that goes on and on and on", "on and...\" is not" },
        { units_parse_share, "85%%", "is not a share" },
        { units_parse_bytes, "1,5gb", "a comma may mark decimals or thousands" },
        { units_parse_bytes, "30gbb", "did you mean \"gb\"?" },
        { units_parse_bytes, "30 apples", "(units: b, kb, mb" },
        { units_parse_bytes, "30gb/s", "is not a size" },
        { units_parse_bytes, "1e300pb", "is too large" },
        { units_parse_rate, "40mb/", "is not a rate" },
        { units_parse_rate, "40Mbps/h", "is not a rate" },
        { units_parse_rate, "10GbE", "has an unknown unit" },
        { units_parse_rate, "4tb/month", "has an unknown unit" },
        { units_parse_rate, "4tb/M", "minutes or months" },
        { parse_seconds, "3M", "minutes or months" },
        { parse_seconds, "1y6M", "minutes or months" },
        { parse_seconds, "1M 15 days", "minutes or months" },
        { parse_seconds, "1h30", "its last number has no unit" },
        { parse_seconds, "1h-30m", "is not a time" },
        { parse_seconds, "1:30", "is not a time" },
        { parse_seconds, "10 minuts", "did you mean \"minute\"?" },
        { parse_seconds, "200y 200y", "is too long" },
        { parse_seconds, "1e999s", "is too long" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double value = 0;
        g_autoptr(GError) error = NULL;
        cr_assert_not(cases[i].parse(cases[i].text, &value, &error), "took \"%s\"", cases[i].text);
        cr_expect(strstr(error->message, cases[i].cause), "%s", error->message);
    }
}

Test(units, writes_the_largest_unit_that_fits_after_rounding)
{
    static const struct {
        Quantity (*write)(double value);
        double value;
        const char *text;
    } cases[] = {
        { units_bytes, 0, "0 B" },
        { units_bytes, 1.5 * TIB, "1.5 TiB" },
        { units_bytes, MIB - 1, "1 MiB" },
        { units_bytes, -2 * GIB, "-2 GiB" },
        { units_rate, 40 * MIB, "40 MiB/s" },
        { units_percent, 0.925, "92.5%" },
        { units_percent, -1e-9, "0%" },
        { units_time, 0, "0s" },
        { units_time, 0.35, "350ms" },
        { units_time, 0.99999, "1s" },
        { units_time, 42, "42s" },
        { units_time, 59.99, "1m" },
        { units_time, -90, "-1m 30s" },
        { units_time, 3599.9, "1h" },
        { units_time, 5400, "1h 30m" },
        { units_time, 86399, "1d" },
        { units_time, 400 * 86400 + 7200, "400d 2h" },
        { units_time, INFINITY, "forever" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Quantity quantity = cases[i].write(cases[i].value);
        cr_expect_str_eq(quantity.text, cases[i].text, "%g gave %s", cases[i].value, quantity.text);
    }
}

Test(units, an_exact_time_reads_back_to_the_nanosecond)
{
    cr_expect_str_eq(units_exact_time(0).text, "0s");
    cr_expect_str_eq(units_exact_time(90 * SIM_MINUTE).text, "90m");
    cr_expect_str_eq(units_exact_time(123 * SIM_SECOND / 2).text, "61s500ms");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 1000; i++) {
        SimTime time_ns =
            (SimTime)g_rand_int(random) * SIM_SECOND + (g_rand_int_range(random, 0, 1000000000) >> i % 31);
        SimTime read_ns = 0;
        cr_assert(units_parse_time(units_exact_time(time_ns).text, &read_ns, NULL), "%s",
                  units_exact_time(time_ns).text);
        cr_assert_eq(read_ns, time_ns, "%s", units_exact_time(time_ns).text);
    }
}
