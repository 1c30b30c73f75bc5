/* One slow link that all traffic shares: the loopback of a network namespace that belongs to this process alone. */
#pragma once

#include <stdbool.h>

/* Moves the calling thread, and what it starts from then on, into a new namespace. That needs root. */
bool link_isolate(void);
/* 0 lifts the limit. Only after link_isolate has succeeded. */
void link_limit(int kb_s);
