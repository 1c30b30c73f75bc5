#!/bin/sh
# Time and memory to import and load generated dumps of PD: pd_import.sh PROGRAM [REGIONS...]
set -eu
program=$1
shift
[ $# -gt 0 ] || set -- 100000 1000000 10000000
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# 99 stores, 1,000 regions a table, three peers each, and the keys out of order.
regions() {
    awk -v count="$1" 'BEGIN {
        printf "{\"count\":%d,\"regions\":[\n", count
        for (i = 0; i < count; i++) {
            n = i * 7919 % count
            table = int(n / 1000) + 1
            key = sprintf("748000000000%04XFF%02X5F728000000000FF%08X", int(table / 256), table % 256, n)
            printf "%s{\"id\":%d,\"start_key\":\"%s\",\"end_key\":\"%sFF\",", i ? "," : "", n + 1, key, key
            printf "\"epoch\":{\"conf_ver\":5,\"version\":9},\"peers\":["
            for (p = 0; p < 3; p++) {
                peer = sprintf("{\"id\":%d,\"store_id\":%d,\"role_name\":\"Voter\"}", 3 * n + p, 33 * p + int(33 * rand()) + 1)
                printf "%s%s", p ? "," : "", peer
                if (p == n % 3) leader = peer
            }
            printf "],\"leader\":%s,\"written_bytes\":0,\"read_bytes\":0,\"approximate_size\":%d}\n", leader, 10 + n % 20
        }
        print "]}"
    }'
}

for count in "$@"; do
    regions "$count" >"$folder/region.json"
    echo "$count regions, $(du -m "$folder/region.json" | cut -f1) MiB"
    for command in "import $folder/region.json -o" check; do
        # shellcheck disable=SC2086
        /usr/bin/time -o "$folder/time" -f "  ${command%% *}: %U s user, %S s system, %M KiB" \
            "$program" $command "$folder/cluster.yaml" >"$folder/log" 2>&1 || { cat "$folder/log"; exit 1; }
        cat "$folder/time"
    done
done
