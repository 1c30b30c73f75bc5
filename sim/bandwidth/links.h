/* The names of links and flows. */
#pragma once

#include <stdint.h>

typedef uint32_t LinkId;
typedef uint32_t FlowId; /* reused once the flow is stopped */

#define LINK_NONE UINT32_MAX
#define FLOW_NONE UINT32_MAX
enum { FLOW_MAX_LINKS = 16, LINK_KINDS = 16 };
