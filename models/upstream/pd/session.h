/* Runs in which PD's own checkers, schedulers and operator controller decide, behind the Go bridge in go/. */
#pragma once

#include "models/upstream/worker.h"

/* For the word `pd`. The bridge is the program shardsim-pd, beside this one or on the PATH. */
bool pd_session_open(const char *home, Upstream *upstream, GError **error);
