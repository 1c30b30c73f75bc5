/* `./build.sh fidelity`: carries scenarios out on real clusters, and prints predicted against real. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "tests/tools/fidelity/latency.h"
#include "tests/tools/fidelity/link.h"
#include "tests/tools/fidelity/measures.h"
#include "tests/tools/fidelity/predict.h"
#include "tests/tools/fidelity/record.h"

static const Product products[] = {
    { "opensearch-2", "opensearch", "2.19.1", "2.19.1" },
    { "elasticsearch-8", "elasticsearch", "8.17.4", "elasticsearch-server-8.17.4" },
};

static const struct {
    const char *name, *description;
    void (*measure)(void);
    bool needs_link;
} measurements[] = {
    { "segments", "The space that unmerged segments take, and what merges rewrite.", measure_segments, false },
    { "replay", "How fast a node replays documents of 1 kB.", measure_replay, false },
    { "latency", "The time of requests that share a slow link with a recovery.", measure_latency, true },
};

typedef struct {
    char *system, *home, *folder;
    char **names;
    int runs;
    gboolean only_predicts, full_jit;
    bool has_link;
} Flags;

static char *describe_names(void)
{
    GString *text = g_string_new("Scenarios:\n");
    for (const Trial *trial = trials; trial->name; trial++)
        g_string_append_printf(text, "  %-18s %s\n", trial->name, trial->description);
    g_string_append(text, "\nMeasurements, which are made once:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(measurements); i++)
        g_string_append_printf(text, "  %-18s %s\n", measurements[i].name, measurements[i].description);
    g_string_append(text, "\nWithout a name, all of both run. A slow link needs root, for a network namespace.\n"
                          "The status is 1 if something could not be run, and 0 whether or not the goals hold.\n");
    return g_string_free(text, FALSE);
}

static bool is_known(const char *name)
{
    bool known = false;
    for (const Trial *trial = trials; trial->name; trial++)
        known |= g_str_equal(name, trial->name);
    for (size_t i = 0; i < G_N_ELEMENTS(measurements); i++)
        known |= g_str_equal(name, measurements[i].name);
    return known;
}

static void check_flags(const Flags *flags)
{
    for (char **name = flags->names; name && *name; name++)
        if (!is_known(*name))
            give_up("nothing is named \"%s\"; see --help", *name);
    bool has_product = !flags->system;
    for (size_t i = 0; i < G_N_ELEMENTS(products); i++)
        has_product |= g_strcmp0(flags->system, products[i].system) == 0;
    if (!has_product)
        give_up("--system must be opensearch-2 or elasticsearch-8");
    if (flags->home && !flags->system)
        give_up("--home needs --system, to say what is installed there");
    if (flags->runs < 1)
        give_up("--runs must be at least 1");
}

static Flags read_flags(int argc, char **argv)
{
    Flags flags = { .runs = 3 };
    const GOptionEntry entries[] = {
        { "system", 0, 0, G_OPTION_ARG_STRING, &flags.system, "Only opensearch-2, or only elasticsearch-8", "NAME" },
        { "home", 0, 0, G_OPTION_ARG_FILENAME, &flags.home, "Its installation (default: under build-upstream/)",
          "FOLDER" },
        { "runs", 0, 0, G_OPTION_ARG_INT, &flags.runs, "Runs of each scenario (default: 3)", "N" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &flags.folder,
          "Where recordings are added (default: build-upstream/recordings)", "FOLDER" },
        { "predict", 0, 0, G_OPTION_ARG_NONE, &flags.only_predicts,
          "Start no cluster: predict all those recordings again", NULL },
        { "full-jit", 0, 0, G_OPTION_ARG_NONE, &flags.full_jit,
          "Let Java optimise as in production, though nodes then start slowly", NULL },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags.names, NULL, "[NAME]..." },
        { 0 },
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autofree char *names = describe_names();
    g_option_context_set_description(context, names);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        give_up("%s", error->message);
    check_flags(&flags);
    if (!flags.folder)
        flags.folder = g_strdup(SOURCE_DIR "/build-upstream/recordings");
    return flags;
}

static bool starts(const Flags *flags, const Product *product, const char *name, bool needs_link)
{
    if (flags->names && !g_strv_contains((const char *const *)flags->names, name))
        return false;
    bool can = flags->has_link || !needs_link;
    printf("%s %s%s\n", product->system, name, can ? "" : ": skipped, as no network namespace could be made");
    return can;
}

/* Earlier recordings are kept. */
static char *unused_stem(const Flags *flags, const Product *product, const Trial *trial)
{
    for (int number = 1;; number++) {
        g_autofree char *stem = g_strdup_printf("%s/%s-%s-%d", flags->folder, product->system, trial->name, number);
        g_autofree char *path = g_strconcat(stem, ".yaml", NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&stem);
    }
}

/* Returns the number of new recordings. */
static int run_product(const Flags *flags, const Product *product)
{
    int recordings = 0;
    servers_open(product, flags->home);
    for (int run = 0; run < flags->runs; run++)
        for (const Trial *trial = trials; trial->name; trial++) {
            if (!starts(flags, product, trial->name, trial->link_kb_s > 0))
                continue;
            g_autofree char *stem = unused_stem(flags, product, trial);
            record_trial(trial, product, stem);
            recordings++;
        }
    for (size_t i = 0; i < G_N_ELEMENTS(measurements); i++)
        if (starts(flags, product, measurements[i].name, measurements[i].needs_link))
            measurements[i].measure();
    servers_close();
    return recordings;
}

static bool is_chosen(const Flags *flags, const Product *product)
{
    return !flags->system || g_str_equal(flags->system, product->system);
}

static int run_products(Flags *flags)
{
    if (g_mkdir_with_parents(flags->folder, 0777) != 0)
        give_up("%s: %s", flags->folder, g_strerror(errno));
    if (flags->full_jit)
        g_setenv("FULL_JIT", "1", TRUE);
    /* The namespace has no way out, so this comes first. */
    for (size_t i = 0; i < G_N_ELEMENTS(products) && !flags->home; i++)
        if (is_chosen(flags, &products[i]))
            servers_install(&products[i]);
    flags->has_link = link_isolate();
    int recordings = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(products); i++)
        if (is_chosen(flags, &products[i]))
            recordings += run_product(flags, &products[i]);
    return recordings;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    setvbuf(stdout, NULL, _IOLBF, 0);
    Flags flags = read_flags(argc, argv);
    if (flags.only_predicts || run_products(&flags) > 0)
        predict_all(flags.folder);
    g_free(flags.system);
    g_free(flags.home);
    g_free(flags.folder);
    g_strfreev(flags.names);
    return 0;
}
