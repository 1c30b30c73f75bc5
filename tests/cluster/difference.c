/* The comparisons of records, on which the tests of short cuts rest, notice a change to any part of one. */
#include "tests/support/difference.h"
#include "tests/cluster/claims.h"

#define RUN                                                                                                            \
    PLAIN NODES(3) ", labels: {rack: [r1, r2]}}\nworkload: [{data: a, reads: 2mb, writes: 1mb}]\n"                     \
                   "data: [{name: a, shard_size: 1gb, placement: [[n-1, n-2]]}]\n"                                     \
                   "events: [{at: 10s, move: {data: a, shard: 0, from: n-2, to: n-3}}]"
#define FIRST(list, type) g_array_index(record->list, type, 0)
#define LAST_SAMPLE g_array_index(record->samples, Sample, record->samples->len - 1)

static char *rounded(const Record *a, const Record *b)
{
    return rounded_difference(a, b, NULL);
}

#define EDIT(change, compare, part)                                                                                    \
    {                                                                                                                  \
        g_autoptr(Record) record = simulate(RUN);                                                                      \
        (change);                                                                                                      \
        g_autofree char *found = compare(original, record);                                                            \
        cr_expect(found &&strstr(found, part), "%s gives: %s", #change, found ? found : "no difference");              \
    }

Test(difference, names_the_column)
{
    g_autoptr(Record) original = simulate(RUN);
    EDIT(record->totals.moves++, totals_difference, "totals.moves: 1 against 2");
    EDIT(FIRST(watermarks, Watermark).first_node = 0, totals_difference, "watermarks.first_node: null against n-1");
    EDIT(FIRST(crossing_bytes, Tally).amount++, totals_difference, "label=rack");
    EDIT(LAST_SAMPLE.nodes[1].leaders++, totals_difference, "node_series.leaders: 0 against 1 in row 1");
    EDIT(g_array_index(FIRST(nodes, RecordNode).labels, Label, 0).value = "r9", totals_difference, "labels.value");
    EDIT(FIRST(moves, RecordMove).reason = "whim", rounded, "whim");
    EDIT(FIRST(moves, RecordMove).end_s += 1e-5, rounded, "moves.end");
    EDIT(FIRST(moves, RecordMove).end_s += 1e-12, record_difference, "moves.end");
    EDIT(g_array_set_size(record->moves, 0), rounded, "no such row");
    EDIT(FIRST(log, LogEntry).time_s++, rounded, "events.time");
    EDIT(FIRST(placement, RecordCopy).node++, rounded, "placement.node");
    EDIT(FIRST(samples, Sample).transfers++, rounded, "cluster_series.transfers");
}

/* This fails for a member of Totals that has no column, and so would be neither saved nor compared. */
Test(difference, is_found_in_every_total)
{
    g_autoptr(Record) original = simulate(RUN);
    for (size_t offset = offsetof(Totals, end_s); offset < sizeof(Totals); offset += sizeof(double)) {
        Record edited = *original;
        G_STRUCT_MEMBER(double, &edited.totals, offset) = 12345.5;
        g_autofree char *found = rounded(original, &edited);
        cr_expect_not_null(found, "the member at byte %zu of Totals is not compared", offset);
    }
}
