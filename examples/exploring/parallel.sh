#!/usr/bin/env bash
# Splits a search over GNU parallel's jobs, and merges the results: parallel.sh SHARDS ARGUMENTS...
# With a shared folder, `--sshlogin` in PARALLEL spreads them over machines.
set -euo pipefail
shards=$1
shift
mkdir -p shards
logs=()
for ((shard = 1; shard <= shards; shard++)); do
    logs+=("shards/$shard.sarif")
done
rm -f "${logs[@]}"

# A shard that finds a bug exits with 1. One that fails leaves no log, which `report` then names.
seq "$shards" | parallel --quote heddle explore -j1 --shard "{}/$shards" \
    --out-dir "shards/{}" --sarif "shards/{}.sarif" "$@" >/dev/null || true
heddle report "${logs[@]}"
