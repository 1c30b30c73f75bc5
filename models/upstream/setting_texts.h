/* Parsed settings, written again as upstream reads them. */
#pragma once

#include <jansson.h>

#include "models/scenario/settings.h"

/* Puts the values in the object, by key. One that is at its default is taken out, so that upstream's own applies. */
void setting_texts_apply(json_t *texts, SettingList values);
/* One string, with commas between the words. */
json_t *setting_texts_join(Words words);
