#!/usr/bin/env bash
# Runs a grid as a Slurm job array, and merges its shards in a job that waits for them. Submit it again to resume.
#   slurm-grid.sh SHARDS GRID [flags for pawl bench]
# Every node must see this folder and `pawl`, or $PAWL. Slurm's own variables, such as SBATCH_PARTITION, apply.
set -euo pipefail

[[ $# -ge 2 && $1 =~ ^[1-9][0-9]*$ ]] || { echo "Usage: $0 SHARDS GRID [flags for pawl bench]" >&2; exit 2; }
shards=$1
shift
pawl=${PAWL:-pawl}
cores=${CORES_PER_SHARD:-1}

# A grid that cannot be read is refused here, and not in the queue. Flags may supply what it lacks.
[[ $# -gt 1 ]] || "$pawl" check "$1"
bench=$(printf '%q ' "$pawl" bench "$@")
array=$(sbatch --parsable --job-name=pawl-bench --array="1-$shards" --cpus-per-task="$cores" <<END
#!/usr/bin/env bash
exec $bench --jobs $cores --shard "\$SLURM_ARRAY_TASK_ID/$shards"
END
)
# After any ending: a shard exits with 1 for a crashed episode, which the report must still show.
merge=$(sbatch --parsable --job-name=pawl-merge --dependency="afterany:${array%%;*}" <<END
#!/usr/bin/env bash
exec $bench --merge
END
)
echo "The shards are job ${array%%;*}. Job ${merge%%;*} merges them, and its exit status is the grid's."
