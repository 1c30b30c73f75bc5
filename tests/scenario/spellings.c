/* Every spelling of one rate reads the same, wherever a scenario has a rate. */
#include "sim/kernel/random.h"
#include "tests/scenario/load.h"

enum { SEEDS = 200 };

typedef struct {
    const char *name;
    double factor;
} Spelling;

static const Spelling amounts[] = {
    { "", 1 },         { "B", 1 },      { "kb", KIB },     { "KiB", KIB },     { "mb", MIB },
    { "MB", MIB },     { "MiB", MIB },  { "gb", GIB },     { "GB", GIB },      { "tb", TIB },
    { "kbit", 125 },   { "Kb", 125 },   { "mbit", 125e3 }, { "Mbit", 125e3 },  { "Mb", 125e3 },
    { "GBIT", 125e6 }, { "Gb", 125e6 }, { "Tb", 125e9 },   { "Mib", MIB / 8 },
};
static const Spelling periods[] = {
    { "", 1 }, { "/s", 1 }, { " / sec", 1 }, { "/min", 60 }, { "/h", 3600 }, { "/d", 86400 }, { " per day", 86400 },
};
static const Spelling whole_rates[] = { { "Mbps", 125e3 }, { "gbps", 125e6 }, { "MBps", MIB } };
static const Spelling link_speeds[] = { { "G", 125e6 }, { "GbE", 125e6 }, { "GE", 125e6 }, { "M", 125e3 } };

#define DRAW(random, table) (table)[random_below(random, G_N_ELEMENTS(table))]

typedef struct {
    char number[G_ASCII_DTOSTR_BUF_SIZE], unit[32], text[80];
} Written;

static Written spell(Random *random, double bytes_s, bool is_link)
{
    Spelling amount = DRAW(random, amounts), period = DRAW(random, periods);
    if (random_below(random, 4) == 0) {
        amount = is_link && random_below(random, 3) ? DRAW(random, link_speeds) : DRAW(random, whole_rates);
        period = periods[0];
    }
    Written written = { 0 };
    g_ascii_dtostr(written.number, sizeof written.number, bytes_s * period.factor / amount.factor);
    g_snprintf(written.unit, sizeof written.unit, "%s%s", amount.name, period.name);
    g_snprintf(written.text, sizeof written.text, "%s%s%s", written.number, random_below(random, 2) ? " " : "",
               written.unit);
    return written;
}

static const char base[] = "nodes: [{name: a, labels: {rack: r}}]\n"
                           "network: {rack: 1gb}\n"
                           "data: [{name: d}]\n"
                           "workload: [{data: d}]\n"
                           "events:\n"
                           "- {at: 1m, degrade: {nodes: a, nic: 1mb, disk: 1mb}}\n"
                           "- {at: 1m, degrade: {uplink: rack, rate: 1mb}}\n"
                           "- {at: 1m, hot_keys: {data: d, reads: 1mb}}\n";

Test(spellings, in_each_key_and_in_a_study_of_it)
{
    static const struct {
        const char *key;
        bool is_link;
    } keys[] = {
        { "nodes.a.nic", true },           { "network.rack", true },           { "events.0.degrade.nic", true },
        { "events.1.degrade.rate", true }, { "nodes.a.disk.read", false },     { "nodes.a.disk.write", false },
        { "workload.d.writes", false },    { "events.0.degrade.disk", false }, { "events.2.hot_keys.reads", false },
    };
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Random) random = random_new(seed, "spellings");
        double bytes_s = 1000 + 1e9 * random_uniform(random);
        g_auto(GStrv) overrides = g_new0(char *, G_N_ELEMENTS(keys) + 1);
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            Written written = spell(random, bytes_s, keys[i].is_link);
            overrides[i] = g_strdup_printf("%s=%s", keys[i].key, written.text);
            KeyUnits units = key_units(keys[i].key);
            double studied = 0;
            cr_assert(units.is_rate && units_parse_rate_in(units.dialect, written.text, &studied, NULL) &&
                          fabs(studied - bytes_s) < 1e-3,
                      "seed %" G_GUINT64_FORMAT ": %s", seed, overrides[i]);
        }
        g_autoptr(Scenario) scenario = load_with(base, (const char *const *)overrides);
        const NodeSpec *node = scenario->nodes;
        const EventSpec *events = scenario->events;
        const double read[G_N_ELEMENTS(keys)] = {
            node->nic_bytes_s,
            scenario->uplinks->rate_bytes_s,
            events[0].degrade.nic.value,
            events[1].degrade.uplink.value,
            node->disk_read_bytes_s,
            node->disk_write_bytes_s,
            scenario->workloads->write_bytes_s,
            events[0].degrade.disk_read.value,
            events[2].hot_keys.read_bytes_s,
        };
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            cr_assert_float_eq(read[i], bytes_s, 1e-3, "seed %" G_GUINT64_FORMAT ": %s", seed, overrides[i]);
    }
}

Test(spellings, in_a_cell_in_a_title_and_in_the_entry)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Random) random = random_new(seed, "spellings");
        double bytes_s = 1000 + 1e9 * random_uniform(random);
        Written cell = spell(random, bytes_s, false), titled = spell(random, bytes_s, false);
        Written bare = spell(random, bytes_s, false);
        g_autofree char *yaml =
            g_strdup_printf(SMALL_CLUSTER "workload:\n"
                                          "- recorded: {csv: \"time,logs-1 writes,logs-2 writes [%s]\\n0,%s,%s\"}\n"
                                          "- recorded: {csv: \"time,logs-1 writes\\n0,%s\", unit: %s}",
                            titled.unit, cell.text, titled.number, bare.number, *bare.unit ? bare.unit : "b");
        g_autoptr(Scenario) scenario = load(yaml);
        cr_assert_eq(scenario->workload_count, 3);
        for (size_t i = 0; i < scenario->workload_count; i++)
            cr_assert_float_eq(scenario->workloads[i].write_bytes_s, bytes_s, 1e-3, "seed %" G_GUINT64_FORMAT ": %s",
                               seed, yaml);
    }
}

Test(spellings, letter_case_does_not_matter_in_sizes_or_in_a_real_setting)
{
    g_autoptr(Scenario) scenario = load("nodes: [{name: a, disk: {capacity: 500Gb}}]\n"
                                        "settings: {recovery.rate: 40Mb/s, cluster.interval: 5M}");
    cr_expect_eq(scenario->nodes->disk_capacity_bytes, 500 * GIB);
    cr_expect_eq(settings_find(scenario->cluster_settings, "recovery.rate")->number, 40 * MIB);
    cr_expect_eq(settings_find(scenario->cluster_settings, "cluster.interval")->time_ns, 5 * SIM_MINUTE);
    cr_expect_eq(key_units("nodes.a.settings.recovery.rate").dialect, UNITS_OF_SETTING);
    cr_expect_eq(key_units("settings.model.recovery.replay_rate").dialect, UNITS_PLAIN);
}
