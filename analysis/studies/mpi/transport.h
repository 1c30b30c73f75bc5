/* Texts passed between MPI ranks. This is all that the module shardsim-mpi.so exports, and the program loads it only
 * under an MPI launcher. Call from the main thread. */
#pragma once

#define TRANSPORT_SYMBOL "shardsim_transport"

typedef struct {
    int rank; /* the other one */
    int tag;
    char *text; /* if received, the caller frees it with g_free */
} Message;

typedef struct {
    void (*start)(int *rank, int *size);
    void (*send)(Message message);
    /* The text is NULL if nothing has arrived. */
    Message (*poll)(void);
    void (*finish)(void);
} Transport;
