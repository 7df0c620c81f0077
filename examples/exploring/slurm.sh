#!/usr/bin/env bash
# One shard of a search, as a task of a Slurm job array. In a folder that the nodes share:
#     sbatch --wait --array=1-8 slurm.sh ARGUMENTS...
#     heddle report shards/*.sarif
#SBATCH --job-name=heddle
#SBATCH --cpus-per-task=1
#SBATCH --signal=B:TERM@30
set -euo pipefail
mkdir -p shards
# Slurm's signal before the time limit has heddle write what it has found.
exec heddle explore -j"$SLURM_CPUS_PER_TASK" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_MAX" \
    --out-dir "shards/$SLURM_ARRAY_TASK_ID" --sarif "shards/$SLURM_ARRAY_TASK_ID.sarif" "$@"
