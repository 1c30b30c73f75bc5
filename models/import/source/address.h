/* A cluster's URL, and whether credentials may go there. Nothing here touches the network. */
#pragma once

#include "models/import/modules/curl.h"

typedef struct {
    char *origin;    /* scheme, host and port: all that a message shows, as a gateway's path may hold a token */
    char *base;      /* the same with the path, less its last slash */
    bool is_exposed; /* plain http to another machine */
} Address;

void address_clear(Address *address);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Address, address_clear)

/* No error quotes the URL. */
bool address_parse(const char *url, Address *address, GError **error);
/* Fails if the credentials in `http` would be exposed. Those of netrc were not given for this command, and may not
 * exist, so they are only withheld. */
bool address_guard(const Address *address, bool allows_plain_http, HttpOptions *http, GError **error);

#define ADDRESS_PLAIN_HTTP_ADVICE                                                                                      \
    "credentials are not sent over plain http to another machine; use https://, or add --allow-plain-http if you "     \
    "trust the network"
