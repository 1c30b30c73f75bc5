#include "models/pd/requests/pd_ctl.h"

#include <inttypes.h>

#include "sim/util/each.h"
#include "sim/util/texts.h"

void pd_ctl(Instruction *instruction, const char *format, ...)
{
    g_autofree char *arguments = TEXT_OF_ARGUMENTS(format);
    instruction_add_line(instruction, "pd-ctl -u \"$" PD_URL_VARIABLE "\" %s", arguments);
}

void pd_ctl_change(Instruction *instruction, const char *format, ...)
{
    g_autofree char *arguments = TEXT_OF_ARGUMENTS(format);
    pd_ctl(instruction, "%s", arguments);
    if (instruction->shows->len == 0)
        instruction_shows(instruction, "Success!");
}

const char *pd_ctl_word(const Console *console, const char *text)
{
    return arena_printf(console->arena, "%s%s", *text == '-' ? "-- " : "", shell_word(console->arena, text));
}

/* In letters, so that nobody takes it for an id. */
static const char *variable_name(Arena *arena, const char *kind, uint32_t number)
{
    GString *name = arena_string(arena);
    for (uint64_t left = number + 1ULL; left > 0; left = (left - 1) / 26)
        g_string_prepend_c(name, (char)('A' + (left - 1) % 26));
    return g_string_prepend(name, kind)->str;
}

/* The shell refuses the command while the variable is not set. */
static const char *value_of(Arena *arena, const char *variable)
{
    return arena_printf(arena, "\"${%s:?}\"", variable);
}

static void look_up(Procedure *procedure, Part part, const char *text, const char *arguments)
{
    EACH_POINTER (procedure->parts[part], const Instruction, earlier)
        if (g_str_equal(earlier->text, text))
            return;
    pd_ctl(procedure_add(procedure, part, "%s", text), "%s", arguments);
}

const char *pd_ctl_store(const Console *console, NodeId node, Procedure *procedure, Part part)
{
    Arena *arena = console->arena;
    const Node *store = cluster_node(console->cluster, node);
    if (store->spec->store_id > 0)
        return arena_printf(arena, "%" PRIu64, store->spec->store_id);
    const char *variable = variable_name(arena, "STORE_", node);
    look_up(procedure, part,
            arena_printf(arena, "Find the store that the plan calls %s, and set the shell variable %s to its id.",
                         store->name, variable),
            "store");
    return value_of(arena, variable);
}

const char *pd_ctl_region(const Console *console, const ManualMove *move, Procedure *procedure)
{
    Arena *arena = console->arena;
    const Shard *region = cluster_shard(console->cluster, move->shard);
    const DataSet *table = cluster_data(console->cluster, region->data);
    const char *from = pd_ctl_store(console, move->from, procedure, PART_FIRST);
    if (table->spec->region_ids && region->number < table->spec->shards)
        return arena_printf(arena, "%" PRIu64, table->spec->region_ids[region->number]);
    const char *variable = variable_name(arena, "REGION_", move->shard);
    look_up(
        procedure, PART_FIRST,
        arena_printf(arena,
                     "The scenario has no id for the region that it calls %s/%u, of about %s. Find it among those "
                     "of %s, or take one of that table with no peer on %s, and set the shell variable %s to its id.",
                     table->name, region->number, units_bytes(shard_live_bytes(console->cluster, move->shard)).text,
                     cluster_node(console->cluster, move->from)->name, cluster_node(console->cluster, move->to)->name,
                     variable),
        arena_printf(arena, "region store %s", from));
    return value_of(arena, variable);
}
