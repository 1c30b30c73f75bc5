#include "tests/sim/transfers.h"

#include "sim/bandwidth/bandwidth.h"
#include "sim/util/units.h"

enum { START, SOURCE, TARGET, BYTES, COLUMNS };

GArray *transfers_read_table(const char *path, unsigned columns, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    g_auto(GStrv) lines = g_strsplit_set(g_strchomp(text), "\n", -1);
    g_autoptr(GArray) table = g_array_new(false, false, sizeof(double));
    for (unsigned line = 1; lines[0] && lines[line]; line++) {
        g_auto(GStrv) cells = g_strsplit(lines[line], ",", (int)columns);
        for (unsigned column = 0; column < columns; column++) {
            double number = 0;
            if (!units_parse_number(cells[column] ? cells[column] : "", &number, error)) {
                g_prefix_error(error, "%s:%u: ", path, line + 1);
                return NULL;
            }
            g_array_append_val(table, number);
        }
    }
    return g_steal_pointer(&table);
}

/* Links are numbered out, in, out, in: first each rack's, then each host's. */
static void start_transfer(Bandwidth *bandwidth, const Platform *platform, const double *row, uint64_t tag)
{
    LinkId source = (LinkId)row[SOURCE];
    LinkId target = (LinkId)row[TARGET];
    LinkId source_rack = source / platform->hosts_per_rack;
    LinkId target_rack = target / platform->hosts_per_rack;
    LinkId links[] = { 2 * (platform->racks + source), 2 * (platform->racks + target) + 1, 2 * source_rack,
                       2 * target_rack + 1 };
    bandwidth_start_flow(bandwidth, links, source_rack == target_rack ? 2 : 4, row[BYTES], tag);
}

double *transfers_replay(const Platform *platform, const GArray *table)
{
    g_assert(platform->hosts_per_rack > 0);
    g_autoptr(Bandwidth) bandwidth = bandwidth_new();
    for (unsigned i = 0; i < 2 * platform->racks; i++)
        bandwidth_add_link(bandwidth, platform->uplink_bytes_s, 0);
    for (unsigned i = 0; i < 2 * platform->racks * platform->hosts_per_rack; i++)
        bandwidth_add_link(bandwidth, platform->nic_bytes_s, 1);

    const double(*rows)[COLUMNS] = (const void *)table->data;
    size_t count = table->len / COLUMNS;
    double *finish_s = g_new0(double, count);
    for (size_t next = 0;;) {
        SimTime start_ns = next < count ? llround(rows[next][START] * 1e9) : SIM_NEVER;
        SimTime now_ns = MIN(start_ns, bandwidth_next_finish(bandwidth));
        if (now_ns == SIM_NEVER)
            return finish_s;
        for (uint64_t tag = 0; bandwidth_take_finished(bandwidth, now_ns, &tag);)
            finish_s[tag] = sim_seconds(now_ns);
        for (; next < count && llround(rows[next][START] * 1e9) == now_ns; next++)
            start_transfer(bandwidth, platform, rows[next], next);
        bandwidth_solve(bandwidth, now_ns);
    }
}
