/* The keys of a lifecycle's short form. */
#pragma once

#include "models/scenario/schema/shape.h"

extern const Field short_form_fields[];
/* A map that another reader checks. */
extern const Shape any_map_shape;
