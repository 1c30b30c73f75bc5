#pragma once

#include "models/cluster/advisor.h"

extern const Advisor allocator_advisor;
