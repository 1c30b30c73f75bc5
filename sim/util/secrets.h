/* Keeps passwords and tokens out of messages and scenarios. */
#pragma once

#include <stdbool.h>

/* Whether an argument has the marks of an address, a login or an assignment, and so must not be quoted. */
bool secrets_may_be_in(const char *argument);
/* Whether a text has a login before a host, or a query. */
bool secrets_are_in(const char *text);
/* A copy in which each word that has either is replaced. The caller frees it. */
char *secrets_hide(const char *text);
/* A copy of a message without what it quotes of the arguments that have either. The caller frees it. */
char *secrets_hide_arguments(const char *message, char **arguments);
/* Whether a setting's name says that its value is one. */
bool secrets_named_by(const char *key);

#define SECRETS_HIDDEN "(hidden)"
#define SECRETS_ADVICE "set SHARDSIM_USER and SHARDSIM_PASSWORD, or SHARDSIM_API_KEY, or use ~/.netrc"
