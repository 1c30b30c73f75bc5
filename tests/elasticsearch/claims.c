#include "tests/elasticsearch/claims.h"

static Record *latest;

const Record *run_with(const char *yaml, ...)
{
    g_autoptr(GPtrArray) overrides = g_ptr_array_new();
    va_list arguments;
    va_start(arguments, yaml);
    do
        g_ptr_array_add(overrides, va_arg(arguments, char *));
    while (overrides->pdata[overrides->len - 1]);
    va_end(arguments);
    g_autoptr(Scenario) scenario = scenario_from(yaml, (const char *const *)overrides->pdata);
    g_clear_pointer(&latest, record_free);
    latest = simulate_scenario(scenario, scenario->seed);
    return latest;
}

static const char *first_text(const Record *record, LogEntryKind kind)
{
    const LogEntry *mark = find_mark(record, kind, "");
    return mark ? mark->text : "";
}

const char *finding(const Record *record)
{
    return first_text(record, LOG_FINDING);
}

const char *refusal(const Record *record)
{
    return first_text(record, LOG_REFUSAL);
}

const RecordMove *first_move(const Record *record, MoveKind kind)
{
    const RecordMove *move = nth_move(record, kind, 0);
    cr_assert_not_null(move, "there is no move of kind %d. %s", kind, finding(record));
    return move;
}

uint32_t begun_by(const Record *record, MoveKind kind, double time_s)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < record->moves->len; i++) {
        const RecordMove *move = &g_array_index(record->moves, RecordMove, i);
        count += move->kind == kind && move->start_s < time_s;
    }
    return count;
}
