#pragma once

#include <glib.h>

#include "include/shardsim/shardsim.h"

/* Gives `cause` to the library's caller, unless `error` is NULL. */
void error_hand_over(const GError *cause, ShardsimError **error);
/* The same for a failure that has no GError. */
void error_set(ShardsimStatus status, const char *message, ShardsimError **error);
