/* A whole policy's timers: Shardsim's `set_timer`, where `sim` is a PolicyPlugin. */
#pragma once

#include "models/plugin/news.h"

void alarms_set(Shardsim *sim, uint32_t tag, double delay_s, bool holds_run);
