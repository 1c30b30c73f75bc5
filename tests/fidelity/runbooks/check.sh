#!/usr/bin/env bash
# Brings a real OpenSearch into bad states, imports each, follows the runbook of shardsim's advice, and compares the end
# with the prediction. It starts and stops its own cluster, and takes some minutes.
#
# Usage: check.sh SHARDSIM OPENSEARCH_HOME [CASE...]. With KEEP=FOLDER, the scenarios and runbooks are saved there.
set -euo pipefail
(($# >= 2)) || {
    sed -n 's/^# \(Usage\)/\1/p' "$0" >&2
    exit 2
}
shardsim=$(realpath -- "$1")
home=$(realpath -- "$2")
cases=("${@:3}")
((${#cases[@]} > 0)) || cases=(stranded_replica uneven_disks forgotten_setting slow_drain planned_work)
here=$(dirname -- "$(realpath -- "$0")")
scratch=$(mktemp -d)
results=$(realpath -m -- "${KEEP:-$scratch/results}")
# shellcheck source=tests/fidelity/runbooks/cluster.sh
source "$here/cluster.sh"
# shellcheck source=tests/fidelity/runbooks/follow.sh
source "$here/follow.sh"
trap 'stop_cluster; rm -rf "$scratch"' EXIT
allocation=cluster.routing.allocation

settle() {
    send GET '_cluster/health?wait_for_no_relocating_shards=true&wait_for_no_initializing_shards=true&wait_for_events=languid&timeout=120s'
}

# LAYER KEY VALUE, the last as JSON.
set_cluster() {
    send PUT _cluster/settings "{\"$1\": {\"$2\": $3}}"
}

# NAME SHARDS MEGABYTES NODES: an index without replicas, made on those nodes and then free to move.
make_index() {
    send PUT "$1" "{\"settings\": {\"number_of_shards\": $2, \"number_of_replicas\": 0,
                                   \"store.stats_refresh_interval\": \"0s\", \"routing.allocation.include._name\": \"$4\"},
                    \"mappings\": {\"properties\": {\"blob\": {\"type\": \"binary\"}}}}"
    for _ in $(seq "$3"); do
        head -c 1M /dev/urandom | base64 -w 32768 | sed 's/.*/{"index":{}}\n{"blob":"&"}/' |
            curl -fsS -o /dev/null -H 'Content-Type: application/x-ndjson' "$CLUSTER_URL/$1/_bulk" --data-binary @-
    done
    send POST "$1/_flush"
    send POST "$1/_refresh"
    send PUT "$1/_settings" '{"routing.allocation.include._name": null}'
}

# INDEX SHARD FROM TO
move() {
    send POST _cluster/reroute "{\"commands\": [{\"move\": {\"index\": \"$1\", \"shard\": $2, \"from_node\": \"$3\", \"to_node\": \"$4\"}}]}"
    settle
}

# The nodes share one real disk, so its figures stay out of the dumps, and a node's use is that of its shards.
import_cluster() {
    local path number=0
    mkdir dumps
    for path in '' '_cat/shards?v&bytes=b' _nodes/settings _cluster/settings _settings _cluster/health; do
        number=$((number + 1))
        call GET "$path" >"dumps/$number"
    done
    "$shardsim" import dumps -o cluster.yaml >import.txt 2>&1
}

# EXPECT FLAG...
advise() {
    import_cluster
    "$shardsim" advise cluster.yaml --set "expect=$1" "${@:2}" --no-report -o advice >advice.txt 2>&1 || {
        cat advice.txt >&2
        return 1
    }
    jq -r '.remedies[0].changes[] | "  advice: " + .' advice/summary.json
    "$shardsim" run advice/remedy.yaml --no-report -o predicted >/dev/null 2>&1
    follow advice/runbook.md
}

follow() {
    local start=$EPOCHREALTIME
    follow_steps "$1"
    printf '  time: %.1f s with the checks, and %.1f s predicted\n' "$(jq -n "$EPOCHREALTIME - $start")" \
        "$(jq .finish_time predicted/summary.json)"
}

# WHAT FILTER: the filter sees a list of the assigned copies, each with data, shard and node.
compare() {
    local real predicted
    real=$(call GET '_cat/shards?format=json' |
        jq -c "map(select(.state == \"STARTED\") | {data: .index, shard: (.shard | tonumber), node}) | $2")
    predicted=$("$shardsim" export predicted --table placement --format json | jq -c "map({data, shard, node}) | $2")
    [[ $real == "$predicted" ]] || {
        printf '%s differ.\n  real: %s\n  predicted: %s\n' "$1" "$real" "$predicted" >&2
        return 1
    }
    echo "  as predicted: $1"
}

same_placement() {
    compare "the nodes of all copies" sort
}

# Where the allocator chooses among equals, only the counts can agree.
same_counts() {
    compare "the counts of copies on the nodes" 'group_by(.node) | map(length) | sort'
}

is_green() {
    [[ $(call GET _cluster/health | jq -r .status) == green ]]
}

# Six slots for six copies, and the last free one is beside its own primary.
stranded_replica() {
    set_cluster persistent cluster.routing.rebalance.enable '"none"'
    make_index capped 3 6 data-1,data-2
    local shard node
    read -r shard node < <(call GET '_cat/shards?format=json' | jq -r 'group_by(.node) | max_by(length)[0] | "\(.shard) \(.node)"')
    send PUT capped/_settings '{"routing.allocation.total_shards_per_node": 2}'
    move capped "$shard" "$node" data-3
    set_cluster persistent $allocation.enable '"none"'
    send PUT capped/_settings '{"number_of_replicas": 1}'
    send POST _cluster/reroute "$(call GET '_cat/shards?format=json' | jq -c '{commands: map(
        select(.node == "data-1" or .node == "data-2")
        | {allocate_replica: {index, shard, node: (if .node == "data-1" then "data-2" else "data-1" end)}})}')"
    settle
    reset_settings
    set_cluster persistent indices.recovery.max_bytes_per_sec '"200kb"'
    is_green && return 1
    advise '[unassigned_copies == 0]' --allow moves
    same_placement
}

disk_skew() {
    call GET '_cat/shards?format=json&bytes=b' | jq 'group_by(.node) | map(map(.store | tonumber) | add) | max / (add / length)'
}

# Every node has four shards, and data-1 has all the large ones.
uneven_disks() {
    set_cluster persistent cluster.routing.rebalance.enable '"none"'
    local number before
    for number in 1 2 3 4; do
        make_index large-$number 1 8 data-1
        make_index small-$number 1 2 data-2
        make_index tiny-$number 1 1 data-3
    done
    reset_settings
    set_cluster persistent indices.recovery.max_bytes_per_sec '"1mb"'
    before=$(disk_skew)
    advise '[disk_skew < 1.35]' --allow moves
    same_placement
    printf '  disk skew: from %.2f to %.2f, and %.2f predicted\n' "$before" "$(disk_skew)" "$(jq .disk_skew predicted/summary.json)"
    jq -e "(.disk_skew - $(disk_skew)) | fabs < 0.02" predicted/summary.json >/dev/null
}

# Allocation was limited for a restart, by a transient setting, and never enabled again.
forgotten_setting() {
    make_index orders 6 24 '*'
    set_cluster persistent indices.recovery.max_bytes_per_sec '"1mb"'
    set_cluster transient $allocation.enable '"primaries"'
    send PUT orders/_settings '{"number_of_replicas": 1}'
    is_green && return 1
    advise '[unassigned_copies == 0]'
    same_counts
}

slow_drain() {
    make_index logs 6 48 '*'
    set_cluster persistent indices.recovery.max_bytes_per_sec '"20kb"'
    set_cluster persistent $allocation.exclude._name '"data-3"'
    advise '[finish_time < 1m]' --allow settings
    same_counts
    [[ $(call GET '_cluster/settings?flat_settings=true') =~ \"(20kb|20480b)\" ]]
    echo "  the recovery rate is put back"
}

# No advice: every kind of request, with an awkward name, and then the way back.
planned_work() {
    local name="it's\$(id)&é%41" path
    path=$(jq -rn --arg name "$name" '$name | @uri')
    make_index "$path" 3 24 '*'
    make_index old 3 1 '*'
    set_cluster persistent $allocation.exclude._name '"gone"'
    import_cluster
    name=$(jq -n --arg name "$name" '$name')
    cat >>cluster.yaml <<END
events:
  - {at: 0, set: {settings: {indices.recovery.max_bytes_per_sec: 1mb, cluster.info.update.interval: 10s,
                             $allocation.disk.watermark.flood_stage: 97.5%, $allocation.balance.threshold: 1.5}}}
  - {at: 0, set: {data: $name, settings: {index.number_of_replicas: 1, index.unassigned.node_left.delayed_timeout: 5m}}}
  - {after: settled, delete_data: {data: old}}
  - {after: settled, force_merge: {data: $name}}
  - {after: settled, create_data: {name: new, shards: 3, copies: 2, settings: {index.priority: 7}}}
  - {after: settled, rolling_restart: {nodes: data-2, down: 15s}}
  - {after: settled, drain: {nodes: data-3}}
END
    "$shardsim" run cluster.yaml --runbook --no-report -o predicted >/dev/null
    follow predicted/runbook.md
    same_counts
    undo_steps predicted/runbook.md
    [[ $(call GET '_cluster/settings?flat_settings=true' | jq -c .persistent) == "{\"$allocation.exclude._name\":\"gone\"}" ]]
    echo "  undone: the cluster's settings are as before"
}

reset_settings() {
    send PUT _cluster/settings '{"persistent": {"*": null}, "transient": {"*": null}}'
    settle
}

start_cluster
echo "OpenSearch $(call GET '' | jq -r .version.number)"
for case in "${cases[@]}"; do
    echo "$case"
    mkdir -p "$results"
    mkdir "$results/$case"
    cd "$results/$case"
    "$case"
    send DELETE '*'
    reset_settings
done
echo "All ended as predicted."
