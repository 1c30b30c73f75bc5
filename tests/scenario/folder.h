/* Scenarios of several files, in a scratch folder. */
#pragma once

#include "tests/scenario/load.h"

/* A test's .init and .fini. */
void enter_folder(void);
void leave_folder(void);

void put(const char *path, const char *text);
/* Loads the file, and returns what its resolved YAML loads as from a folder that does not exist. */
Scenario *load_alone(const char *path);
void expect_file_refused(const char *path, const char *message);
