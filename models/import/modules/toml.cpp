/* TOML as JSON, by toml++. It is the only C++ here, as Debian 12 has no TOML library for C. */
#include <cstring>
#include <sstream>
#include <toml++/toml.h>

extern "C" {
#include "models/import/modules/toml.h"
}

static TomlReply to_json(const char *text, size_t length)
{
    try {
        std::ostringstream json;
        json << toml::json_formatter(toml::parse(std::string_view(text, length)));
        return { strdup(json.str().c_str()), 0, 0 };
    } catch (const toml::parse_error &fault) {
        const toml::source_position where = fault.source().begin;
        return { strdup(fault.what()), std::max(static_cast<int>(where.line), 1), static_cast<int>(where.column) };
    }
}

extern "C" const TomlReader shardsim_toml_reader = { to_json };
