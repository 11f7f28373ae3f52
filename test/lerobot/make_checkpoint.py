"""Saves a tiny untrained policy as LeRobot's training would, and prints what LeRobot itself makes of one observation.

Arguments: the policy's type, the folder to write, and a JSON file with `pictures` (files by key), `state` and `prompt`.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lerobot.configs.types import FeatureType, PolicyFeature
from lerobot.policies.factory import get_policy_class, make_policy_config, make_pre_post_processors
from lerobot.policies.utils import prepare_observation_for_inference
from PIL import Image

ROWS = 12
TINY: dict[str, dict[str, Any]] = {
    "act": {"dim_model": 32, "n_heads": 2, "dim_feedforward": 32, "n_encoder_layers": 1, "n_vae_encoder_layers": 1},
    "smolvla": {
        "num_vlm_layers": 2,
        "num_steps": 1,
        "resize_imgs_with_padding": (128, 128),
    },
}


def main() -> None:
    kind, folder, given = sys.argv[1], Path(sys.argv[2]), json.loads(Path(sys.argv[3]).read_text())
    pictures = {key: np.array(Image.open(file).convert("RGB")) for key, file in given["pictures"].items()}
    state = np.array(given["state"], np.float32)
    # Fine-tuning a base model often renames the data set's cameras to the model's.
    renames = {key: f"observation.images.camera{index + 1}" for index, key in enumerate(pictures)}
    inputs = {renames[key]: PolicyFeature(FeatureType.VISUAL, (3, *rgb.shape[:2])) for key, rgb in pictures.items()}
    config = make_policy_config(
        kind,
        input_features={**inputs, "observation.state": PolicyFeature(FeatureType.STATE, state.shape)},
        output_features={"action": PolicyFeature(FeatureType.ACTION, state.shape)},
        chunk_size=ROWS,
        n_action_steps=ROWS,
        device="cpu",
        **TINY[kind],
        **({"pretrained_backbone_weights": None} if kind == "act" else {}),
    )
    torch.manual_seed(0)
    policy = get_policy_class(kind)(config).eval()
    colours = {"mean": torch.full((3, 1, 1), 0.4), "std": torch.full((3, 1, 1), 0.2)}
    stats = {
        **dict.fromkeys(inputs, colours),
        "observation.state": {"mean": torch.full(state.shape, 3.0), "std": torch.full(state.shape, 20.0)},
        "action": {"mean": torch.from_numpy(state), "std": torch.full(state.shape, 0.5)},
    }
    before, after = make_pre_post_processors(config, dataset_stats=stats)
    next(step for step in before.steps if hasattr(step, "rename_map")).rename_map = renames
    if kind == "act":
        # As every trained ACT states. To honour it would be to download a pickle.
        config.pretrained_backbone_weights = "ResNet18_Weights.IMAGENET1K_V1"
    for part in (policy, before, after):
        part.save_pretrained(folder)

    def step() -> list[float]:
        arrays = {**pictures, "observation.state": state}
        batch = prepare_observation_for_inference(arrays, torch.device("cpu"), given["prompt"])
        return list(after(policy.select_action(before(batch)))[0].tolist())

    print(json.dumps([step() for _ in range(ROWS)]))


if __name__ == "__main__":
    main()
