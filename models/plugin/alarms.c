#include "models/plugin/alarms.h"

/* Time must pass between timers, so that a plug-in that sets them for ever meets the horizon. */
#define LEAST_DELAY_S 0.1
enum { MOST_ALARMS = 100000 };

typedef struct {
    Timer timer;
    bool holds_run;
} Alarm;

static void forget_alarm(PolicyPlugin *host, uint32_t tag)
{
    Alarm *alarm = g_hash_table_lookup(host->alarms, GUINT_TO_POINTER(tag));
    if (!alarm)
        return;
    queue_cancel(host->session.cluster->queue, &alarm->timer);
    host->holding_alarms -= alarm->holds_run;
    g_hash_table_remove(host->alarms, GUINT_TO_POINTER(tag));
}

static void ring(void *context, uint32_t tag)
{
    PolicyPlugin *host = context;
    forget_alarm(host, tag);
    news_tell(host, SHARDSIM_TIMER, ID_NONE, ID_NONE, ID_NONE);
    g_array_index(host->news, ShardsimEvent, host->news->len - 1).tag = tag;
}

void alarms_set(Shardsim *sim, uint32_t tag, double delay_s, bool holds_run)
{
    PolicyPlugin *host = (PolicyPlugin *)sim;
    EventQueue *queue = host->session.cluster->queue;
    SimTime due_ns = sim_after_seconds(queue_now(queue), fmax(delay_s, LEAST_DELAY_S));
    forget_alarm(host, tag);
    if (!(delay_s >= 0)) {
        session_fail(&host->session, "cannot set timer %u: its delay is negative or not a number", tag);
    } else if (g_hash_table_size(host->alarms) == MOST_ALARMS) {
        session_fail(&host->session, "cannot set timer %u: %d are pending, which is the limit", tag, MOST_ALARMS);
    } else if (due_ns != SIM_NEVER) {
        Alarm alarm = { queue_schedule(queue, due_ns, ring, host, tag), holds_run };
        g_hash_table_insert(host->alarms, GUINT_TO_POINTER(tag), g_memdup2(&alarm, sizeof alarm));
        host->holding_alarms += holds_run;
    }
}
