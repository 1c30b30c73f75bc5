/* Says why libyaml stopped, and what to do about it. */
#pragma once

#include <yaml.h>

#include "sim/util/source_location.h"

/* `text` is what the parser was given. With an `origin` of line 0, that is the error's location. Returns false. */
bool yaml_fault_refuse(const yaml_parser_t *parser, const char *text, size_t length, SourceLocation origin,
                       GError **error);
SourceLocation yaml_location(SourceLocation origin, yaml_mark_t mark);
