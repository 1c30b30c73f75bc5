#!/usr/bin/env bash
# Times one sweep on one job and on two. Usage: tests/tools/bench/jobs.sh [PROGRAM [SEEDS]]
set -euo pipefail
root=$(dirname "$0")/../../..
program=${1:-$root/build/shardsim}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

TIMEFORMAT='%R %U %S'
echo "load before: $(cut -d' ' -f1 /proc/loadavg) on $(nproc) cores"
for jobs in 1 2; do
    { time "$program" sweep "$root/tests/cases/speed/scale-out-small.yaml" --no-report -o "$folder/$jobs" \
        --vary cluster.routing.allocation.balance.threshold=1,2,5,10 --seeds "${2:-250}" --jobs "$jobs" \
        >/dev/null 2>&3; } 3>&2 2>>"$folder/times"
done
cmp "$folder/1/summary.json" "$folder/2/summary.json"
awk '{ wall[NR] = $1; printf "%d job(s): %.2f s, %.2f s of CPU\n", NR, $1, $2 + $3 }
     END { printf "two jobs take %.2f of the time of one\n", wall[2] / wall[1] }' "$folder/times"
