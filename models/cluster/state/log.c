#include "models/cluster/state/log.h"

#include "sim/util/texts.h"

uint32_t log_tally(Record *record, GArray *tallies, const char *name)
{
    for (uint32_t i = 0; i < tallies->len; i++)
        if (g_str_equal(g_array_index(tallies, Tally, i).name, name))
            return i;
    Tally tally = { .name = g_string_chunk_insert_const(record->texts, name) };
    g_array_append_val(tallies, tally);
    return tallies->len - 1;
}

bool log_wants_reasons(const Cluster *cluster)
{
    return cluster->keeps_history && !cluster->closed;
}

const char *log_reason(const Cluster *cluster, const char *format, ...)
{
    if (!log_wants_reasons(cluster))
        return "";
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    return g_string_chunk_insert_const(cluster->record->texts, text);
}

const char *log_rare_reason(const Cluster *cluster, const char *format, ...)
{
    if (!log_wants_reasons(cluster))
        return "";
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    return record_text(cluster->record, text);
}

void log_add(const Cluster *cluster, LogEntryKind kind, const char *format, ...)
{
    bool always = kind == LOG_FINDING || (kind == LOG_REFUSAL && !cluster->closed);
    if (!always && !log_wants_reasons(cluster))
        return;
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    LogEntry mark = { cluster->closed ? cluster->record->totals.end_s : sim_seconds(cluster_now(cluster)), kind,
                      record_text(cluster->record, text) };
    g_array_append_val(cluster->record->log, mark);
    cluster->record->totals.refused += kind == LOG_REFUSAL;
}

bool log_is_open(const Cluster *cluster)
{
    return cluster->begun && !cluster->closed;
}

bool log_first_caveat(Cluster *cluster, Caveat caveat)
{
    if (!log_is_open(cluster) || cluster->caveats & 1U << caveat)
        return false;
    cluster->caveats |= 1U << caveat;
    return true;
}
