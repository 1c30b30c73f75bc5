/* Features of the real cluster that would change a result, and that the model lacks. They stop the import, unless the
 * user names them with --ignore. */
#pragma once

#include "models/import/imported_cluster.h"

/* `name` is what --ignore takes: a setting's key, or words with hyphens. The text says where the feature was found. It
 * is shown to the user alone, so it may have real names. Of several texts for one name, the first is shown. */
void unmodelled_add(ImportedCluster *imported, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

bool unmodelled_is_ignored(const ImportedCluster *imported, const char *name);

/* Once, after all dumps are read. Lists every feature that is not ignored; the others become assumptions. */
bool unmodelled_check(ImportedCluster *imported, GError **error);
