/* An audit's results in words and as JSON. The caller frees each text. */
#pragma once

#include "analysis/audit/audit.h"

/* Indexed by AuditVerdict. */
extern const char *const audit_verdict_names[];

/* The table that the terminal and the report both show. The headings end with NULL, and so do a row's cells. */
extern const char *const findings_headings[];
GStrv findings_row(const Failure *failure);

size_t findings_count(const Audit *audit, AuditVerdict verdict);
/* Sentences, one to a line: what was tried, and how it went. */
char *findings_sentences(const Audit *audit);
/* A line for each expect line that the failure breaks. */
char *findings_messages(const Failure *failure);
/* The shell command that repeats the failure's run. */
char *findings_command(const Audit *audit, const Failure *failure);

/* For the terminal. */
char *findings_overview(const Audit *audit);
/* The text of summary.json. */
char *findings_summary(const Audit *audit);
