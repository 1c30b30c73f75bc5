/* HTTP GET by libcurl, as the module exports it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Any text may be NULL. */
typedef struct {
    double timeout_s;
    size_t most_bytes;
    const char *ca_file, *cert_file, *key_file;
    const char *user, *password, *authorization; /* the last is a whole header's value */
    const char *netrc_file;                      /* NULL: ~/.netrc */
    bool reads_netrc;
    GString *logins; /* gets the value of each Authorization header that is sent, as a line */
} HttpOptions;

typedef enum { HTTP_ANSWERED, HTTP_TOO_LARGE, HTTP_TIMED_OUT, HTTP_UNTRUSTED, HTTP_BAD_INPUT, HTTP_FAILED } HttpOutcome;

typedef struct {
    HttpOutcome outcome;
    long status;
    const char *cause; /* libcurl's fixed words, which quote nothing of the request or the reply */
} HttpReply;

typedef struct {
    /* Appends to `body`. It follows no redirect. */
    HttpReply (*get)(const char *url, const HttpOptions *options, GString *body);
} HttpClient;

#define HTTP_CLIENT_SYMBOL "shardsim_http_client"
