/* The solver against finishing times recorded from SimGrid. */
#include <criterion/criterion.h>

#include "tests/sim/transfers.h"

static void check_case(const char *name, Platform platform)
{
    g_autofree char *path = g_strdup_printf("%s/tests/cases/flows/%s.csv", SOURCE_DIR, name);
    g_autofree char *finish_path = g_strdup_printf("%s/tests/cases/flows/%s.finish.csv", SOURCE_DIR, name);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) transfers = transfers_read_table(path, 4, &error);
    cr_assert(transfers, "%s", error->message);
    g_autoptr(GArray) expected = transfers_read_table(finish_path, 2, &error);
    cr_assert(expected, "%s", error->message);
    cr_assert(transfers->len > 0 && transfers->len / 4 == expected->len / 2);

    g_autofree double *finish_s = transfers_replay(&platform, transfers);
    for (guint i = 0; i < expected->len; i += 2) {
        size_t id = (size_t)g_array_index(expected, double, i);
        double expected_s = g_array_index(expected, double, i + 1);
        cr_assert_float_eq(finish_s[id], expected_s, 1e-6, "transfer %zu ends at %.9f, not %.9f", id, finish_s[id],
                           expected_s);
    }
}

Test(flow_cases, hand)
{
    check_case("hand", (Platform){ 2, 2, 100, 60 });
}

Test(flow_cases, small)
{
    check_case("small", (Platform){ 3, 4, 1.25e9, 5e9 });
}

Test(flow_cases, oversubscribed)
{
    check_case("oversubscribed", (Platform){ 6, 10, 1.25e9, 3.125e9 });
}
