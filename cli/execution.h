/* Executes a request in front of a person: notes and progress on standard error, and the answer on standard output. */
#pragma once

#include "include/shardsim/shardsim.h"

/* The result's status. If there is no result, it sets `error`. */
ShardsimStatus execution_show(ShardsimRequest *request, ShardsimError **error);
