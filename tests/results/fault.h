/* Makes something go wrong at a chosen step of a process's work on folders, by standing in for the C library's calls.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Either a signal, or an error that this step and all later ones give. A full disk still lets files be removed. */
typedef struct {
    int signal, error;
} Fault;

/* Steps count from 1. For a child process, as it cannot be undone. */
void fault_arm(Fault fault, unsigned step);
bool fault_has_struck(void);

/* From now on each sync and rename adds a line to `kept`, which may be NULL. */
void fault_keep_diary(GString *kept);
