#include "tests/support/random_scenario.h"

#include <criterion/criterion.h>

#include "sim/kernel/random.h"
#include "tests/support/random_settings.h"
#include "tests/support/sanitized.h"

enum { MOST_NODES = 12, MOST_SHARD_GB = 4 };

typedef struct {
    Random *random;
    GString *text;
    GPtrArray *settings[3]; /* for $0, $1 and $2: the lists of SettingSnippets */
    uint32_t nodes, data_sets;
    uint32_t shards; /* of all data sets together */
    uint32_t event;
} Writer;

static uint32_t between(Writer *writer, uint32_t least, uint32_t most)
{
    return least + random_below(writer->random, most - least + 1);
}

static bool one_in(Writer *writer, uint32_t count)
{
    return random_below(writer->random, count) == 0;
}

static void write_text(Writer *writer, const char *pattern);

static void write_settings(Writer *writer, const char *always, GPtrArray *snippets, uint32_t count)
{
    random_shuffle(writer->random, snippets->pdata, snippets->len, sizeof(void *));
    g_string_append_c(writer->text, '{');
    write_text(writer, always ? always : "");
    for (uint32_t i = 0; i < MIN(count, snippets->len); i++) {
        g_string_append(writer->text, i > 0 || always ? ", " : "");
        write_text(writer, snippets->pdata[i]);
    }
    g_string_append_c(writer->text, '}');
}

/* A choice of nodes, a `for`, a workload, its keys, an event's time and its repeats. */
static const char *const phrases[128] = {
    ['S'] = "<$n|$n|$n|{random: 1}|{random: 2}|{zone: a}|{rack: r2}>",
    ['F'] = "<|, for: 20s|, for: 3m|, for: 15m|, for: 1h>",
    ['W'] = "writes: <0|200kb|2mb|20mb>, reads: <0|5mb|300mb>, growth: <0|0.1|1>, keys: $K",
    /* For runs with a duration: a workload's shape, a lifecycle's phases, and how long a node is up or down. */
    ['V'] = "<|, daily: {peak: 1.8, at: 1h}|, daily: [1, 3], trend: {by: 50%, per: 1d}|, trend: -20%>",
    ['P'] = "<|, hot: {force_merge: true}>, warm: {min_age: <0|4m>, reads: <0|1mb>$C}<|, delete: {min_age: 15m}>",
    /* A policy of ILM and one of ISM, each with the phases hot and warm. */
    ['L'] =
        ("{phases: {hot: {actions: {rollover: {<max_age: 9m|max_primary_shard_size: 200mb|max_docs: 99999, min_age: "
         "5m>}"
         "<||, forcemerge: {}>}}, warm: {min_age: <0|4m>, actions: {readonly: {}<|, allocate: {number_of_replicas: "
         "2}|, "
         "allocate: {require: {zone: a}}><|, shrink: {number_of_shards: 1}|, shrink: {max_primary_shard_size: 150mb}>}}"
         "<||, cold: {}><|, delete: {min_age: 25m, actions: {delete: {}}}>}}"),
    ['M'] = ("{default_state: hot, states: [{name: hot, actions: [{rollover: {<min_index_age: "
             "9m|min_primary_shard_size: 200mb>}}], "
             "transitions: [{state_name: warm<|, conditions: {min_rollover_age: 4m}>}]}, {name: warm, actions: "
             "[{<read_only: {}|"
             "force_merge: {}|allocation: {require: {zone: a}}|replica_count: {number_of_replicas: 2}>}<|, {shrink: "
             "{num_new_shards: 1}}>], "
             "transitions: [<|{state_name: hot}|{state_name: gone, conditions: {min_index_age: 40m}}>]}, "
             "{name: gone, actions: [{delete: {}}]}]}"),
    ['U'] = "<3h|{weibull: {mean: 5h, shape: 0.7}}|{exponential: 9h}>",
    ['K'] = "<uniform|sequential|{zipf: 1.1}>",
    ['T'] = "<at: $ts|at: $ts|at: $ts|at: 10m|after: settled|after: recovered>",
    ['R'] = "<||||, every: 7m, times: 3|, every: 40s, times: 2>",
};

static void write_variable(Writer *writer, char name)
{
    if (name == 'n')
        g_string_append_printf(writer->text, "n-%u", between(writer, 1, writer->nodes));
    else if (name == 'd')
        g_string_append_printf(writer->text, "d%u", between(writer, 1, writer->data_sets));
    else if (name == 't')
        g_string_append_printf(writer->text, "%u", between(writer, 0, one_in(writer, 2) ? 200 : 3600));
    else if (name == 'e')
        g_string_append_printf(writer->text, "%u", writer->event);
    else if (name == 'm') {
        uint32_t from = between(writer, 0, writer->nodes - 1);
        uint32_t to = (from + between(writer, 1, writer->nodes - 1)) % writer->nodes;
        g_string_append_printf(writer->text, "from: n-%u, to: n-%u", from + 1, to + 1);
    } else if (name == 'C')
        write_text(writer, writer->settings[2]->len > 0 ? "<, settings: $1|, settings: $2>" : "");
    else if (g_ascii_isdigit(name))
        write_settings(writer, NULL, writer->settings[name - '0'], between(writer, 1, 2));
    else
        write_text(writer, phrases[(unsigned char)name]);
}

/* "<a|b>" is one of the choices, and "$x" a variable or a phrase. */
static void write_text(Writer *writer, const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        if (*at == '$') {
            write_variable(writer, *++at);
        } else if (*at == '<') {
            g_autofree char *inside = g_strndup(at + 1, strcspn(at + 1, ">"));
            g_auto(GStrv) choices = g_strsplit(inside, "|", 0);
            write_text(writer, choices[random_below(writer->random, g_strv_length(choices))]);
            at += strlen(inside) + 1;
        } else {
            g_string_append_c(writer->text, *at);
        }
    }
}

static const char *const actions[] = {
    "fail: {nodes: $S$F<||, wipe: true>}",
    "fail: {nodes: $n$F}",
    "partition: {nodes: $S$F}",
    "degrade: {nodes: $S, <disk: 10%|disk: {write: 5mb}|nic: 100mbit|disk: 20mb, nic: 50%>$F}",
    "degrade: {uplink: <rack|{rack: r1}>, rate: <5%|10mb>$F}",
    "rolling_restart: {nodes: <n|{zone: a}>, down: <10s|2m>, wait: <recovered|settled|30s>}",
    "add_nodes: {name: spare$e, count: <1|2>, like: n<|, labels: {zone: c}|, disk: {capacity: 5gb}>}",
    "drain: {nodes: $S, remove: <true|false>}",
    "fill_disk: {nodes: $S, <to: 87%|to: 92%|to: 97%|to: 100%|by: 10gb>$F}",
    "hot_keys: {data: $d, shards: <1|[0]>, reads: <1mb|600mb>, writes: <0|10mb>, growth: <0|1>$F}",
    "workload: {data: <$d|d*>, $W}",
    "create_data: {name: new$e, shards: <1|3>, copies: <1|2|3><|, shard_size: 1gb><|, workload: {$W}><|, keep: 10m>}",
    "delete_data: {data: $d}",
    "set: {settings: $0}",
    "set: {settings: $1, data: $d}",
    "set: {settings: $2, data: $d}",
    "move: {data: $d, shard: 0, $m}",
    "relabel: {nodes: $S, labels: {<zone: b|rack: r1|rack: [r2, r4]|zone: null>}}",
    "force_merge: {data: <$d|d*>}",
};

static void write_placement(Writer *writer, uint32_t shards, uint32_t copies)
{
    uint32_t nodes[MOST_NODES];
    for (uint32_t i = 0; i < MOST_NODES; i++)
        nodes[i] = i + 1;
    g_string_append(writer->text, ", placement: [");
    for (uint32_t shard = 0; shard < shards; shard++) {
        random_shuffle(writer->random, nodes, writer->nodes, sizeof *nodes);
        g_string_append_printf(writer->text, "%s[n-%u", shard > 0 ? ", " : "", nodes[0]);
        for (uint32_t copy = 1; copy < copies; copy++)
            if (one_in(writer, 6))
                g_string_append(writer->text, ", null");
            else
                g_string_append_printf(writer->text, ", n-%u", nodes[copy]);
        g_string_append_c(writer->text, ']');
    }
    g_string_append_c(writer->text, ']');
}

static void write_data(Writer *writer)
{
    g_string_append(writer->text, "data:\n");
    for (uint32_t i = 1; i <= writer->data_sets; i++) {
        uint32_t shards = between(writer, 1, 8);
        uint32_t copies = between(writer, 1, 3);
        writer->shards += shards;
        g_string_append_printf(writer->text, "  - {name: d%u, shards: %u, copies: %u", i, shards, copies);
        write_text(writer, ", shard_size: <0|100mb|1gb|4gb|4gb|{lognormal: {median: 200mb, sigma: 0.5}}>"
                           "<||, compression: 0.5><||, settings: $1>");
        if (one_in(writer, 3))
            write_placement(writer, shards, copies);
        g_string_append(writer->text, "}\n");
    }
}

/* Even the tightest disk has room for a copy of every shard, beside what is `used`. */
static void write_nodes(Writer *writer)
{
    uint32_t capacity_gb = (writer->shards * MOST_SHARD_GB + 2) * (one_in(writer, 3) ? 20 : 1);
    g_string_append_printf(writer->text, "nodes:\n  - {name: n, count: %u, disk: {capacity: %ugb", writer->nodes,
                           capacity_gb);
    write_text(writer, "<|, used: 2gb><|, read: 100mb, write: 60mb>}, nic: <1gbit|10gbit>,\n"
                       "     labels: {zone: <[a, b]|[a, b, c]>, rack: [r1, r2, r3]<||, host: [h1, h2, h3, h4]>}}\n"
                       "network: {rack: <500mbit|40gbit><||, zone: 1gbit>}\n");
}

/* `list` is the offset of one in SettingSnippets. */
static GPtrArray *gather_settings(const char *system, size_t list)
{
    GPtrArray *snippets = g_ptr_array_new();
    for (const SettingSnippets *row = setting_snippets; row->system_prefix; row++) {
        const char *const *items = G_STRUCT_MEMBER(const char *const *, row, list);
        for (size_t i = 0; items && items[i] && g_str_has_prefix(system, row->system_prefix); i++)
            g_ptr_array_add(snippets, (char *)items[i]);
    }
    return snippets;
}

static const char *constant_settings(const char *system)
{
    for (const SettingSnippets *row = setting_snippets; row->system_prefix; row++)
        if (row->always && g_str_has_prefix(system, row->system_prefix))
            return row->always;
    return NULL;
}

/* What never ends, and so needs a duration. It goes on from the list of events. */
static void write_endless(Writer *writer)
{
    if (one_in(writer, 2))
        write_text(writer, "  - {$T, create_data: {name: stream, shards: <1|3>, workload: {writes: <200kb|2mb>$V}, "
                           "lifecycle: {rollover: {<max_age: 9m|max_size: 900mb|max_age: 1h, max_size: 2gb>}$P}}}\n");
    if (one_in(writer, 2))
        write_text(writer, "faults: [{per: <node|rack>, mtbf: $U, mttr: <5m|{fixed: 40s}>, wipe: <true|false>}]\n");
}

/* A stream with a pasted policy, which goes on from the list of data. It has its own draws. */
static void write_managed_stream(Writer writer, const char *system, uint64_t seed, bool has_duration)
{
    g_autoptr(Random) random = random_new(seed, "managed stream");
    writer.random = random;
    if (g_str_equal(system, "pd") || !one_in(&writer, 3))
        return;
    write_text(&writer,
               "  - {name: logs, shards: <1|2|4>, workload: {writes: <0|20kb|200kb>, reads: <0|1mb>, keys: $K}, "
               "lifecycle: {data_stream: <true|false>, policy: ");
    write_text(&writer, g_str_has_prefix(system, "opensearch") ? "$M" : "$L");
    write_text(&writer, has_duration && one_in(&writer, 2)
                            ? "<|, age: 35m>}}\n"
                            : "}}\n  - {name: old, shards: 2, shard_size: 100mb, lifecycle: {stream: logs, age: 20m, "
                              "rolled_over: 3m<|, phase: hot|, phase: warm>}}\n"
                              "  - {name: new, shard_size: 50mb, lifecycle: {stream: logs, age: 3m, phase: hot}}\n");
}

char *random_scenario(const char *system, uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "scenario");
    g_autoptr(GPtrArray) cluster_settings = gather_settings(system, offsetof(SettingSnippets, cluster));
    g_autoptr(GPtrArray) data_settings = gather_settings(system, offsetof(SettingSnippets, data));
    g_autoptr(GPtrArray) data_changes = gather_settings(system, offsetof(SettingSnippets, data_changes));
    g_assert(cluster_settings->len > 0);
    Writer writer = { .random = random,
                      .text = g_string_new(NULL),
                      .settings = { cluster_settings, data_settings, data_changes } };
    writer.nodes = between(&writer, 3, MOST_NODES);
    writer.data_sets = between(&writer, 1, 4);

    g_string_append_printf(writer.text, "system: %s\nseed: %" G_GUINT64_FORMAT "\n", system, seed);
    g_string_append(writer.text, seed % 4 == 0 ? "start: fresh\n" : "");
    write_text(&writer, "<horizon: 12h|horizon: 12h|duration: 20m|duration: 3h>\n");
    bool has_duration = strstr(writer.text->str, "duration") != NULL;
    write_data(&writer);
    write_managed_stream(writer, system, seed, has_duration);
    write_nodes(&writer);
    write_text(&writer, "<|workload: [{data: $d, $W}]\n|workload: [{data: d*, $W}]\n>settings: ");
    write_settings(&writer, constant_settings(system), cluster_settings, between(&writer, 0, 5));
    g_string_append(writer.text, "\nevents:\n");
    for (uint32_t events = between(&writer, 1, 8); writer.event < events; writer.event++) {
        write_text(&writer, "  - {$T$R, ");
        const char *action = actions[random_below(random, G_N_ELEMENTS(actions))];
        const char *list = strchr(action, '$');
        bool has_none = g_str_has_prefix(action, "set:") && writer.settings[list[1] - '0']->len == 0;
        write_text(&writer, has_none ? actions[0] : action);
        g_string_append(writer.text, "}\n");
    }
    if (has_duration)
        write_endless(&writer);
    return g_string_free(writer.text, FALSE);
}

Seeds seeds_to_try(uint64_t usual_last)
{
    const char *typed = g_getenv("SHARDSIM_SEEDS");
    if (SANITIZED)
        usual_last = (usual_last + 1) / 2;
    if (!typed)
        return (Seeds){ 1, usual_last };
    char *rest = NULL;
    uint64_t first = g_ascii_strtoull(typed, &rest, 10);
    uint64_t last = *rest == '-' ? g_ascii_strtoull(rest + 1, &rest, 10) : first;
    cr_assert(first > 0 && first <= last && !*rest, "SHARDSIM_SEEDS is a seed, or a range such as 1-5000");
    return (Seeds){ first, last };
}
