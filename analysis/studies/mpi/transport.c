/* MPI's own error handler ends the whole job, so no result is checked. */
#include "analysis/studies/mpi/transport.h"

#include <glib.h>
#include <mpi.h>
#include <string.h>

static void start(int *rank, int *size)
{
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
}

static void send_message(Message message)
{
    MPI_Send(message.text, (int)strlen(message.text), MPI_CHAR, message.rank, message.tag, MPI_COMM_WORLD);
}

static Message poll_message(void)
{
    int arrived = 0, length = 0;
    MPI_Status status = { 0 };
    /* The first probe may only move the network on. */
    for (int probe = 0; probe < 2 && !arrived; probe++)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status);
    if (!arrived)
        return (Message){ 0 };
    MPI_Get_count(&status, MPI_CHAR, &length);
    Message message = { status.MPI_SOURCE, status.MPI_TAG, g_malloc0((size_t)length + 1) };
    MPI_Recv(message.text, length, MPI_CHAR, message.rank, message.tag, MPI_COMM_WORLD, &status);
    return message;
}

static void finish(void)
{
    MPI_Finalize();
}

const Transport shardsim_transport = { start, send_message, poll_message, finish };
