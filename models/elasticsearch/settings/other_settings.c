/* The real settings of Elasticsearch and OpenSearch that the model has no field for. One that could change a result is
 * pinned; the others are named so that a misspelt name is still an error. */
#include "models/elasticsearch/settings/settings.h"

#define SINCE_3 "Search replicas are modelled as OpenSearch 3 has them."

static const char *const one_copy[] = { "1", "0", NULL };

/* clang-format off */
static const Setting cluster_rows[] = {
    { ALLOCATION "type", SETTING_TEXT, .fallback = "balanced", .pinned = true, .profiles = PROFILE_BEFORE_8,
      .help = "Only Elasticsearch 8 and 9 have another allocator." },
    PINNED(ALLOCATION "balance.prefer_primary.random_allocation", BOOL, "false",
           "Without it, ties between nodes are broken in the allocator's own order."),
    PINNED("cluster.blocks.read_only", BOOL, "false", "Use a `workload` event to stop the writes."),
    PINNED("cluster.blocks.read_only_allow_delete", BOOL, "false", "Use a `workload` event to stop the writes."),
    { "plugins.index_state_management.enabled", SETTING_BOOL, .fallback = "true", .pinned = true,
      .profiles = PROFILE_OS, .help = "Leave out the `lifecycle` of each data set." },
    PINNED("cluster.routing.search_replica.strict", BOOL, "true", "With it, search replicas take all of an index's reads."),
    PINNED("cluster.migration.direction", TEXT, "none", "Give each index " REMOTE_STORE_KEY ", or leave it out."),
    PINNED("node.attr.remote_store.segment.repository", TEXT, "none", "Set " REMOTE_STORE_KEY " for all data."),

    /* How long the master takes to decide, and what it logs. Here it decides at once. */
    UNMODELLED(ALLOCATION "balanced_shards_allocator.*"), UNMODELLED(ALLOCATION "desired_balance.*"),
    UNMODELLED(ALLOCATION "shard_state.reroute.priority"), UNMODELLED(ALLOCATION "shards_batch_gateway_allocator.*"),
    UNMODELLED("cluster.allocator.*"), UNMODELLED("cluster.info.update.timeout"), UNMODELLED("cluster.service.*"),
    UNMODELLED("cluster.task.*"), UNMODELLED("cluster_manager.*"), UNMODELLED("cluster_state.*"),

    /* Elasticsearch 9's deciders that answer NOT_PREFERRED, which are off in its releases, and their statistics. */
    UNMODELLED(ALLOCATION "write_load_decider.*"), UNMODELLED(ALLOCATION "index_balance_decider.*"),
    UNMODELLED(ALLOCATION "index_balance_metrics.*"), UNMODELLED(ALLOCATION "estimated_heap.*"),
    UNMODELLED(ALLOCATION "balance.invalid_weights_log_min_interval"), UNMODELLED(ALLOCATION "stats.*"),
    UNMODELLED("cluster_info_write_load_forecaster.*"), UNMODELLED("indices.stats.*"),

    /* What Elasticsearch 9 and OpenSearch 3.6 to 3.9 have added for features that a scenario does not use. */
    UNMODELLED("cluster.blocks.read.auto_release"), UNMODELLED("cluster.blocks.read.auto_release.exclude_patterns"),
    UNMODELLED("cluster.pluggable.*"), UNMODELLED("cluster.restrict.*"), UNMODELLED("cluster.system_indices.*"),
    UNMODELLED("cluster.tiering.*"), UNMODELLED("cluster.time_series.*"), UNMODELLED("data_stream.*"),
    UNMODELLED("elasticsearch.*"), UNMODELLED("indices.batch_indexing"), UNMODELLED("indices.pause.on.throttle"),
    UNMODELLED("snapshots.*"), UNMODELLED("stateless.*"), UNMODELLED("synonyms.*"), UNMODELLED("tiering.*"),

    /* Elections and publishing. Here the master never fails. */
    UNMODELLED("cluster.auto_shrink_voting_configuration"), UNMODELLED("cluster.discovery_configuration_check.*"),
    UNMODELLED("cluster.election.*"), UNMODELLED("cluster.fault_detection.leader_check.*"),
    UNMODELLED("cluster.follower_lag.timeout"), UNMODELLED("cluster.initial_*_nodes"), UNMODELLED("cluster.join.*"),
    UNMODELLED("cluster.join_validation.*"), UNMODELLED("cluster.max_voting_config_exclusions"),
    UNMODELLED("cluster.no_*_block"), UNMODELLED("cluster.nodes.*"), UNMODELLED("cluster.publish.*"),
    UNMODELLED("discovery.*"), UNMODELLED("gateway.*"), UNMODELLED("master_history.*"),

    /* Round trips and retries within a recovery. Here its pace is set by rates alone. */
    UNMODELLED("indices.recovery.chunk_size"), UNMODELLED("indices.recovery.max_concurrent_*"),
    UNMODELLED("indices.recovery.retry_delay_*"), UNMODELLED("indices.recovery.*_timeout"),
    UNMODELLED("indices.translog_concurrent_recovery.*"),

    /* Of repositories, remote stores and caches: the log, time-outs, buffers and credentials. And weighted routing. */
    UNMODELLED(ALLOCATION "disk.watermark.flood_stage.frozen"),
    UNMODELLED(ALLOCATION "disk.watermark.flood_stage.frozen.max_headroom"), UNMODELLED(ALLOCATION "remote_primary.*"),
    UNMODELLED("cluster.filecache.*"), UNMODELLED("cluster.migration.*"),
    UNMODELLED("cluster.remote.*"), UNMODELLED("cluster.remote_state.*"), UNMODELLED("cluster.remote_store.*"),
    UNMODELLED("cluster.routing.ignore_weighted_routing"), UNMODELLED("cluster.routing.search_replica.*"),
    UNMODELLED("cluster.routing.weighted.*"), UNMODELLED("cluster.snapshot.*"),
    UNMODELLED("indices.publish_check_point.*"), UNMODELLED("indices.recovery.use_snapshots"),
    UNMODELLED("indices.replication.*"), UNMODELLED("remote_cluster.*"), UNMODELLED("remote_cluster_server.*"),
    UNMODELLED("remote_store.*"), UNMODELLED("repositories.*"), UNMODELLED("segrep.*"), UNMODELLED("snapshot.*"),
    UNMODELLED("azure.*"), UNMODELLED("gcs.*"), UNMODELLED("s3.*"),

    /* Policies and templates, for which a data set's own entry stands. */
    UNMODELLED(ALLOCATION "enforce_default_tier_preference"), UNMODELLED("cluster.application_templates.*"),
    UNMODELLED("cluster.auto_force_merge.*"), UNMODELLED("cluster.auto_sharding.*"), UNMODELLED("cluster.default.*"),
    UNMODELLED("cluster.index.*"), UNMODELLED("cluster.lifecycle.*"), UNMODELLED("cluster.minimum.*"),
    UNMODELLED("data_streams.*"), UNMODELLED("indices.lifecycle.*"), UNMODELLED("slm.*"),

    /* Searching, indexing and memory. */
    UNMODELLED("action.*"), UNMODELLED("admission_control.*"), UNMODELLED("cache.*"), UNMODELLED("cluster.ingest.*"),
    UNMODELLED("cluster.merge.*"), UNMODELLED("cluster.routing.use_adaptive_replica_selection"),
    UNMODELLED("cluster.search.*"), UNMODELLED("enrich.*"), UNMODELLED("esql.*"), UNMODELLED("indexing_pressure.*"),
    UNMODELLED("indices.analysis.*"), UNMODELLED("indices.breaker.*"), UNMODELLED("indices.cache.*"),
    UNMODELLED("indices.composite_index.*"), UNMODELLED("indices.fielddata.*"), UNMODELLED("indices.id_field_data.*"),
    UNMODELLED("indices.mapping.*"), UNMODELLED("indices.memory.*"), UNMODELLED("indices.merge.*"),
    UNMODELLED("indices.queries.*"), UNMODELLED("indices.query.*"), UNMODELLED("indices.requests.*"),
    UNMODELLED("indices.store.*"), UNMODELLED("indices.time_series_index.*"), UNMODELLED("indices.write_ack_delay_*"),
    UNMODELLED("ingest.*"), UNMODELLED("ingest_node.*"), UNMODELLED("knn.*"), UNMODELLED("point_in_time.*"),
    UNMODELLED("reindex.*"), UNMODELLED("script.*"), UNMODELLED("search.*"), UNMODELLED("search_backpressure.*"),
    UNMODELLED("shard_indexing_pressure.*"), UNMODELLED("stream.*"), UNMODELLED("task_*"), UNMODELLED("thread_pool.*"),
    UNMODELLED("rule-threadpool.*"), UNMODELLED("wlm.*"),

    /* The process, its interfaces and its plug-ins. */
    UNMODELLED("archived.*"), UNMODELLED("aux.*"), UNMODELLED("bootstrap.*"), UNMODELLED("cat.*"), UNMODELLED("ccr.*"),
    UNMODELLED("client.*"), UNMODELLED("cloud.*"), UNMODELLED("cluster.indices.close.enable"),
    UNMODELLED("cluster.indices.tombstones.size"), UNMODELLED("cluster.metadata.*"), UNMODELLED("cluster.name"),
    UNMODELLED("cluster.persistent_tasks.*"), UNMODELLED("compatibility.*"), UNMODELLED("grpc.*"),
    UNMODELLED("health.*"), UNMODELLED("health_node.*"), UNMODELLED("http.*"), UNMODELLED("logger.*"),
    UNMODELLED("monitor.*"), UNMODELLED("network.*"), UNMODELLED("node.*"), UNMODELLED("opendistro.*"),
    UNMODELLED("opendistro_security.*"), UNMODELLED("opensearch.*"), UNMODELLED("opensearch_dashboards.*"),
    UNMODELLED("path.*"), UNMODELLED("pidfile"), UNMODELLED("plugin.*"), UNMODELLED("plugins.*"),
    UNMODELLED("processors"), UNMODELLED("readiness.*"), UNMODELLED("resource.*"), UNMODELLED("rest.*"),
    UNMODELLED("searchguard.*"), UNMODELLED("security.*"), UNMODELLED("stack.*"), UNMODELLED("telemetry.*"),
    UNMODELLED("tracing.*"), UNMODELLED("transport.*"), UNMODELLED("xpack.*"),
};

static const Setting index_rows[] = {
    PINNED("index.blocks.metadata", BOOL, "false", "Without it, the index's settings can be changed."),
    PINNED("index.blocks.read", BOOL, "false", "Give the data set no `reads`."),
    PINNED("index.blocks.read_only", BOOL, "false", "Set index.blocks.write, which leaves the settings open."),
    PINNED("index.blocks.search_only", BOOL, "false", "Without it, the index keeps its primaries and replicas."),
    { SEARCH_REPLICAS_KEY, SETTING_COUNT, .fallback = "0", .pinned = true, .profiles = PROFILE_OS2, .help = SINCE_3 },
    { AUTO_EXPAND_SEARCH_KEY, SETTING_TEXT, .fallback = "false", .pinned = true, .profiles = PROFILE_OS2, .help = SINCE_3 },
    PINNED("index.warm", BOOL, "false", "Only searchable snapshots lie on warm nodes."),
    PINNED("index.store.data_locality", TEXT, "full", "Only searchable snapshots lie on warm nodes."),
    PINNED("index.soft_deletes.enabled", BOOL, "true", "Without it, a primary keeps the writes that a copy missed."),
    { "index.write.wait_for_active_shards", SETTING_CHOICE, .fallback = "1", .choices = one_copy, .pinned = true,
      .help = "Without it, a shard takes writes whenever its primary has started." },

    /* What the system notes of an index. */
    UNMODELLED("index.creation_date"), UNMODELLED("index.creation_date_string"), UNMODELLED("index.format"),
    UNMODELLED("index.hidden"), UNMODELLED("index.history.uuid"), UNMODELLED("index.provided_name"),
    UNMODELLED("index.resize.source.uuid"), UNMODELLED("index.routing.allocation.initial_recovery.*"),
    UNMODELLED("index.shrink.source.*"), UNMODELLED("index.uuid"), UNMODELLED("index.verified_*"),
    UNMODELLED("index.version.*"),

    /* How documents are stored. `shard_size`, `compression` and `growth` say what comes of it. */
    UNMODELLED("index.append_only.*"), UNMODELLED("index.codec"), UNMODELLED("index.codec.*"),
    UNMODELLED("index.composite_*"), UNMODELLED("index.compound_format"), UNMODELLED("index.context*"),
    UNMODELLED("index.data_path"), UNMODELLED("index.derived_source.*"), UNMODELLED("index.flush_after_merge"),
    UNMODELLED("index.gc_deletes"), UNMODELLED("index.knn"), UNMODELLED("index.knn.*"), UNMODELLED("index.mapper.*"),
    UNMODELLED("index.mapping.*"), UNMODELLED("index.merge.log_byte_size_policy.*"), UNMODELLED("index.merge.policy"),
    UNMODELLED("index.merge.policy.expunge_deletes_allowed"), UNMODELLED("index.merge.policy.floor_segment"),
    UNMODELLED("index.merge.policy.max_*"), UNMODELLED("index.merge.policy.merge_factor"),
    UNMODELLED("index.merge.policy.reclaim_deletes_weight"), UNMODELLED("index.merge.policy.segments_per_tier"),
    UNMODELLED("index.merge.policy.type"), UNMODELLED("index.merge.scheduler.*"), UNMODELLED("index.merge_on_flush.*"),
    UNMODELLED("index.mode"), UNMODELLED("index.number_of_routing_shards"), UNMODELLED("index.optimize_*"),
    UNMODELLED("index.*_flush.enabled"), UNMODELLED("index.periodic_flush_interval"),
    UNMODELLED("index.refresh_interval"), UNMODELLED("index.routing_partition_size"), UNMODELLED("index.routing_path"),
    UNMODELLED("index.shard.check_*"),
    UNMODELLED("index.soft_deletes.retention.operations"), UNMODELLED("index.sort.*"),
    UNMODELLED("index.store.*"), UNMODELLED("index.time_series.*"), UNMODELLED("index.translog.*"),
    UNMODELLED("index.unreferenced_file_cleanup.*"), UNMODELLED("index.use_compound_file"),

    /* The same, from Elasticsearch 8.18 and OpenSearch 3.6 on. */
    UNMODELLED("index.bulk.*"), UNMODELLED("index.dense_vector.*"), UNMODELLED("index.dimensions"),
    UNMODELLED("index.dimensions_*"), UNMODELLED("index.disable_sequence_numbers"), UNMODELLED("index.logsdb.*"),
    UNMODELLED("index.merge.intra_merge_parallelism_enabled"), UNMODELLED("index.number_of_virtual_shards"),
    UNMODELLED("index.pluggable.*"), UNMODELLED("index.recovery.use_synthetic_source"), UNMODELLED("index.seq_no.*"),
    UNMODELLED("index.slice.*"), UNMODELLED("index.synthetic_id.*"), UNMODELLED("index.tiered.storage.slowlog.*"),
    UNMODELLED("index.tiering.state"), UNMODELLED("index.use_legacy_*"), UNMODELLED("index.use_time_series_*"),

    /* What follows from index.store.type and index.remote_store.enabled, or names the repository. */
    UNMODELLED("index.allocation.existing_shards_allocator"), UNMODELLED("index.recovery.type"),
    UNMODELLED("index.remote_store.*"),
    UNMODELLED("index.searchable_snapshot.*"), UNMODELLED("index.segment_replication.*"),
    UNMODELLED("index.shard_limit.group"), UNMODELLED("index.frozen"),

    /* Policies, for which the data set's `lifecycle` stands. */
    UNMODELLED("index.auto_force_merge.*"), UNMODELLED("index.downsample.*"), UNMODELLED("index.lifecycle.*"),
    UNMODELLED("index.opendistro.*"), UNMODELLED("index.plugins.*"),

    /* Searching and indexing. */
    UNMODELLED("index.aggregation.*"), UNMODELLED("index.analysis.*"), UNMODELLED("index.analyze.*"),
    UNMODELLED("index.fielddata.*"), UNMODELLED("index.force_memory_term_dictionary"), UNMODELLED("index.highlight.*"),
    UNMODELLED("index.indexing.*"), UNMODELLED("index.ingestion_source.*"),
    UNMODELLED("index.load_fixed_bitset_filters_eagerly"), UNMODELLED("index.look_*_time"), UNMODELLED("index.max_*"),
    UNMODELLED("index.percolator.*"), UNMODELLED("index.*_pipeline"), UNMODELLED("index.queries.*"),
    UNMODELLED("index.query.*"), UNMODELLED("index.query_string.*"), UNMODELLED("index.requests.*"),
    UNMODELLED("index.search.*"), UNMODELLED("index.similarity.*"), UNMODELLED("index.top_metrics_max_size"),
    UNMODELLED("index.warmer.*"), UNMODELLED("index.xpack.*"),
};
/* clang-format on */

const SettingTable other_cluster_settings = { cluster_rows, G_N_ELEMENTS(cluster_rows), NULL };
const SettingTable other_index_settings = { index_rows, G_N_ELEMENTS(index_rows), NULL };
