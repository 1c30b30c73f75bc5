#include "analysis/studies/runner/ranks.h"

#include "analysis/studies/runner/pool.h"
#include "sim/util/module.h"
#include "sim/util/texts.h"

enum {
    TAG_BEGIN,   /* from rank 0: the fingerprint */
    TAG_TASK,    /* from rank 0 */
    TAG_DISMISS, /* from rank 0, and then back as a rank's last word */
    TAG_READY,   /* how many tasks the rank takes at once */
    TAG_REPLY,
    TAG_ERROR, /* in place of TAG_READY */
};

static size_t leading_number(const char *text)
{
    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

G_GNUC_PRINTF(4, 5) static void tell(const Ranks *ranks, int rank, int tag, const char *format, ...)
{
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    ranks->transport->send((Message){ rank, tag, text });
}

bool ranks_join(Ranks *ranks, GError **error)
{
    *ranks = (Ranks){ .size = 1 };
    size_t launched = MAX(leading_number(g_getenv("PMI_SIZE")), leading_number(g_getenv("OMPI_COMM_WORLD_SIZE")));
    /* PMIx tells the size only through the library. */
    if (launched == 1 || (launched == 0 && !g_getenv("PMIX_RANK")))
        return true;
    const char *why_not = NULL;
    ranks->transport = module_symbol("mpi", TRANSPORT_SYMBOL, RTLD_GLOBAL, &why_not);
    if (!ranks->transport) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "started as several MPI ranks, but this shardsim has no MPI: install MPICH or Open MPI and build "
                    "again (%s)",
                    why_not);
        return false;
    }
    ranks->transport->start(&ranks->rank, &ranks->size);
    if (launched > 1 && ranks->size == 1) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    "the ranks cannot see each other: use the mpirun of the MPI that shardsim was built with");
        return false;
    }
    return true;
}

static Message await_message(const Ranks *ranks)
{
    Message message = ranks->transport->poll();
    for (; !message.text; message = ranks->transport->poll())
        g_usleep(RANKS_POLL_MS * G_TIME_SPAN_MILLISECOND);
    return message;
}

void ranks_leave(Ranks *ranks)
{
    if (!ranks->transport)
        return;
    if (ranks->rank > 0)
        tell(ranks, 0, TAG_DISMISS, "gone");
    for (int rank = 1; ranks->rank == 0 && rank < ranks->size; rank++)
        tell(ranks, rank, TAG_DISMISS, "go");
    for (int present = ranks->size - 1; ranks->rank == 0 && present > 0;) {
        Message message = await_message(ranks);
        present -= message.tag == TAG_DISMISS;
        g_free(message.text);
    }
    ranks->transport->finish();
    ranks->transport = NULL;
}

static void work_until_dismissed(const Ranks *ranks, Pool *pool)
{
    for (;;) {
        Message order = ranks->transport->poll();
        g_autofree char *text = order.text;
        if (text && order.tag == TAG_DISMISS)
            return;
        if (text)
            pool_give(pool, g_strdup(text));
        g_autofree char *reply = pool_take(pool, text ? 0 : RANKS_POLL_MS);
        if (reply)
            tell(ranks, 0, TAG_REPLY, "%s", reply);
    }
}

void ranks_serve(const Ranks *ranks, const OriginalRequest *request, unsigned jobs, Forker forker)
{
    Message first = await_message(ranks);
    g_autofree char *fingerprint = first.text;
    if (first.tag == TAG_DISMISS)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(Original) original = original_open(request, &error);
    if (original && g_str_equal(original->fingerprint, fingerprint)) {
        g_autoptr(Pool) pool = pool_new(original, jobs, forker);
        tell(ranks, 0, TAG_READY, "%u", jobs * TASKS_IN_HAND_PER_JOB);
        work_until_dismissed(ranks, pool);
    } else {
        tell(ranks, 0, TAG_ERROR, "%s", error ? error->message : "its scenario, flags or version differ from rank 0's");
        g_free(await_message(ranks).text);
    }
}

static GError *error_of(int rank, const char *message)
{
    return g_error_new(G_FILE_ERROR, G_FILE_ERROR_FAILED, "rank %d: %s", rank, message);
}

bool ranks_begin(const Ranks *ranks, const Original *original, size_t *free_hands, GError **error)
{
    for (int rank = 1; rank < ranks->size; rank++)
        tell(ranks, rank, TAG_BEGIN, "%s", original->fingerprint);
    for (int answers = 1; answers < ranks->size; answers++) {
        Message answer = await_message(ranks);
        g_autofree char *text = answer.text;
        if (answer.tag == TAG_ERROR) {
            g_propagate_error(error, error_of(answer.rank, text));
            return false;
        }
        free_hands[answer.rank] = leading_number(text);
    }
    return true;
}

void ranks_give(const Ranks *ranks, int rank, const char *task)
{
    tell(ranks, rank, TAG_TASK, "%s", task);
}

Reply *ranks_take(const Ranks *ranks, size_t *free_hands)
{
    Message message = ranks->size > 1 ? ranks->transport->poll() : (Message){ 0 };
    g_autofree char *text = message.text;
    if (!text)
        return NULL;
    Reply *reply = reply_from_text(text);
    free_hands[message.rank] += reply->is_last;
    g_autoptr(GError) cause = reply->error;
    reply->error = cause ? error_of(message.rank, cause->message) : NULL;
    return reply;
}
