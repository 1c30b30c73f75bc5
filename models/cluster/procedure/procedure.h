/* What an operator is told to do for one step, in parts. All of it lives in the procedure's arena.
 *
 * Sentences are plain text, which the runbook escapes. Commands are ready for a POSIX shell.
 */
#pragma once

#include "sim/util/arena.h"

typedef enum {
    PART_CAUTION,
    PART_FIRST, /* look-ups and checks before acting */
    PART_ACTION,
    PART_CHECK,  /* holds as soon as the system has taken the action */
    PART_RESULT, /* holds once a move, a drain or a merge is complete */
    PART_UNDO,
    PARTS
} Part;

typedef struct {
    const char *text;
    const char *language; /* of `lines` */
    GString *lines;
    GPtrArray *shows, *lacks; /* texts that the output must have, and must not */
    Arena *arena;
} Instruction;

typedef struct {
    GPtrArray *parts[PARTS]; /* Instruction */
    Arena *arena;
} Procedure;

Procedure *procedure_new(Arena *arena);
Instruction *procedure_add(Procedure *procedure, Part part, const char *format, ...) G_GNUC_PRINTF(3, 4);

void instruction_add_line(Instruction *instruction, const char *format, ...) G_GNUC_PRINTF(2, 3);
void instruction_shows(Instruction *instruction, const char *format, ...) G_GNUC_PRINTF(2, 3);
void instruction_lacks(Instruction *instruction, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One word to a shell, in quotes if it needs them. */
const char *shell_word(Arena *arena, const char *text);
