/* The sanitizers look for faults of memory, which a few seeds reach as well as many. The plain build runs them all. */
#pragma once

#include <stdbool.h>

#ifdef __SANITIZE_ADDRESS__
#define SANITIZED true
#else
#define SANITIZED false
#endif
