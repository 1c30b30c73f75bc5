#include "models/upstream/setting_texts.h"

#include "models/elasticsearch/extension.h"

json_t *setting_texts_join(Words words)
{
    g_autofree char *text = words_joined(words);
    return json_string(text);
}

static json_t *text_of(const SettingValue *value)
{
    g_autofree char *text = extension_setting_text(value);
    return json_string(text);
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
