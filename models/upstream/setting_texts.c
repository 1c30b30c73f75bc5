#include "models/upstream/setting_texts.h"

#include <inttypes.h>

#include "models/elasticsearch/extension.h"

json_t *setting_texts_join(Words words)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < words.count; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "," : "", words.items[i]);
    return json_string(text->str);
}

static json_t *text_of(const SettingValue *value)
{
    switch (value->row->kind) {
    case SETTING_BOOL:
        return json_string(value->flag ? "true" : "false");
    case SETTING_COUNT:
        return json_sprintf("%d", value->count);
    case SETTING_NUMBER:
        return json_sprintf("%.15g", value->number);
    case SETTING_BYTES:
    case SETTING_RATE:
        return json_sprintf("%.0fb", value->number);
    case SETTING_TIME:
        return json_sprintf("%" PRId64 "nanos", value->time_ns);
    case SETTING_CHOICE:
        return json_string(value->row->choices[value->count]);
    case SETTING_TEXT:
        return json_string(value->text);
    case SETTING_WORDS:
        return setting_texts_join(value->words);
    case SETTING_SHARE_OR_BYTES:
        return value->share_or_bytes.is_share ? json_sprintf("%.12g%%", 100 * value->share_or_bytes.value)
                                              : json_sprintf("%.0fb", value->share_or_bytes.value);
    case SETTING_CUSTOM: {
        g_autofree char *text = extension_setting_text(value);
        return json_string(text);
    }
    case SETTING_UNMODELLED:
        break;
    }
    return NULL;
}

void setting_texts_apply(json_t *texts, SettingList values)
{
    for (const SettingValue *value = values.items; value < values.items + values.count; value++) {
        if (value->is_reset)
            json_object_del(texts, value->key);
        else
            json_object_set_new(texts, value->key, text_of(value));
    }
}
