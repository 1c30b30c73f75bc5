/* Policies of ISM, against what a running OpenSearch did with them. record_ism.py made the file. */
#include <criterion/criterion.h>

#include "tests/support/simulate.h"

#define HERE SOURCE_DIR "/tests/fidelity/"
/* The recording looks once a second, and each real step takes a moment. A run of the job too many is 60 s. */
#define SLACK_S 15

Test(ism, indices_roll_over_change_state_and_go_when_the_real_ones_did)
{
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(HERE "ism.txt", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", 0);
    g_autoptr(Record) record = simulate("include: \"" HERE "ism.yaml\"");
    for (char **line = lines; *line; line++) {
        char *fact = NULL;
        double real_s = g_ascii_strtod(*line, &fact);
        const LogEntry *entry = find_mark(record, LOG_NOTICE, fact + 1);
        cr_expect(entry && fabs(entry->time_s - real_s) <= SLACK_S, "%s: at %g here", *line,
                  entry ? entry->time_s : NAN);
    }
    uint32_t told = 0;
    for (uint32_t i = 0; i < record->log->len; i++) {
        const LogEntry *entry = &g_array_index(record->log, LogEntry, i);
        told += entry->kind == LOG_NOTICE && !strstr(entry->text, "is gathered");
    }
    cr_expect_eq(told, g_strv_length(lines));
}
