/* A fuzz target is one function, fuzz_read. libFuzzer calls it through driver.c, and the tests through replay.c. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether the product accepts the input, which has a NUL after its `length` bytes. A broken promise is an assertion. */
bool fuzz_read(const char *text, size_t length, GError **error);

/* Runs the target on any bytes. Returns the message of its refusal, or NULL. */
char *fuzz_refusal(const void *bytes, size_t length);
