#include "models/pd/config/settings.h"

#include "models/scenario/schema/input.h"
#include "sim/util/units.h"

#define FIELD(type, name) .kind = SETTING_##type, .offset = offsetof(PdSettings, name)
#define PER_STORE .reach = SETTING_ALSO_PER_NODE

static const char *const formula_choices[] = { "v1", "v2", NULL };
static const char *const policy_choices[] = { "count", "size", NULL };
static const char *const forbid_choices[] = { "none", "read", "write", NULL };

const char *const dimension_names[DIMS] = { "byte", "key", "query", "cpu" };

static bool parse_priorities(const Tree *value, Arena *arena, const void **parsed, GError **error)
{
    Input input = { .tree = value, .key = "priorities", .arena = arena, .error = error };
    Words words = { 0 };
    if (!read_words(input, &words))
        return false;
    int first = words.count == 2 ? words_find((Words){ dimension_names, DIMS }, words.items[0]) : -1;
    int second = words.count == 2 ? words_find((Words){ dimension_names, DIMS }, words.items[1]) : -1;
    if (first < 0 || second < 0 || first == second)
        return input_fail(input, "expected two of byte, key, query and cpu, such as [query, byte]");
    Priorities *priorities = arena_alloc(arena, 1, sizeof *priorities);
    *priorities = (Priorities){ (Dimension)first, (Dimension)second };
    *parsed = priorities;
    return true;
}

/* clang-format off */
static const Setting rows[] = {
    { "replication.max-replicas", FIELD(COUNT, max_replicas), "3", .least = 1, .most = MOST_COPIES,
      .help = "Voters of each region, for tables without `copies` or rules." },
    { "replication.location-labels", FIELD(WORDS, location_labels),
      .help = "Labels that peers are kept apart by, the widest first." },
    { "replication.isolation-level", FIELD(TEXT, isolation_level),
      .help = "A location label that a checker never lets two peers share." },
    { "replication.enable-placement-rules", FIELD(BOOL, placement_rules), "true",
      .help = "Use the rule checker; otherwise the replica checker, with max-replicas for every table." },
    { STRICT_LABELS_KEY, FIELD(BOOL, strict_labels), "false", .fixed = true,
      .help = "A store that lacks a location label may not join, so such a node is an error." },

    { HALT_KEY, FIELD(BOOL, halted), "false", .help = "Stop the checkers, the schedulers and all splits." },
    { "schedule.enable-tikv-split-region", FIELD(BOOL, allows_splits), "true", .help = "Let regions split." },
    { "schedule.schedulers-v2", FIELD(CUSTOM, schedulers), .parse = parse_schedulers,
      .help = "Schedulers to add or turn off, as in [{type: label}, {type: hot-region, disable: true}]." },
    { "schedule.schedulers", FIELD(CUSTOM, schedulers), .parse = parse_schedulers, .help = "Its name in PD's own file." },
    { "schedule.max-store-down-time", FIELD(TIME, store_down_ns), "30m",
      .help = "The silence after which a store's peers are replaced." },
    { STORE_LIMIT_KEY, FIELD(NUMBER, store.limit_per_minute), .least = 0.001, .most = 1e9, PER_STORE,
      .simplify = simplify_store_limits, .is_pace = true,
      .help = "Peers that a store may gain, and lose, in a minute. If not set, 15, or 30 on TiFlash." },
    { REMOVE_LIMIT_KEY, FIELD(NUMBER, store.remove_limit_per_minute), .least = 0.001, .most = 1e9,
      .reach = SETTING_ONLY_PER_NODE, .help = "Peers that the store may lose in a minute, if that is another number." },
    { LEADER_WEIGHT_KEY, FIELD(NUMBER, store.leader_weight), "1", .reach = SETTING_ONLY_PER_NODE,
      .help = "Divides the store's leader score." },
    { REGION_WEIGHT_KEY, FIELD(NUMBER, store.region_weight), "1", .reach = SETTING_ONLY_PER_NODE,
      .help = "Divides the store's region score." },
    { "schedule.leader-schedule-limit", FIELD(COUNT, leader_limit), "4", .is_pace = true,
      .help = "Leader operators at once; 0 for none." },
    { "schedule.region-schedule-limit", FIELD(COUNT, region_limit), "2048", .is_pace = true,
      .help = "Balance-region operators at once." },
    { "schedule.replica-schedule-limit", FIELD(COUNT, replica_limit), "64", .is_pace = true,
      .help = "Checkers' repairs at once." },
    { "schedule.merge-schedule-limit", FIELD(COUNT, merge_limit), "8", .help = "Merge operators at once; a merge is two." },
    { "schedule.hot-region-schedule-limit", FIELD(COUNT, hot_limit), "4", .is_pace = true,
      .help = "Hot-region operators at once." },
    { "schedule.scheduler-max-waiting-operator", FIELD(COUNT, most_waiting), "5", .least = 1,
      .help = "Operators of one batch that may start." },
    { "schedule.enable-joint-consensus", FIELD(BOOL, joint_consensus), "true", .help = "Swap voters in one change." },
    { "schedule.max-snapshot-count", FIELD(COUNT, most_snapshots), "64",
      .help = "A store that sends or receives more snapshots is passed over." },
    { "schedule.max-pending-peer-count", FIELD(COUNT, most_pending), "64",
      .help = "A store with more pending peers gets no new one; 0 for no limit." },
    { "schedule.patrol-region-interval", FIELD(TIME, patrol_ns), "10ms", .least = 0.001,
      .help = "The pause between the checkers' batches of regions." },
    { "schedule.enable-remove-down-replica", FIELD(BOOL, remove_down), "true", .help = "For the replica checker." },
    { "schedule.enable-replace-offline-replica", FIELD(BOOL, replace_offline), "true", .help = "For the replica checker." },
    { "schedule.enable-make-up-replica", FIELD(BOOL, make_up), "true", .help = "For the replica checker." },
    { "schedule.enable-remove-extra-replica", FIELD(BOOL, remove_extra), "true", .help = "For the replica checker." },
    { "schedule.enable-location-replacement", FIELD(BOOL, replace_location), "true", .help = "For the replica checker." },
    { "schedule.max-merge-region-size", FIELD(COUNT, merge_size_mib), "54", .help = "Regions of up to this many MiB merge." },
    { "schedule.max-merge-region-keys", FIELD(COUNT, merge_keys), "0",
      .help = "And of up to this many keys; 0 for 10,000 a MiB." },
    { "schedule.split-merge-interval", FIELD(TIME, merge_delay_ns), "1h",
      .help = "No region merges this soon after its split, or after time 0." },
    { "schedule.enable-one-way-merge", FIELD(BOOL, one_way_merge), "false", .help = "Merge only into the next region." },
    { "schedule.enable-cross-table-merge", FIELD(BOOL, cross_table_merge), "true",
      .help = "Let regions of neighbouring tables merge, if both follow the default rule." },
    { "schedule.region-score-formula-version", FIELD(CHOICE, formula), "v2", .choices = formula_choices,
      .help = "How free space enters a store's region score." },
    { "schedule.low-space-ratio", FIELD(NUMBER, low_space_ratio), "0.8", .most = 1,
      .help = "The share of a disk past which its store is low on space." },
    { "schedule.high-space-ratio", FIELD(NUMBER, high_space_ratio), "0.7", .most = 1,
      .help = "For v1: the share past which free space starts to count." },
    { "schedule.tolerant-size-ratio", FIELD(NUMBER, tolerant_ratio), "0", .most = 1e9,
      .help = "The balancers' margin on each side, in regions or leaders; 0 for automatic." },
    { "schedule.leader-schedule-policy", FIELD(CHOICE, leader_policy), "count", .choices = policy_choices,
      .help = "What balance-leader evens out." },
    { "schedule.hot-region-cache-hits-threshold", FIELD(COUNT, hot.hits_threshold), "3", .most = 1000,
      .help = "Hot reports in a row after which a region is hot." },
    { REJECT_LEADER_KEY, FIELD(CUSTOM, reject_leader_list), .parse = parse_store_labels,
      .help = "PD gives no leaders to stores with one of these labels, as in [{key: zone, value: far}]." },
    { REJECT_LEADER_KEY ".*", FIELD(WORDS, reject_leader), .help = "The same for these values of that label." },

    { "schedulers.balance-leader-scheduler.batch", FIELD(COUNT, leader_batch), "4", .least = 1, .most = 10,
      .help = "Transfers in one round." },
    { EVICTED_KEY, FIELD(WORDS, evicted_stores),
      .help = "The names of the nodes that are to lead nothing." },
    { "schedulers.evict-leader-scheduler.batch", FIELD(COUNT, evict_batch), "3", .least = 1, .most = 10,
      .help = "Transfers from each of them in one round." },
    { "schedulers.evict-slow-store-scheduler.recovery-duration", FIELD(TIME, slow_recovery_ns), "1800",
      .help = "How long a slow store must be well before it leads again." },
    { HOT "src-tolerance-ratio", FIELD(NUMBER, hot.source_tolerance), "1.05",
      .help = "A source's load is above the mean by this factor." },
    { HOT "dst-tolerance-ratio", FIELD(NUMBER, hot.target_tolerance), "1.05",
      .help = "A target's load is below the mean by this factor." },
    { HOT "read-priorities", FIELD(CUSTOM, hot.read_priorities), "cpu,byte", .parse = parse_priorities,
      .help = "The two dimensions of read load that count." },
    { HOT "write-leader-priorities", FIELD(CUSTOM, hot.write_leader_priorities), "query,byte", .parse = parse_priorities,
      .help = "The same for moving the lead of a written region." },
    { HOT "write-peer-priorities", FIELD(CUSTOM, hot.write_peer_priorities), "byte,key", .parse = parse_priorities,
      .help = "The same for moving a written peer." },
    { HOT "min-hot-byte-rate", FIELD(NUMBER, hot.least_rates[DIM_BYTE]), "100", .help = "Less is not worth a move." },
    { HOT "min-hot-key-rate", FIELD(NUMBER, hot.least_rates[DIM_KEY]), "10", .help = "Less is not worth a move." },
    { HOT "min-hot-query-rate", FIELD(NUMBER, hot.least_rates[DIM_QUERY]), "10", .help = "Less is not worth a move." },
    { HOT "min-hot-cpu-rate", FIELD(NUMBER, hot.least_rates[DIM_CPU]), "10", .help = "Less is not worth a move." },
    { HOT "great-dec-ratio", FIELD(NUMBER, hot.great_ratio), "0.95", .least = 0.7, .most = 0.95,
      .help = "Two stores within this ratio are balanced." },
    { HOT "max-zombie-rounds", FIELD(COUNT, hot.zombie_rounds), "3", .most = 1000,
      .help = "Heartbeats for which a finished move's load is still expected." },
    { HOT "max-peer-number", FIELD(COUNT, hot.most_peers), "1000", .least = 1, .help = "Hot peers considered on a store." },
    { HOT "forbid-rw-type", FIELD(CHOICE, hot.forbidden), "none", .choices = forbid_choices,
      .help = "A kind of load to leave alone." },
    { HOT "enable-for-tiflash", FIELD(BOOL, hot.for_tiflash), "true", .help = "Move written learners on TiFlash too." },
    { HOT "history-sample-duration", FIELD(TIME, hot.history_ns), "5m", .most = 86400,
      .help = "How long an imbalance must have lasted; 0 for no such test." },
    { HOT "history-sample-interval", FIELD(TIME, hot.history_step_ns), "30s", .least = 1,
      .help = "The time between the samples of that test." },

    { "raftstore.pd-store-heartbeat-tick-interval", FIELD(TIME, store_heartbeat_ns), "10s", .least = 1, .most = 3600,
      .fixed = true, .help = "How often stores report." },
    { "raftstore.pd-heartbeat-tick-interval", FIELD(TIME, region_heartbeat_ns), "60s", .least = 1, .most = 3600,
      .help = "How often a region's leader reports." },
    { "raftstore.max-peer-down-duration", FIELD(TIME, peer_down_ns), "10m",
      .help = "The silence after which a leader reports a peer as down." },
    { "raftstore.raft-base-tick-interval", FIELD(TIME, raft_tick_ns), "1s", .least = 0.001, .most = 3600, .fixed = true,
      .help = "Raft's unit of time." },
    { "raftstore.raft-election-timeout-ticks", FIELD(COUNT, election_ticks), "10", .least = 2, .most = 10000,
      .fixed = true, .help = "A follower campaigns after one to two times this many ticks." },
    { "raftstore.raft-min-election-timeout-ticks", FIELD(COUNT, store.least_election_ticks), "0", .most = 100000,
      PER_STORE, .fixed = true, .help = "The lower end of that range; 0 for the default." },
    { "raftstore.raft-max-election-timeout-ticks", FIELD(COUNT, store.most_election_ticks), "0", .most = 100000,
      PER_STORE, .fixed = true, .help = "Its upper end; 0 for the default." },
    { "raftstore.hibernate-regions", FIELD(BOOL, hibernate), "true", .fixed = true, .help = "Let idle regions sleep." },
    { "raftstore.peer-stale-state-check-interval", FIELD(TIME, stale_check_ns), "5m", .least = 1, .most = 86400,
      .help = "How often a sleeping region checks on its peers." },
    { "raftstore.raft-log-gc-size-limit", FIELD(BYTES, log_bytes),
      .help = "A peer that missed more needs a snapshot. If not set, 3/4 of the split size." },
    { "raftstore.raft-log-gc-count-limit", FIELD(COUNT, log_entries),
      .help = "The same in requests. If not set, one for each KiB of 3/4 of the split size." },
    { "raftstore.split-region-check-tick-interval", FIELD(TIME, split_check_ns), "10s", .least = 0.1,
      .help = "How often a leader may measure its region." },
    { "raftstore.region-split-check-diff", FIELD(BYTES, check_diff_bytes), .above_least = true,
      .help = "The growth after which it does. If not set, 1/16 of the split size." },
    { "coprocessor.region-split-size", FIELD(BYTES, split_bytes), "256MiB", .least = 1 << 20,
      .help = "The size of the pieces that a split cuts." },
    { "coprocessor.region-max-size", FIELD(BYTES, max_bytes), .least = 1 << 20,
      .help = "The size at which a region splits. If not set, 1.5 times the split size." },
    { "coprocessor.batch-split-limit", FIELD(COUNT, most_cuts), "10", .least = 1, .help = "Cuts in one split." },
    { "coprocessor.region-split-keys", FIELD(COUNT, split_keys), .least = 1000,
      .help = "The keys of the pieces that a split cuts. If not set, 10,000 for each MiB of the split size." },
    { "coprocessor.region-max-keys", FIELD(COUNT, max_keys), .least = 1000, .help = "The keys at which a region splits. If not set, 1.5 times that." },
    { "split.qps-threshold", FIELD(COUNT, split_queries), "3000", .help = "Reads a second past which a region splits; 0 for never." },
    { "split.byte-threshold", FIELD(RATE, split_read_bytes_s), "30MiB", .help = "The same in bytes." },
    { "split.detect-times", FIELD(COUNT, split_detect_s), "10", .least = 1,
      .help = "The seconds for which the reads must stay past one of those." },
    { SNAPSHOT_RATE_KEY, FIELD(RATE, store.snapshot_bytes_s), "100MiB", PER_STORE,
      .help = "Snapshot bytes that a store builds and receives, together; 0 for no limit." },
    { OLD_SNAPSHOT_RATE_KEY, FIELD(RATE, store.old_snapshot_bytes_s), PER_STORE,
      .help = "Its former name, which counts if it is set." },
    { "server.concurrent-send-snap-limit", FIELD(COUNT, store.send_slots), "32", .least = 1, PER_STORE,
      .help = "Snapshots that a store sends at once." },
    { "server.concurrent-recv-snap-limit", FIELD(COUNT, store.receive_slots), "32", .least = 1, PER_STORE,
      .help = "Snapshots on their way to a store, or waiting to be applied." },
    { "raftstore.snap-generator-pool-size", FIELD(COUNT, store.build_slots), "2", .least = 1, PER_STORE,
      .help = "Snapshots that a store builds at once." },
    { "server.graceful-shutdown-timeout", FIELD(TIME, graceful_stop_ns), "20s",
      .help = "In a rolling restart, how long a store waits for its leaders to be evicted." },
    { "storage.reserve-space", FIELD(BYTES, store.reserve_bytes), "5GiB", PER_STORE,
      .help = "Writes stop when this much, or 5% of the disk if that is more, is free." },

    { "model.raft.step-time", FIELD(TIME, step_ns), "10ms", .least = 0.0001,
      .help = "An operator's step that copies no data, with its heartbeat. Assumed." },
    { LOG_REPLAY_RATE_KEY, FIELD(RATE, store.replay_bytes_s), "100MiB", .above_least = true, PER_STORE,
      .help = "How fast a returning store applies the log that it missed. Assumed." },
    { "model.snapshot.overhead", FIELD(TIME, snapshot_overhead_ns), "100ms", .least = 0.0001,
      .help = "The fixed cost of a snapshot. Assumed." },
    { "model.snapshot.apply-rate", FIELD(RATE, store.apply_bytes_s), "1GiB", .above_least = true, PER_STORE,
      .help = "How fast a store ingests a snapshot that has arrived. Assumed." },
    { "model.read.cpu-per-query", FIELD(TIME, query_cpu_ns), "0.1ms", .least = 1e-9,
      .help = "The CPU time of one read. Assumed." },
    { "model.slow-store.disk-share", FIELD(NUMBER, slow_disk_share), "0.1", .most = 1,
      .help = "A disk that writes at this share of its speed, or less, fails its probes. Assumed." },
    { "model.compaction.amplification", FIELD(NUMBER, compaction_amplification), "2", .most = 100,
      .help = "Bytes that compaction reads and writes for each byte written. Assumed." },
};
/* clang-format on */

const SettingTable pd_setting_table = { rows, G_N_ELEMENTS(rows), &other_pd_settings };

GArray *settings_rejecting_labels(const PdSettings *settings)
{
    GArray *labels = g_array_new(FALSE, FALSE, sizeof(StoreLabel));
    if (settings->reject_leader_list)
        g_array_append_vals(labels, settings->reject_leader_list->items, (guint)settings->reject_leader_list->count);
    for (size_t i = 0; i < settings->reject_leader.count; i++) {
        const SettingValue *property = settings->reject_leader.items[i];
        for (size_t k = 0; k < property->words.count; k++)
            g_array_append_vals(labels, &(StoreLabel){ property->affix, property->words.items[k] }, 1);
    }
    return labels;
}

int settings_least_election_ticks(const PdSettings *settings, const StoreSettings *store)
{
    return store->least_election_ticks > 0 ? store->least_election_ticks : settings->election_ticks;
}

int settings_most_election_ticks(const PdSettings *settings, const StoreSettings *store)
{
    return store->most_election_ticks > 0 ? store->most_election_ticks : 2 * settings->election_ticks;
}

double settings_max_region_bytes(const PdSettings *settings)
{
    return isnan(settings->max_bytes) ? settings->split_bytes * 1.5 : settings->max_bytes;
}

double settings_split_keys(const PdSettings *settings)
{
    return settings->split_keys == SETTING_UNSET ? settings->split_bytes / MIB * KEYS_PER_MIB : settings->split_keys;
}

double settings_max_keys(const PdSettings *settings)
{
    double split_keys = settings_split_keys(settings);
    return settings->max_keys == SETTING_UNSET ? 1.5 * split_keys : fmax(settings->max_keys, split_keys);
}

double settings_check_diff_bytes(const PdSettings *settings)
{
    return isnan(settings->check_diff_bytes) ? settings->split_bytes / 16 : settings->check_diff_bytes;
}

double settings_log_bytes(const PdSettings *settings)
{
    return isnan(settings->log_bytes) ? settings->split_bytes * 0.75 : settings->log_bytes;
}
