/* Runs the built program as a user would, in a scratch folder that holds the scenario loss.yaml. */
#pragma once

#include <criterion/criterion.h>
#include <glib.h>
#include <string.h>

#include "tests/support/sanitized.h"

typedef struct {
    int status;
    char *out, *err;
} Ending;

void ending_clear(Ending *ending);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ending, ending_clear)

/* A test's .init and .fini. */
void enter_scratch(void);
void leave_scratch(void);

/* The shell finds the program as `shardsim`. */
Ending shell(const char *script);
/* The script must end with `status`, and print `part` on the stream that the status calls for. */
void assert_says(const char *script, int status, const char *part);
/* The script must succeed, and print `part` on neither stream. A `grep -c` would also count 0 after a crash. */
void assert_never_says(const char *script, const char *part);
