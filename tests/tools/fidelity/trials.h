/* The scenarios that are carried out on a real cluster. Each has one index, `logs`, and acts on the node data-3. */
#pragma once

typedef enum { ACT_KILL, ACT_RESTART, ACT_ADD, ACT_DRAIN } Act;

typedef struct {
    const char *name, *description;
    Act act;
    int shards, replicas, documents, document_bytes;
    int documents_s;        /* written throughout */
    int recovery_kb_s;      /* indices.recovery.max_bytes_per_sec */
    int link_kb_s;          /* 0: not limited */
    double flush_s, down_s; /* from the kill to a flush, if not 0, and to the start of the new process */
} Trial;

/* Ends with a row without a name. */
extern const Trial trials[];
