/* Carries out an audit. */
#pragma once

#include "analysis/audit/audit.h"

/* Loads the scenario. Errors are INPUT_ERRORs. */
Audit *audit_new(Original *original, const AuditRequest *request, GError **error);
void audit_free(Audit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Audit, audit_free)

bool audit_run(Audit *audit, Runner *runner, GError **error);
