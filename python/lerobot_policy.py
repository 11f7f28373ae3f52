"""A LeRobot checkpoint, with its own pre- and post-processors, as a policy that gives whole chunks."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import torch
from lerobot.configs.policies import PreTrainedConfig
from lerobot.policies.factory import get_policy_class, make_pre_post_processors
from numpy.typing import NDArray

from lerobot_inputs import PROMPT, Input, read_observation

log = logging.getLogger("pawl")


def _refuse_pickle(*_given: object, **_named: object) -> NoReturn:
    raise RuntimeError("it asks for a pickled file, and only safetensors are read")


def _best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def _inputs_of(config: PreTrainedConfig, renames: Mapping[str, str]) -> dict[str, Input]:
    keys = {feature: key for key, feature in renames.items()}
    # SmolVLA and the pi0 family mask a camera that is absent, and fit each picture to their own size.
    masks = hasattr(config, "empty_cameras")
    resizes = any(getattr(config, name, None) for name in ("resize_imgs_with_padding", "image_resolution"))
    inputs = {}
    for name, feature in config.input_features.items():
        shape = tuple(feature.shape)
        inputs[keys.get(name, name)] = (
            Input(name, (*shape[1:], shape[0]), is_picture=True, any_size=resizes, optional=masks and name not in keys)
            if name in config.image_features
            else Input(name, shape, is_picture=False)
        )
    return inputs


class LeRobotPolicy:
    def __init__(self, folder: Path, device: str | None, max_rows: int, *, strict: bool) -> None:
        # Every pickle of weights, a backbone's included, would come through here.
        torch.load = _refuse_pickle
        config = PreTrainedConfig.from_pretrained(folder)
        config.device = device or _best_device()
        # The checkpoint holds the trained backbone, so torchvision need not fetch and unpickle its own.
        if hasattr(config, "pretrained_backbone_weights"):
            config.pretrained_backbone_weights = None
        self._config = config
        self._max_rows = max_rows
        self._policy = get_policy_class(config.type).from_pretrained(folder, config=config, strict=strict)
        self._before, self._after = make_pre_post_processors(
            config, str(folder), preprocessor_overrides={"device_processor": {"device": config.device}}
        )
        renames: dict[str, str] = {}
        for step in self._before.steps:
            if hasattr(step, "rename_map"):
                renames |= step.rename_map
                step.rename_map = {}
        self.inputs = _inputs_of(config, renames)
        if config.n_obs_steps > 1:
            log.warning("This policy looks at its last %d observations. Each will be the newest.", config.n_obs_steps)
        # The first call is the slow one, and a checkpoint that cannot answer is found before anything listens.
        blank = {key: wanted.blank() for key, wanted in self.inputs.items()}
        self.action_shape = self.infer({**blank, PROMPT: "warm up"}).shape

    def metadata(self) -> dict[str, Any]:
        shapes = {key: list(wanted.shape) for key, wanted in self.inputs.items()}
        return {"policy": self._config.type, "inputs": shapes, "actions": list(self.action_shape)}

    def reset(self) -> None:
        for part in (self._policy, self._before, self._after):
            part.reset()

    def infer(self, observation: Mapping[str, Any]) -> NDArray[np.float32]:
        arrays, prompt = read_observation(self.inputs, observation)
        batch: dict[str, Any] = {"task": prompt, "robot_type": ""}
        with torch.inference_mode():
            for name, array in arrays.items():
                tensor = torch.from_numpy(array).to(self._config.device)
                is_picture = name in self._config.image_features
                batch[name] = (tensor.permute(2, 0, 1).contiguous() / 255 if is_picture else tensor).unsqueeze(0)
            chunk = self._after(self._predict(self._before(batch)))
        return np.asarray(chunk[0, : self._max_rows].float().cpu(), np.float32)

    def _predict(self, batch: dict[str, Any]) -> torch.Tensor:
        if self._config.n_obs_steps == 1:
            return _actions_in(self._policy.predict_action_chunk(batch))
        # Calls come a chunk apart, not a step, so earlier ones are no history. After a reset it fills its own.
        self._policy.reset()
        steps = getattr(self._config, "action_chunk_size", None) or self._config.n_action_steps
        return torch.stack([_actions_in(self._policy.select_action(dict(batch))) for _ in range(steps)], dim=1)


def _actions_in(output: object) -> torch.Tensor:
    """Some policies give other predictions beside their actions."""
    return output["action"] if isinstance(output, Mapping) else output
