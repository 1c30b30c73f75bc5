/* The input is a quantity. Every parser gets it, and what one accepts must be finite and printable. */
#include "sim/util/units.h"

#include "tests/tools/fuzz/target.h"

static const struct {
    bool (*parse)(const char *, double *, GError **);
    Quantity (*show)(double);
} kinds[] = {
    { units_parse_number, units_time },
    { units_parse_bytes, units_bytes },
    { units_parse_rate, units_rate },
    { units_parse_share, units_percent },
};

bool fuzz_read(const char *text, G_GNUC_UNUSED size_t length, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GError) refusal = NULL;
        double value = NAN;
        if (kinds[i].parse(text, &value, &refusal))
            g_assert_true(!refusal && isfinite(value) && *kinds[i].show(value).text);
        else
            g_assert_true(refusal && g_utf8_validate(refusal->message, -1, NULL));
    }
    SimTime time_ns = 0;
    if (!units_parse_time(text, &time_ns, error))
        return false;
    /* What we print can be typed back. */
    Quantity shown = units_time((double)time_ns / 1e9);
    g_assert_true(units_parse_time(shown.text, &time_ns, NULL));
    return true;
}
