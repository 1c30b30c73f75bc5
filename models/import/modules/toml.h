/* What shardsim-toml.so offers. */
#pragma once

#include <stddef.h>

#define TOML_READER_SYMBOL "shardsim_toml_reader"

typedef struct {
    char *text;       /* the document as JSON, or what is wrong with it. The caller frees it with free() */
    int line, column; /* of the fault; 0 without one */
} TomlReply;

typedef struct {
    TomlReply (*to_json)(const char *text, size_t length);
} TomlReader;
