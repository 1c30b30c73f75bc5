/* The page's replay and table of moves. A large run is thinned to fit, and the page says what was left out. */
#pragma once

#include "models/record/record.h"

/* The script that replay_append puts into the page. */
char *replay_script(void);
void replay_append(GString *markup, const Record *record);
