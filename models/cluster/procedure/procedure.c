#include "models/cluster/procedure/procedure.h"

#include "sim/util/texts.h"

Procedure *procedure_new(Arena *arena)
{
    Procedure *procedure = arena_alloc(arena, 1, sizeof *procedure);
    procedure->arena = arena;
    for (Part part = 0; part < PARTS; part++)
        procedure->parts[part] = arena_list(arena);
    return procedure;
}

Instruction *procedure_add(Procedure *procedure, Part part, const char *format, ...)
{
    Arena *arena = procedure->arena;
    Instruction *instruction = arena_alloc(arena, 1, sizeof *instruction);
    *instruction = (Instruction){ .text = arena_own(arena, TEXT_OF_ARGUMENTS(format), g_free),
                                  .language = "sh",
                                  .lines = arena_string(arena),
                                  .shows = arena_list(arena),
                                  .lacks = arena_list(arena),
                                  .arena = arena };
    g_ptr_array_add(procedure->parts[part], instruction);
    return instruction;
}

void instruction_add_line(Instruction *instruction, const char *format, ...)
{
    g_autofree char *line = TEXT_OF_ARGUMENTS(format);
    g_string_append_printf(instruction->lines, "%s\n", line);
}

void instruction_shows(Instruction *instruction, const char *format, ...)
{
    g_ptr_array_add(instruction->shows, arena_own(instruction->arena, TEXT_OF_ARGUMENTS(format), g_free));
}

void instruction_lacks(Instruction *instruction, const char *format, ...)
{
    g_ptr_array_add(instruction->lacks, arena_own(instruction->arena, TEXT_OF_ARGUMENTS(format), g_free));
}

const char *shell_word(Arena *arena, const char *text)
{
    size_t plain = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.,/:");
    return plain > 0 && !text[plain] ? text : arena_own(arena, g_shell_quote(text), g_free);
}
