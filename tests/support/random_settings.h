/* The settings that random scenarios draw from. A new system needs a row in random_settings.c. */
#pragma once

/* Each list ends with NULL, or is NULL. An item is "KEY: VALUE", where "<a|b>" stands for one of the choices. */
typedef struct {
    const char *system_prefix;
    const char *const *cluster, *const *data;
    const char *const *data_changes; /* only for a `set` event */
    const char *always;              /* cluster settings that every scenario starts with; or NULL */
} SettingSnippets;

/* Ends with a row of NULLs. Every row whose prefix matches the system's name applies. */
extern const SettingSnippets setting_snippets[];
