#include "api/call/command.h"

const ShardsimOption *command_option_at(const Command *command, size_t index)
{
    for (size_t table = 0; table < G_N_ELEMENTS(command->options); table++)
        for (const ShardsimOption *option = command->options[table]; option && option->name; option++)
            if (index-- == 0)
                return option;
    return NULL;
}

const ShardsimOption *command_find_option(const Command *command, const char *name)
{
    const ShardsimOption *option = command_option_at(command, 0);
    for (size_t next = 1; option && !g_str_equal(option->name, name); next++)
        option = command_option_at(command, next);
    return option;
}
