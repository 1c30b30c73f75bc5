/* Acts and events in plain words. The texts live in the console's arena. */
#pragma once

#include "models/cluster/procedure/console.h"

/* An order, such as "Drain data-3". */
const char *wording_title(const Console *console, const Act *act);
/* For an ACT_CIRCUMSTANCE, such as "data-3 fails for 5m". */
const char *wording_circumstance(const Console *console, const Act *act);
/* "the move on line 12". */
const char *wording_event(const Console *console, const EventSpec *event);
/* "a, b and c". */
const char *wording_keys(const Console *console, SettingList settings);
