#include "models/pd/config/transfer_model.h"

#include "models/pd/config/settings.h"

static void storage_after(SettingList values, Storage *storage)
{
    const SettingValue *amplification = settings_find(values, "model.compaction.amplification");
    if (amplification)
        storage->merge_amplification = amplification->number;
}

static uint32_t copies_after(G_GNUC_UNUSED const Scenario *scenario, SettingList change, const DataSpec *spec)
{
    const SettingValue *max_replicas = settings_find(change, "replication.max-replicas");
    return !max_replicas ? 0 : spec->copies > 0 ? spec->copies : (uint32_t)max_replicas->count;
}

static uint32_t least_stored_copies(const Scenario *scenario, const DataSpec *spec)
{
    SettingList in_force = scenario->cluster_settings;
    if (!settings_find(in_force, "replication.enable-placement-rules")->flag)
        return (uint32_t)settings_find(in_force, "replication.max-replicas")->count;
    const SettingValue *usual = settings_find(scenario->data_settings, "placement-rules");
    bool has_rules = settings_find(spec->settings, "placement-rules") || (usual && !usual->is_reset);
    return has_rules ? 1 : copies_after(scenario, in_force, spec);
}

const TransferModel pd_transfer_model = {
    .rate_key = SNAPSHOT_RATE_KEY,
    .older_rate_key = OLD_SNAPSHOT_RATE_KEY,
    .replay_rate_key = LOG_REPLAY_RATE_KEY,
    .start_delay_key = "model.snapshot.overhead",
    .apply_rate_key = "model.snapshot.apply-rate",
    .needs_majority = true,
    .storage = storage_after,
    .first_copies = copies_after,
    .copies_after = copies_after,
    .least_stored_copies = least_stored_copies,
};
