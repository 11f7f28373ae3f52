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
  # The checkpoint's own folder, and not the link to the last, so that further training is scored anew.
  pawl bench "$root/examples/learned-policy/grid.yaml" --episodes "$EPISODES" --first-seed "$FIRST_SEED" --out "$out" \
    --set "serving.checkpoint=$(realpath "$out/act/checkpoints/last")"
}

for stage in "$@"; do "$stage"; done
