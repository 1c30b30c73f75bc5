/* An audit's report.html, and its JUnit XML. */
#pragma once

#include "analysis/audit/audit.h"
#include "analysis/report/report.h"

/* The page needs no gnuplot. */
void report_add_audit(Output *output, const Audit *audit);

/* A test case for each failure. The caller frees the text. */
char *report_junit(const Audit *audit);
