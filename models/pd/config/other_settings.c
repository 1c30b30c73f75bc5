/* The real settings of PD and TiKV that the model has no field for. One that could change a result is pinned; the
 * others are named so that a misspelt name is still an error. */
#include "models/pd/config/settings.h"
#include "models/scenario/schema/input.h"

#define IN_STEPS "Without it, stores are compared in the default steps."
#define BY_RANGES "Without it, the scheduler works on all keys."

static bool parse_all_keys(const Tree *ranges, G_GNUC_UNUSED Arena *arena, const void **parsed,
                           G_GNUC_UNUSED GError **error)
{
    *parsed = NULL;
    bool whole = ranges->kind == TREE_LIST;
    for (size_t i = 0; whole && i < ranges->count; i++) {
        const Tree *range = ranges->items[i];
        whole = range->kind == TREE_MAP;
        for (size_t k = 0; whole && k < range->count; k++)
            whole = range->items[k]->kind == TREE_TEXT && !*range->items[k]->text;
    }
    return whole;
}

/* clang-format off */
static const Setting rows[] = {
    PINNED("schedule.store-limit-version", TEXT, "v1", "Without it, " STORE_LIMIT_KEY " sets the pace."),
    PINNED("schedule.store-limit-mode", TEXT, "manual", "Without it, " STORE_LIMIT_KEY " sets the pace."),
    PINNED("schedule.store-balance-rate", NUMBER, "0", "Write it as " STORE_LIMIT_KEY "."),
    PINNED("schedule.disable-*", BOOL, "false", "Set the enable- setting of the same name to false."),
    PINNED("schedule.enable-witness", BOOL, "false", "Without it, every peer holds the region's data."),
    PINNED("replication-mode.replication-mode", TEXT, "majority", "Without it, a majority of voters commits a write."),
    { "schedulers.*.ranges", SETTING_CUSTOM, .parse = parse_all_keys, .pinned = true, .help = BY_RANGES },
    PINNED(HOT "rank-formula-version", TEXT, "v2", "Without it, hot regions are ranked by the default formula."),
    PINNED(HOT "*-rate-rank-step-ratio", NUMBER, "0.05", IN_STEPS),
    PINNED(HOT "count-rank-step-ratio", NUMBER, "0.01", IN_STEPS),
    PINNED(HOT "pending-weight", NUMBER, "1", "Without it, the load of a running move counts in full."),
    PINNED("raftstore.capacity", BYTES, "0", "Write it as the `capacity` of the node's `disk`."),
    PINNED("raftstore.region-max-size", BYTES, "0", "Write it as coprocessor.region-max-size."),
    PINNED("raftstore.region-split-size", BYTES, "0", "Write it as coprocessor.region-split-size."),
    PINNED("raftstore.right-derive-when-split", BOOL, "true",
           "Without it, a region that splits keeps its highest keys."),
    PINNED("coprocessor.enable-region-bucket", BOOL, "false",
           "Without it, PD moves hot regions and never splits them."),
    PINNED("coprocessor.split-region-on-table", BOOL, "false", "Set schedule.enable-cross-table-merge to false."),
    PINNED("server.snap-max-total-size", BYTES, "0", "Without it, snapshots may take any room on a disk."),
    PINNED("storage.engine", TEXT, "raft-kv", "Without it, a store keeps all its regions in one RocksDB."),
    PINNED("storage.io-rate-limit.max-bytes-per-sec", BYTES, "0", "Write it as the `write` rate of the node's `disk`."),

    /* What PD logs and shows, and how it spends its own CPU. */
    UNMODELLED("schedule.enable-debug-metrics"), UNMODELLED("schedule.enable-diagnostic"),
    UNMODELLED("schedule.enable-heartbeat-*"), UNMODELLED("schedule.hot-regions-*"),
    UNMODELLED("schedule.max-store-preparing-time"), UNMODELLED("schedule.patrol-region-worker-count"),
    UNMODELLED("replication.enable-placement-rules-cache"), UNMODELLED("schedulers.balance-region-scheduler.name"),

    /* Features that a pinned setting keeps off, or that a scenario cannot turn on. */
    UNMODELLED("schedule.affinity-schedule-limit"), UNMODELLED("schedule.max-affinity-merge-region-size"),
    UNMODELLED("schedule.max-movable-hot-peer-size"), UNMODELLED("schedule.slow-store-evicting-*"),
    UNMODELLED("schedule.split-scatter-schedule-limit"), UNMODELLED("schedule.switch-witness-interval"),
    UNMODELLED("schedule.witness-schedule-limit"), UNMODELLED(HOT "minor-dec-ratio"),
    UNMODELLED(HOT "split-thresholds"),
    UNMODELLED(HOT "strict-picking-store"), UNMODELLED("replication-mode.dr-auto-sync.*"),
    UNMODELLED("coprocessor.*-bucket"), UNMODELLED("coprocessor.region-bucket-*"),
    UNMODELLED("coprocessor.region-size-threshold-for-approximate"), UNMODELLED("raftstore.enable-*-learner"),
    UNMODELLED("raftstore.report-region-buckets-tick-interval"), UNMODELLED("raftstore.slow-trend-*"),

    /* PD's own cluster, its timestamps and its other services. Here PD never fails. */
    UNMODELLED("advertise-*-urls"), UNMODELLED("auto-compaction-*"), UNMODELLED("client-urls"),
    UNMODELLED("cluster-version"), UNMODELLED("controller.*"), UNMODELLED("dashboard.*"), UNMODELLED("data-dir"),
    UNMODELLED("election-interval"), UNMODELLED("enable-grpc-gateway"), UNMODELLED("enable-local-tso"),
    UNMODELLED("enable-prevote"), UNMODELLED("force-new-cluster"), UNMODELLED("initial-cluster"),
    UNMODELLED("initial-cluster-*"), UNMODELLED("join"), UNMODELLED("keyspace.*"), UNMODELLED("labels.*"),
    UNMODELLED("lease"), UNMODELLED("max-concurrent-tso-proxy-streamings"), UNMODELLED("max-request-bytes"),
    UNMODELLED("micro-service.*"), UNMODELLED("name"), UNMODELLED("pd-server.*"), UNMODELLED("peer-urls"),
    UNMODELLED("quota-backend-bytes"), UNMODELLED("tick-interval"), UNMODELLED("tso-*"),

    /* Raft's messages, batches and housekeeping, which take no time here. */
    UNMODELLED("raftstore.abnormal-leader-missing-duration"), UNMODELLED("raftstore.allow-*"),
    UNMODELLED("raftstore.apply-*"), UNMODELLED("raftstore.check-*"), UNMODELLED("raftstore.clean*"),
    UNMODELLED("raftstore.cmd-*"), UNMODELLED("raftstore.compaction-filter-enabled"),
    UNMODELLED("raftstore.consistency-check-interval"), UNMODELLED("raftstore.dev-assert"),
    UNMODELLED("raftstore.disk-hang-timeout"), UNMODELLED("raftstore.evict-cache-on-memory-ratio"),
    UNMODELLED("raftstore.follower-read-max-log-gap"), UNMODELLED("raftstore.future-poll-size"),
    UNMODELLED("raftstore.gc-peer-check-interval"), UNMODELLED("raftstore.inspect-*"),
    UNMODELLED("raftstore.io-reschedule-*"), UNMODELLED("raftstore.leader-transfer-max-log-lag"),
    UNMODELLED("raftstore.local-read-batch-size"), UNMODELLED("raftstore.lock-cf-*"),
    UNMODELLED("raftstore.long-uncommitted-base-threshold"), UNMODELLED("raftstore.max-apply-unpersisted-log-limit"),
    UNMODELLED("raftstore.max-entry-cache-warmup-duration"), UNMODELLED("raftstore.max-leader-missing-duration"),
    UNMODELLED("raftstore.max-manual-flush-rate"), UNMODELLED("raftstore.max-snapshot-file-raw-size"),
    UNMODELLED("raftstore.merge-*"), UNMODELLED("raftstore.messages-per-tick"),
    UNMODELLED("raftstore.min-pending-apply-region-count"), UNMODELLED("raftstore.notify-capacity"),
    UNMODELLED("raftstore.pd-report-min-resolved-ts-interval"), UNMODELLED("raftstore.perf-level"),
    UNMODELLED("raftstore.periodic-full-compact-*"), UNMODELLED("raftstore.prevote"),
    UNMODELLED("raftstore.raft-engine-purge-interval"), UNMODELLED("raftstore.raft-entry-*"),
    UNMODELLED("raftstore.raft-heartbeat-ticks"), UNMODELLED("raftstore.raft-log-compact-sync-interval"),
    UNMODELLED("raftstore.raft-log-gc-threshold"), UNMODELLED("raftstore.raft-log-gc-tick-interval"),
    UNMODELLED("raftstore.raft-log-reserve-max-ticks"), UNMODELLED("raftstore.raft-max-inflight-msgs"),
    UNMODELLED("raftstore.raft-max-size-per-msg"), UNMODELLED("raftstore.raft-msg-flush-interval"),
    UNMODELLED("raftstore.raft-read-index-retry-interval-ticks"),
    UNMODELLED("raftstore.raft-reject-transfer-leader-duration"), UNMODELLED("raftstore.raft-store-max-leader-lease"),
    UNMODELLED("raftstore.raft-write-*"), UNMODELLED("raftstore.raftdb-path"),
    UNMODELLED("raftstore.reactive-memory-lock-*"), UNMODELLED("raftstore.region-compact-*"),
    UNMODELLED("raftstore.region-worker-tick-interval"), UNMODELLED("raftstore.renew-leader-lease-advance-duration"),
    UNMODELLED("raftstore.report-region-flow-interval"),
    UNMODELLED("raftstore.request-voter-replicated-index-interval"), UNMODELLED("raftstore.snap-apply-*"),
    UNMODELLED("raftstore.snap-gc-timeout"), UNMODELLED("raftstore.snap-mgr-gc-tick-interval"),
    UNMODELLED("raftstore.snap-wait-split-duration"), UNMODELLED("raftstore.store-*"), UNMODELLED("raftstore.sync-log"),
    UNMODELLED("raftstore.unreachable-backoff"), UNMODELLED("raftstore.unsafe-disable-check-quorum"),
    UNMODELLED("raftstore.use-delete-range"), UNMODELLED("raftstore.waterfall-metrics"),

    /* How a load split picks its key, and splits for CPU, of which a store here has enough. */
    UNMODELLED("split.*cpu-overload-threshold-ratio"), UNMODELLED("split.key-threshold"), UNMODELLED("split.sample-*"),
    UNMODELLED("split.size-threshold"), UNMODELLED("split.split-*-score"),

    /* TiKV's threads, memory, storage engines and other services. */
    UNMODELLED("abort-on-panic"), UNMODELLED("backup.*"), UNMODELLED("causal-ts.*"), UNMODELLED("cdc.*"),
    UNMODELLED("coprocessor-v2.*"), UNMODELLED("coprocessor.consistency-check-method"),
    UNMODELLED("coprocessor.perf-level"), UNMODELLED("enable-io-snoop"), UNMODELLED("gc.*"), UNMODELLED("import.*"),
    UNMODELLED("in-memory-engine.*"), UNMODELLED("log-*"), UNMODELLED("log.*"), UNMODELLED("memory-usage-*"),
    UNMODELLED("memory.*"), UNMODELLED("metric.*"), UNMODELLED("panic-when-unexpected-key-or-data"), UNMODELLED("pd.*"),
    UNMODELLED("pessimistic-txn.*"), UNMODELLED("quota.*"), UNMODELLED("raft-engine.*"), UNMODELLED("raftdb.*"),
    UNMODELLED("readpool.*"), UNMODELLED("resolved-ts.*"), UNMODELLED("resource-control.*"),
    UNMODELLED("resource-metering.*"), UNMODELLED("rocksdb.*"), UNMODELLED("security.*"), UNMODELLED("slow-log-*"),
    UNMODELLED("server.addr"), UNMODELLED("server.*-addr"), UNMODELLED("server.background-thread-count"),
    UNMODELLED("server.enable-request-batch"), UNMODELLED("server.end-point-*"),
    UNMODELLED("server.forward-max-connections-per-address"), UNMODELLED("server.grpc-*"),
    UNMODELLED("server.health-feedback-interval"), UNMODELLED("server.heavy-load-*"),
    UNMODELLED("server.inspect-network-interval"), UNMODELLED("server.labels.*"),
    UNMODELLED("server.max-grpc-send-msg-len"), UNMODELLED("server.raft-*"),
    UNMODELLED("server.reject-messages-on-memory-ratio"), UNMODELLED("server.simplify-metrics"),
    UNMODELLED("server.snap-min-ingest-size"), UNMODELLED("server.stats-concurrency"),
    UNMODELLED("server.status-thread-pool-size"), UNMODELLED("storage.api-version"),
    UNMODELLED("storage.background-error-recovery-window"), UNMODELLED("storage.block-cache.*"),
    UNMODELLED("storage.data-dir"), UNMODELLED("storage.enable-*"), UNMODELLED("storage.flow-control.*"),
    UNMODELLED("storage.gc-ratio-threshold"), UNMODELLED("storage.io-rate-limit.*"), UNMODELLED("storage.max-key-size"),
    UNMODELLED("storage.max-ts.*"), UNMODELLED("storage.memory-quota"), UNMODELLED("storage.reserve-raft-space"),
    UNMODELLED("storage.scheduler-*"), UNMODELLED("storage.ttl-check-poll-interval"),
    UNMODELLED("storage.txn-status-cache-capacity"),
};
/* clang-format on */

const SettingTable other_pd_settings = { rows, G_N_ELEMENTS(rows), NULL };
