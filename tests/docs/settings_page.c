#include <criterion/criterion.h>

#include "models/systems.h"

static void expect_rows(const char *page, const System *system, const SettingTable *table)
{
    if (table->others)
        expect_rows(page, system, table->others);
    for (size_t i = 0; i < table->count; i++) {
        const Setting *row = &table->rows[i];
        if (row->kind == SETTING_UNMODELLED || (row->profiles && !(row->profiles & system->profile)))
            continue;
        g_autofree char *start = row->fallback ? g_strdup_printf("| `%s` | `%s` |", row->key, row->fallback)
                                               : g_strdup_printf("| `%s` |", row->key);
        cr_expect(strstr(page, start) && strstr(page, row->help), "docs/settings.md lacks %s %s", start, row->help);
    }
}

Test(docs, the_settings_page_has_every_setting_with_its_default)
{
    g_autofree char *page = NULL;
    cr_assert(g_file_get_contents(SOURCE_DIR "/docs/settings.md", &page, NULL, NULL));
    for (const System *const *system = systems; *system; system++) {
        expect_rows(page, *system, (*system)->cluster_settings);
        expect_rows(page, *system, (*system)->data_settings);
    }
}
