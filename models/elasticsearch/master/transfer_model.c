#include "models/elasticsearch/master/transfer_model.h"

#include "models/elasticsearch/master/admission.h"

static void storage_after(SettingList values, Storage *storage)
{
    const SettingValue *overhead = settings_find(values, "model.segments.overhead");
    const SettingValue *amplification = settings_find(values, "model.segments.merge_amplification");
    const SettingValue *waste = settings_find(values, "index.merge.policy.deletes_pct_allowed");
    *storage = (Storage){ .keeps_old_versions = true,
                          .overhead = overhead ? overhead->number : storage->overhead,
                          .most_waste = waste ? waste->number / 100 : storage->most_waste,
                          .merge_amplification = amplification ? amplification->number : storage->merge_amplification };
}

static uint32_t first_copies(const Scenario *scenario, G_GNUC_UNUSED SettingList in_force, const DataSpec *spec)
{
    return index_first_copies(scenario, spec);
}

static uint32_t copies_after(const Scenario *scenario, SettingList change, G_GNUC_UNUSED const DataSpec *spec)
{
    const SettingValue *replicas = settings_find(change, REPLICAS_KEY);
    return replicas ? 1 + (uint32_t)index_replicas(scenario, replicas) : 0;
}

static uint32_t least_stored_copies(const Scenario *scenario, const DataSpec *spec)
{
    if (index_kind_feature(scenario, spec))
        return 0;
    return index_first_setting(scenario, spec, AUTO_EXPAND_KEY)->is_reset ? index_first_copies(scenario, spec) : 1;
}

typedef ClusterSettings AppliedSettings;

static AppliedSettings applied(SettingList in_force)
{
    AppliedSettings settings = { 0 };
    settings_apply(in_force, &settings);
    return settings;
}

static void clear_applied(AppliedSettings *settings)
{
    settings_clear(cluster_setting_table, settings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AppliedSettings, clear_applied)

static double node_rate(const Scenario *scenario, SettingList in_force, const NodeSpec *node)
{
    g_auto(AppliedSettings) settings = applied(in_force);
    cluster_settings_note_marks(&settings, in_force);
    return node_recovery_rate(scenario, node, &settings);
}

static bool may_create_data(Cluster *cluster, SettingList in_force, const DataSpec *spec, GString *refusal)
{
    g_auto(AppliedSettings) settings = applied(in_force);
    return admission_allows_index((Admission){ .cluster = cluster, .settings = &settings }, spec, refusal);
}

static bool may_set_data(Cluster *cluster, SettingList in_force, const GArray *data, SettingList values,
                         GString *refusal)
{
    g_auto(AppliedSettings) settings = applied(in_force);
    return admission_allows_settings((Admission){ .cluster = cluster, .settings = &settings }, data, values, refusal);
}

static void review_start(Cluster *cluster)
{
    g_auto(AppliedSettings) settings = applied(cluster->scenario->cluster_settings);
    admission_review_start((Admission){ .cluster = cluster, .settings = &settings });
}

const TransferModel elasticsearch_transfer_model = {
    .rate_key = RECOVERY_RATE_KEY,
    .replay_rate_key = REPLAY_RATE_KEY,
    .start_delay_key = "model.recovery.start_delay",
    .local_time_key = "model.recovery.local_time",
    .incoming_key = ALLOCATION "node_concurrent_incoming_recoveries",
    .outgoing_key = ALLOCATION "node_concurrent_outgoing_recoveries",
    .both_ways_key = ALLOCATION "node_concurrent_recoveries",
    .node_rate = node_rate,
    .own_feature = index_kind_feature,
    .storage = storage_after,
    .first_copies = first_copies,
    .copies_after = copies_after,
    .least_stored_copies = least_stored_copies,
    .may_create_data = may_create_data,
    .may_set_data = may_set_data,
    .review_start = review_start,
};
