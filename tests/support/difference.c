/* Both records are written out, a line for each fact, and the texts are compared. */
#include "tests/support/difference.h"

static void write_tallies(GString *text, const char *name, const GArray *tallies)
{
    for (uint32_t i = 0; i < tallies->len; i++)
        g_string_append_printf(text, "%s of %s: %.17g\n", name, g_array_index(tallies, Tally, i).name,
                               g_array_index(tallies, Tally, i).amount);
}

static void write_nodes(GString *text, const Sample *sample)
{
    for (uint32_t i = 0; i < sample->node_count; i++) {
        const NodeSample *node = &sample->nodes[i];
        g_string_append_printf(text,
                               "node %u at %.9f: disk %.17g, reads %.17g, writes %.17g, sent %.17g, received %.17g, "
                               "copies %u, leaders %u, presence %d\n",
                               i, sample->time_s, node->disk_used_bytes, node->read_bytes_s, node->write_bytes_s,
                               node->sent_bytes, node->received_bytes, node->copies, node->leaders, node->presence);
    }
}

static void write_marks(GString *text, const Record *record, bool all)
{
    for (uint32_t i = 0; i < record->marks->len; i++) {
        const Mark *mark = &g_array_index(record->marks, Mark, i);
        if (all || mark->kind == MARK_FINDING || mark->kind == MARK_REFUSAL)
            g_string_append_printf(text, "mark of kind %d at %.9f: %s\n", mark->kind, mark->time_s, mark->text);
    }
}

static void write_totals(GString *text, const Record *record)
{
#define WRITE(field) g_string_append_printf(text, #field ": %.17g\n", (double)record->totals.field)
    WRITE(outcome), WRITE(end_s), WRITE(recovery_s), WRITE(settle_s), WRITE(unavailable_s), WRITE(write_blocked_s);
    WRITE(moved_bytes), WRITE(rebuilt_bytes), WRITE(cancelled_bytes), WRITE(peak_disk);
    WRITE(moves), WRITE(rebuilds), WRITE(wasted_moves), WRITE(leader_transfers), WRITE(splits), WRITE(merges);
    WRITE(refused), WRITE(lost_shards), WRITE(unassigned_copies);
    WRITE(peak_disk_io), WRITE(peak_nic), WRITE(least_moves), WRITE(least_recovery_s);
    WRITE(faults), WRITE(shards_ever_lost), WRITE(longest_recovery_s), WRITE(degraded_s);
#undef WRITE
    /* These are summed at every step of the clock, so an idle timer changes their last digits. */
    g_string_append_printf(text, "disk_busy_s: %.7g\nnic_busy_s: %.7g\nunserved_bytes: %.7g\n",
                           record->totals.disk_busy_s, record->totals.nic_busy_s, record->totals.unserved_bytes);
    for (uint32_t i = 0; i < record->watermarks->len; i++) {
        const Watermark *mark = &g_array_index(record->watermarks, Watermark, i);
        g_string_append_printf(text, "watermark %s: at %.17g on %u\n", mark->name, mark->first_reached_s,
                               mark->first_node);
    }
    write_tallies(text, "crossing bytes", record->crossing_bytes);
    write_tallies(text, "limit", record->limits);
    write_tallies(text, "hold", record->holds);
    write_marks(text, record, false);
    write_nodes(text, &g_array_index(record->samples, Sample, record->samples->len - 1));
}

/* Moves come first, since they show where two runs part. */
static void write_record(GString *text, const Record *record)
{
    for (uint32_t i = 0; i < record->moves->len; i++) {
        const RecordMove *move = &g_array_index(record->moves, RecordMove, i);
        g_string_append_printf(text, "move of kind %d, %.9f to %.9f: %s/%u from %u to %u, %.17g bytes from %u: %s\n",
                               move->kind, move->start_s, move->end_s, (char *)record->data_names->pdata[move->data],
                               move->shard, move->from, move->to, move->bytes, move->sender, move->reason);
    }
    write_marks(text, record, true);
    for (uint32_t i = 0; i < record->placement->len; i++) {
        const RecordCopy *copy = &g_array_index(record->placement, RecordCopy, i);
        g_string_append_printf(text, "%s of %s/%u on %u\n", copy->leader ? "leader" : "copy",
                               (char *)record->data_names->pdata[copy->data], copy->shard, copy->node);
    }
    write_totals(text, record);
    for (uint32_t i = 0; i < record->samples->len; i++) {
        const Sample *sample = &g_array_index(record->samples, Sample, i);
        g_string_append_printf(text, "sample at %.9f: missing %u, unavailable %u, transfers %u, limit %u\n",
                               sample->time_s, sample->missing_copies, sample->unavailable_shards, sample->transfers,
                               sample->limit);
        write_nodes(text, sample);
    }
}

static char *first_difference(const Record *a, const Record *b, void (*write)(GString *, const Record *))
{
    g_autoptr(GString) one = g_string_new(NULL);
    g_autoptr(GString) other = g_string_new(NULL);
    write(one, a);
    write(other, b);
    if (g_string_equal(one, other))
        return NULL;
    size_t line = 0;
    for (size_t i = 0; one->str[i] == other->str[i]; i++)
        line = one->str[i] == '\n' ? i + 1 : line;
    return g_strdup_printf("\"%.*s\" against \"%.*s\"", (int)strcspn(one->str + line, "\n"), one->str + line,
                           (int)strcspn(other->str + line, "\n"), other->str + line);
}

char *totals_difference(const Record *a, const Record *b)
{
    return first_difference(a, b, write_totals);
}

char *record_difference(const Record *a, const Record *b)
{
    return first_difference(a, b, write_record);
}
