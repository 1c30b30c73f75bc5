#!/usr/bin/env bash
# usage: run.sh BUILD TARGET SECONDS [FLAG]...
# Fuzzes one target of a SHARDSIM_FUZZ build. Its corpus and what it finds are kept in BUILD/runs/TARGET.
set -euo pipefail
build=$(realpath -- "$1") target=$2 seconds=$3
work=$build/runs/$target
cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../../.."
mkdir -p "$work"/{corpus,samples,tmp}

# One input made of several files.
sample() {
    local file
    for file in "${@:2}"; do
        cat -- "$file"
        printf '\f'
    done >"$work/samples/$1"
}

# One input for each line.
sample_lines() {
    sort -u | awk -v folder="$work/samples" '{ file = folder "/" NR; printf "%s", $0 >file; close(file) }'
}

dumps=tests/cases/dumps/relocating
case $target in
units)
    longest=128 sources=(sim/util/units.c)
    grep -rohE '\b[0-9.]+[a-z%][a-z0-9/]*' scenarios | sample_lines
    ;;
expect)
    longest=400 sources=(analysis/metrics/*.c)
    grep -rohE '[a-z_.0-9-]+ [<>=!]=? [^],#"]+' scenarios tests/results/expect.c | sample_lines
    ;;
csv | faults)
    longest=1000 sources=(models/scenario/timeseries/*.c sim/util/units.c)
    ;;
scenario)
    longest=3000 sources=(models/scenario/{.,yaml,schema,compose,sections}/*.c models/{elasticsearch/settings,pd/config}/*.c)
    find scenarios tests/cases -name '*.yaml' -size -3000c | while read -r file; do
        sample "${file//\//-}" "$file"
    done
    ;;
elastic)
    longest=6000 sources=(models/import/{elasticsearch,table}/*.c)
    for table in "$dumps"/cat_*; do
        sample "${table##*/}" "$table"
    done
    sample tables "$dumps"/cat_*_v.txt "$dumps"/{cluster,index}_settings.json
    ;;
pd)
    longest=8000 sources=(models/import/pd/*.c)
    for reply in tests/cases/pd-dump/*; do
        sample "${reply##*/}" "$reply"
    done
    sample all tests/cases/pd-dump/*
    ;;
*)
    echo "There is no fuzz target called \"$target\"." >&2
    exit 2
    ;;
esac

# The words that a parser looks for are the short strings of its source.
grep -hv '^#' "${sources[@]}" | LC_ALL=C grep -oE '"[!#-[^-~]{1,60}"' | sort -u >"$work/dictionary"

shopt -s nullglob
# ASan's default quarantine alone would take up half of the memory limit. GLib's fatal messages end in SIGTRAP.
export ASAN_OPTIONS=quarantine_size_mb=32:handle_sigtrap=1 UBSAN_OPTIONS=print_stacktrace=1
export TMPDIR=$work/tmp G_SLICE=always-malloc
exec "$build/tests/tools/fuzz/fuzz_$target" "$work"/{corpus,samples} tests/tools/fuzz/*/"$target"/ -dict="$work/dictionary" \
    -max_len="$longest" -max_total_time="$seconds" -timeout=10 -rss_limit_mb=1024 -artifact_prefix="$work/" \
    -print_final_stats=1 "${@:4}"
