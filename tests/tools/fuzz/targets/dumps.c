/* The input is a folder of dumps. As their content picks the reader, the seeds decide which family a run explores. */
#include "models/import/import.h"
#include "models/systems.h"
#include "tests/tools/fuzz/folder.h"
#include "tests/tools/fuzz/load.h"
#include "tests/tools/fuzz/target.h"

bool fuzz_read(const char *text, size_t length, GError **error)
{
    g_autoptr(ImportedCluster) imported = imported_new();
    /* The flags come from the input's length, so that an input is just the dumps. */
    imported->anonymise = length % 2;
    imported->interval_s = length % 3 ? 60 : 0;
    imported->ignored = length % 5 ? (char *[]){ (char[]){ "*" }, NULL } : NULL;
    if (!import_read((const char *[]){ folder_fill(text, length), NULL }, &(SourceOptions){ 0 }, imported, error))
        return false;
    g_autofree char *yaml = imported_to_yaml(imported, systems);
    g_autoptr(Scenario) scenario = load_text(yaml, error);
    return scenario;
}
