/* Pieces of YAML. libyaml's emitter is not used, as it has no comments. */
#pragma once

#include <glib.h>

#include "sim/util/json.h"
#include "sim/util/units.h"

/* In quotes unless it is a plain word. */
void yaml_append_text(GString *out, const char *text);
/* On one line, in brackets and braces. */
void yaml_append_json(GString *out, const json_t *value);
/* "# TEXT" and the end of the line. Nothing in `text` can end the comment. */
void yaml_append_comment(GString *out, const char *text);
/* To three digits, which is as much as a measurement gives: "2.08mb/s". */
Quantity yaml_rate(double bytes_s);
