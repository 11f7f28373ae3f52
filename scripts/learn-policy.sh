#!/usr/bin/env bash
# Collects demonstrations, trains a small ACT with LeRobot, and scores it. See docs/learned-policy.md.
set -euo pipefail

usage="Usage: LEROBOT_PYTHON=PYTHON $0 FOLDER [collect] [train] [score]"
[[ $# -gt 0 && $1 != -* && -n ${LEROBOT_PYTHON:-} ]] || { echo "$usage" >&2; exit 2; }
root=$(cd "$(dirname "$0")/.." && pwd)
out=$1
shift
[[ $# -gt 0 ]] || set -- collect train score
for stage in "$@"; do
  [[ $stage =~ ^(collect|train|score)$ ]] || { echo "There is no stage $stage. $usage" >&2; exit 2; }
done
: "${DEMONSTRATIONS:=150}" "${STEPS:=5000}" "${EPISODES:=100}" "${FIRST_SEED:=3000}" "${JOBS:=1}"
export OMP_NUM_THREADS=$JOBS

pawl() {
  node "$root/bin/pawl.js" "$@" --config "$root/examples/learned-policy/cell.yaml" --jobs "$JOBS" \
    --set "serving.python=$LEROBOT_PYTHON"
}

collect() {
  pawl collect --format lerobot --skill geometric --episodes "$DEMONSTRATIONS" --first-seed 1 --out "$out/data"
}

train() {
  local saved=$out/act/checkpoints/last/pretrained_model/train_config.json
  if [[ -f $saved ]]; then
    "$LEROBOT_PYTHON" -m lerobot.scripts.lerobot_train --config_path="$saved" --resume=true
    return
  fi
  "$LEROBOT_PYTHON" -m lerobot.scripts.lerobot_train \
    --dataset.repo_id=pawl/demonstrations --dataset.root="$out/data/lerobot" --output_dir="$out/act" \
    --trackio.enable=false --policy.type=act --policy.device=cpu --policy.push_to_hub=false --policy.pretrained_backbone_weights=null \
    --policy.dim_model=128 --policy.n_heads=4 --policy.dim_feedforward=256 --policy.n_encoder_layers=2 \
    --policy.use_vae=false --policy.dropout=0 --policy.chunk_size=8 --policy.n_action_steps=8 \
    --use_policy_training_preset=false --optimizer.type=adamw --optimizer.lr=4e-4 --optimizer.fused=true \
    --optimizer.grad_clip_norm=1 --scheduler.type=cosine_decay_with_warmup --scheduler.peak_lr=4e-4 \
    --scheduler.decay_lr=4e-6 --scheduler.num_warmup_steps=200 --scheduler.num_decay_steps="$STEPS" \
    --steps="$STEPS" --batch_size=16 --num_workers=0 --save_freq=1000 --log_freq=100
}

score() {
  local row name gate skill
  for row in "alone none policy" "pawl evidence policy" "steered evidence steered"; do
    read -r name gate skill <<<"$row"
    # Status 1 is a broken promise, which the table must still show.
    pawl bench --gate "$gate" --skill "$skill" --episodes "$EPISODES" --first-seed "$FIRST_SEED" --json \
      --max-seconds 30 --set recovery.attemptSeconds=6 \
      --set "serving.checkpoint=$out/act/checkpoints/last" >"$out/$name.json" || [[ $? == 1 ]]
  done
  node "$root/bench/compare.js" "$out"/{alone,pawl,steered}.json
}

for stage in "$@"; do "$stage"; done
