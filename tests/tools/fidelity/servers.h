/* The real cluster: one at a time, on loopback, with the nodes data-1 to data-3. It is stopped on every exit. */
#pragma once

#include "tests/tools/fidelity/commands.h"

enum { MOST_NODES = 3 };

typedef struct {
    const char *system; /* shardsim's name for it */
    const char *name, *version;
    const char *folder; /* under build-upstream/ */
} Product;

/* Under build-upstream/, unless it is there. */
void servers_install(const Product *product);
/* Starts data-1, from that installation if `home` is NULL. */
void servers_open(const Product *product, const char *home);
void servers_close(void);
const char *servers_url(void);
/* Such as "opensearch 2.19.1", as the running server gives the version. The caller frees it. */
char *servers_describe(void);

/* Nodes count from 1. Neither waits for the cluster to notice. */
void servers_start_node(int node);
void servers_kill_node(int node);
/* Leaves that many nodes running, without indices or settings. */
void servers_reset(int nodes);

/* Any thread may ask. The body may be NULL. Any answer but a success ends the program. */
json_t *servers_ask(const char *method, const char *path, const char *body);
void servers_send(const char *method, const char *path, const char *body);
void servers_set_recovery_rate(int kb_s);
/* Waits until every copy has started and none moves. */
void servers_await_rest(void);
