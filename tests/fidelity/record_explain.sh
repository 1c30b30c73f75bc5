#!/bin/sh
# Prints explain.json: what a real OpenSearch says of stuck copies.
#
# Usage: record_explain.sh URL. The cluster must be a scratch one, as its settings are overwritten. It has the nodes data-1 and
# data-2 in zone a and data-3 in zone b, on disks between 10% and 85% full.
set -eu
url=$1
prefix=cluster.routing.allocation

call() {
    curl -fsS -X "$1" -H 'Content-Type: application/json' "$url/$2" ${3:+-d "$3"}
}

set_cluster() {
    [ "$1" = '{}' ] || call PUT _cluster/settings "{\"persistent\": $1}" >/dev/null
}

settle() {
    call POST _cluster/reroute >/dev/null
    call GET '_cluster/health?wait_for_no_relocating_shards=true&wait_for_no_initializing_shards=true&wait_for_events=languid' >/dev/null
}

# NAME SHARDS CLUSTER_SETTINGS INDEX_SETTINGS. The primaries start on data-1. The copy asked about is the first that is
# unassigned, or else the first primary.
record() {
    call PUT logs "{\"settings\": {\"number_of_shards\": $2, \"number_of_replicas\": 0,
                                   \"routing.allocation.require._name\": \"data-1\"}}" >/dev/null
    set_cluster "$3"
    call PUT logs/_settings "$(echo "$4" | jq '.["index.routing.allocation.require._name"] = null')" >/dev/null
    settle
    sleep 12 # a copy is judged by its disk only once a look has seen it there
    shards=$(call GET '_cat/shards/logs?format=json&s=shard,prirep,node')
    copy=$(echo "$shards" | jq '(map(select(.node == null)) + .)[0]
                                | {index, shard: (.shard | tonumber), primary: (.prirep == "p")}')
    call POST _cluster/allocation/explain "$copy" |
        jq -c --arg name "$1" --argjson cluster "$3" --argjson index "$4" --argjson shards "$shards" \
            --arg version "$(call GET '' | jq -r .version.number)" '
            {$name, $version, settings: ($cluster + $index), shard,
             placement: ($shards | group_by(.shard) | map(map(.node))),
             refusals: ([(.node_allocation_decisions[] | .node_name + " " + (.deciders[] | .decider + " " + .decision)),
                         (.current_node.name + " " + (.can_remain_decisions[]? | .decider + " " + .decision))]
                        | map(ascii_downcase) | sort)}'
    call DELETE logs >/dev/null
    set_cluster "$(echo "$3" | jq 'map_values(null)')"
}

set_cluster "{\"$prefix.disk.threshold_enabled\": true, \"cluster.info.update.interval\": \"10s\"}"
sleep 35 # for the cluster manager's next look at the disks
{
    record same_shard 1 '{}' '{"index.number_of_replicas": 3}'
    record filter 1 '{}' '{"index.number_of_replicas": 1, "index.routing.allocation.require.zone": "b"}'
    record forced_awareness 1 \
        "{\"$prefix.awareness.attributes\": \"zone\", \"$prefix.awareness.force.zone.values\": \"a,b,c\"}" \
        '{"index.number_of_replicas": 2}'
    record shard_limit 2 '{}' '{"index.number_of_replicas": 1, "index.routing.allocation.total_shards_per_node": 1}'
    record low_watermark 1 "{\"$prefix.disk.watermark.low\": \"5%\"}" '{"index.number_of_replicas": 1}'
    record enable 1 "{\"$prefix.enable\": \"primaries\"}" '{"index.number_of_replicas": 1}'
    record drain_with_nowhere_to_go 1 \
        "{\"$prefix.exclude.zone\": \"a\", \"$prefix.disk.watermark.low\": \"5%\"}" '{"index.number_of_replicas": 0}'
    record high_watermark 1 "{\"$prefix.disk.watermark.low\": \"5%\", \"$prefix.disk.watermark.high\": \"6%\"}" \
        '{"index.number_of_replicas": 0}'
} | sed '1s/^/[/; $!s/$/,/; $s/$/]/'
