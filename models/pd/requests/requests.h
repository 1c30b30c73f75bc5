/* A runbook's acts as commands of pd-ctl. What PD cannot do is told in words. */
#pragma once

#include "models/cluster/procedure/console.h"

extern const RequestWriter pd_requests;
