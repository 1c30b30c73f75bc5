/* The regions' flows as rates.
 *
 * A region reports the bytes since its last heartbeat, and the dump leaves that interval out. It is the heartbeat's
 * period, except that a leader also reports at once when it is elected, splits or changes its peers. Such a report
 * counts less, and a new leader's first counts nothing. */
#include "models/import/pd/pd_import.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

#define USUAL_HEARTBEAT_S 60
/* A table's load is even if this share of its regions, and so many, report nearly its highest flow. */
#define EVEN_SHARE 0.25
#define NEARLY 0.95
enum { LEAST_EVEN_REGIONS = 8 };
/* A longer run of low reports than chance gives this often is a range of colder keys. */
#define CHANCE 0.01

bool pd_knows_store_flows(const Dump *dump)
{
    return json_is_object(json_at(dump->json, "bytes-read-rate"));
}

bool pd_read_store_flows(void *state, const Dump *dump, GError **error)
{
    PdImport *import = state;
    json_t *rates = json_at(dump->json, "bytes-read-rate");
    EACH_MEMBER (rates, id, rate) {
        if (!(json_any_number(rate) >= 0 && json_any_number(rate) <= MOST_AMOUNT))
            return input_error(dump->name, error, "store %.20s: bytes-read-rate " NOT_AN_AMOUNT, id);
    }
    import->store_reads = arena_json(import->arena, json_incref(rates));
    return true;
}

void pd_take_second_report(PdRegion *region, const PdRegion *again, bool has_same_leader)
{
    /* Without a change between the dumps, the later report is of a whole period. */
    bool is_steady = has_same_leader && region->epoch == again->epoch;
    for (PdFlow flow = 0; flow < PD_FLOWS; flow++)
        region->flows[flow] = is_steady ? again->flows[flow] : fmax(region->flows[flow], again->flows[flow]);
}

/* Load follows the keys, and early reports fall anywhere. Returns how many it has raised. */
static unsigned mend_short_reports(PdRegion *regions, guint count, PdFlow flow)
{
    double highest = 0, whole = 0, sum = 0;
    for (guint i = 0; i < count; i++)
        highest = fmax(highest, regions[i].flows[flow]);
    for (guint i = 0; i < count; i++) {
        whole += regions[i].flows[flow] >= NEARLY * highest;
        sum += regions[i].flows[flow] >= NEARLY * highest ? regions[i].flows[flow] : 0;
    }
    if (whole < fmax(LEAST_EVEN_REGIONS, EVEN_SHARE * count))
        return 0;
    unsigned raised = 0;
    for (guint first = 0, end = 0; first < count; first = end + 1) {
        for (end = first; end < count && regions[end].flows[flow] < NEARLY * highest;)
            end++;
        if (whole * pow(1 - whole / count, end - first) < CHANCE)
            continue;
        for (guint i = first; i < end; i++, raised++)
            regions[i].flows[flow] = sum / whole;
    }
    return raised;
}

static unsigned mend_tables(PdImport *import)
{
    PdRegion *regions = (PdRegion *)import->regions->data;
    unsigned raised = 0;
    for (guint first = 0, end = 0; first < import->regions->len; first = end) {
        while (end < import->regions->len &&
               pd_table_of(regions[end].start_key) == pd_table_of(regions[first].start_key))
            end++;
        for (PdFlow flow = 0; flow < PD_FLOWS; flow++)
            raised += mend_short_reports(regions + first, end - first, flow);
    }
    return raised;
}

/* The stores' rates have their true intervals. Their writes count Raft's log too, so only the reads will do. */
static void scale_to_stores(PdImport *import)
{
    double wanted = 0, reported = 0, invented = 0;
    EACH_MEMBER (import->store_reads, id, rate) {
        const ImportedNode *node = pd_node_with_id(import, id);
        wanted += node && !json_is_word_at(node->labels, "engine", "tiflash") ? json_any_number(rate) : 0;
    }
    EACH_ITEM (import->regions, const PdRegion, region) {
        reported += region->flows[PD_READS];
        invented += region->is_synthetic;
    }
    /* Regions that no dump lists share what the others leave. */
    EACH_ITEM (import->regions, PdRegion, region) {
        double *reads = &region->flows[PD_READS];
        if (invented > 0 && wanted >= reported)
            *reads += region->is_synthetic ? (wanted - reported) / invented : 0;
        else
            *reads = reported > 0 ? wanted * *reads / reported : wanted / import->regions->len;
    }
    imported_fact(import->imported, "the regions' reads add up to the stores' own %.0f bytes a second", wanted);
}

void pd_find_rates(PdImport *import)
{
    const char *period = json_text_at(import->imported->settings, "raftstore.pd-heartbeat-tick-interval");
    SimTime period_ns = 0;
    import->heartbeat_s = period && units_parse_time(period, &period_ns, NULL) && period_ns > 0
                              ? (double)period_ns / 1e9
                              : USUAL_HEARTBEAT_S;
    unsigned raised = mend_tables(import);
    if (raised > 0)
        imported_assume(
            import->imported,
            "scattered low flows in evenly loaded tables are of heartbeats that came early, and are raised (%u)",
            raised);
    EACH_ITEM (import->regions, PdRegion, region)
        for (PdFlow flow = 0; flow < PD_FLOWS; flow++)
            region->flows[flow] /= import->heartbeat_s;
    if (import->store_reads)
        scale_to_stores(import);
}
