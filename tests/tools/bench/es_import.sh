#!/usr/bin/env bash
# Times `import` and `check` on generated _cat/shards tables. Usage: es_import.sh SHARDSIM [SHARDS...]; needs GNU time.
set -euo pipefail
program=$1
shift
[ $# -gt 0 ] || set -- 100000 1000000 10000000
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# Indices of 100 shards and 3 copies, with 3,000 copies on each node.
generate() {
    awk -v copies="$((3 * $1))" -v format="$2" 'BEGIN {
        row = format == "text" ? "logs-%d %d %s STARTED 1000 %d 192.0.2.1 node-%d\n" \
            : "{\"index\":\"logs-%d\",\"shard\":\"%d\",\"prirep\":\"%s\",\"state\":\"STARTED\",\"store\":\"%d\",\"node\":\"node-%d\"}"
        for (i = 0; i < copies; i++) {
            if (format == "json") printf i ? "," : "["
            printf row, i / 300, i / 3 % 100, i % 3 ? "r" : "p", 1e9 + i, i % (copies / 3000)
        }
        if (format == "json") print "]"
    }'
}

for format in text json; do
    for shards in "$@"; do
        generate "$shards" "$format" >"$folder/dump"
        env time -o "$folder/import" -f '%U s + %S s, %M KiB' "$program" import "$folder/dump" >"$folder/s.yaml" 2>/dev/null
        env time -o "$folder/check" -f '%U s + %S s, %M KiB' "$program" check "$folder/s.yaml" >/dev/null
        echo "$format, $shards shards: import $(<"$folder/import"); check $(<"$folder/check")"
    done
done
