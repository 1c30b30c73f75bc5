/* Streams, and the present data sets that go on from where they are. These checks run once all is read. */
#pragma once

#include "models/scenario/schema/loader.h"

/* The target of each is the DataSpec, and the input its `lifecycle`. */
Reader stream_place_present;
/* After every call of the one above. */
Reader stream_check;
