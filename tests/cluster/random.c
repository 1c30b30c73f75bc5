/* Random scenarios of every system keep the invariants, and give the same run each time.
 *
 * SHARDSIM_SEEDS=FIRST-LAST chooses the seeds, and SHARDSIM_SYSTEM one system. With SHARDSIM_SHOW set, each
 * scenario is printed before it runs.
 */
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "models/systems.h"
#include "tests/support/difference.h"
#include "tests/support/random_scenario.h"
#include "tests/support/sanitized.h"
#include "tests/support/simulate.h"

/* Past the quick sample, and under the sanitizers, only every tenth seed is run again, which more than halves the time.
 */
enum { SECONDS_FOR_A_HANG = 120, QUICK_SEEDS = 40, REPEAT_EVERY = 10 };

static char how_to_repeat[200];

static void say_how_to_repeat(int signal_number)
{
    if (write(STDERR_FILENO, how_to_repeat, strlen(how_to_repeat)) < 0 || raise(signal_number) != 0)
        _exit(1);
}

/* An assertion or a hang in the product ends the process, and with it the chance to name the seed. */
static void catch_crashes(void)
{
    const int signals[] = { SIGABRT, SIGPROF, SIGSEGV };
    struct sigaction action = { .sa_handler = say_how_to_repeat, .sa_flags = (int)SA_RESETHAND };
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &action, NULL);
}

static char *first_fault(const Scenario *scenario)
{
    char *fault = NULL;
    g_autoptr(Record) first = simulate_checked(scenario, scenario->seed, &fault);
    if (fault || ((SANITIZED || scenario->seed > QUICK_SEEDS) && scenario->seed % REPEAT_EVERY != 0))
        return fault;
    g_autoptr(Record) second = run_scenario(scenario, &(RunOptions){ scenario->seed, .keep_history = true }, NULL);
    g_autofree char *again = record_difference(first, second);
    if (again)
        return g_strconcat("a second run differs: ", again, NULL);
    g_autoptr(Record) brief = run_scenario(scenario, &(RunOptions){ .seed = scenario->seed }, NULL);
    g_autofree char *without = totals_difference(first, brief);
    return without ? g_strconcat("a run without history differs: ", without, NULL) : NULL;
}

static void try_seed(const char *system, uint64_t seed)
{
    g_snprintf(how_to_repeat, sizeof how_to_repeat,
               "%s; repeat with SHARDSIM_SHOW=1 SHARDSIM_SEEDS=%" G_GUINT64_FORMAT
               " test_cluster --filter 'random/keep*'\n",
               system, seed);
    setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = SECONDS_FOR_A_HANG }, NULL);
    g_autofree char *yaml = random_scenario(system, seed);
    if (g_getenv("SHARDSIM_SHOW"))
        g_printerr("---\n%s", yaml);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario =
        scenario_parse(yaml, strlen(yaml), "random.yaml", &(ScenarioOptions){ .systems = systems }, &error);
    g_autofree char *fault = scenario ? first_fault(scenario) : g_strdup(error->message);
    cr_expect_null(fault, "%s\n%s", fault, how_to_repeat);
}

Test(random, keep_the_invariants_and_repeat_exactly, .init = catch_crashes)
{
    Seeds seeds = seeds_to_try(QUICK_SEEDS);
    const char *only = g_getenv("SHARDSIM_SYSTEM");
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++)
        for (const System *const *system = systems; *system; system++)
            if (!only || g_str_equal(only, (*system)->name))
                try_seed((*system)->name, seed);
}

Test(random, use_every_event)
{
    bool used[EVENT_KINDS] = { false };
    for (uint64_t seed = 1; seed <= QUICK_SEEDS; seed++) {
        g_autofree char *yaml = random_scenario(systems[0]->name, seed);
        g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
        for (size_t i = 0; i < scenario->event_count; i++)
            used[scenario->events[i].kind] = true;
    }
    for (EventKind kind = 0; kind < EVENT_KINDS; kind++)
        cr_expect(used[kind], "no %s", event_kind_name(kind));
}
