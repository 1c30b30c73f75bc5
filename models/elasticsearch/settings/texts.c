/* Parsed settings, written again as upstream reads them. */
#include "models/elasticsearch/settings/settings.h"

static char *auto_expand_text(const AutoExpand *range)
{
    if (!range)
        return g_strdup("false");
    return range->most == INT_MAX ? g_strdup_printf("%d-all", range->least)
                                  : g_strdup_printf("%d-%d", range->least, range->most);
}

char *elasticsearch_setting_text(const SettingValue *value)
{
    static const ExactUnit sizes[] = { { "tb", TIB }, { "gb", GIB }, { "mb", MIB }, { "kb", KIB }, { "b", 1 } };
    static const ExactUnit times[] = { { "d", SIM_DAY },    { "h", SIM_HOUR }, { "m", SIM_MINUTE },
                                       { "s", SIM_SECOND }, { "ms", 1e6 },     { "nanos", 1 } };
    switch (value->row->kind) {
    case SETTING_BYTES:
    case SETTING_RATE:
        return g_strdup(units_exact(value->number, sizes).text);
    case SETTING_TIME:
        return g_strdup(units_exact((double)value->time_ns, times).text);
    case SETTING_SHARE_OR_BYTES:
        return value->share_or_bytes.is_share
                   ? g_strdup_printf("%s%%", units_number("%.12g", 100 * value->share_or_bytes.value).text)
                   : g_strdup(units_exact(value->share_or_bytes.value, sizes).text);
    case SETTING_CUSTOM:
        return auto_expand_text(value->custom);
    default:
        return setting_plain_text(value);
    }
}
