"""Trains a head on cached features, for `pawl train head`. It reads job.json in a folder, and writes beside it."""

import argparse
import json
import math
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from head_model import Head, Member, Reducer, Tensor, name_likeness, scene_likeness

OPSET = 18
PATCH_FEATURES = 128
NAME_FEATURES = 32
SAMPLED_PICTURES = 400
KNOWN_SCENES = 160
KNOWN_EFFECTS = 256
BATCH = 16
EPOCHS = 30
STEPS = (300, 4000)
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.05
NOISE = 0.3
SMOOTHING = 0.01


def read(file: str) -> Tensor:
    return torch.from_numpy(np.fromfile(file, dtype=np.float32))


def token_length(picture: Tensor) -> int:
    """Each token is of unit length, so their squares add up to their number."""
    return int(len(picture) // round(float(picture.double().square().sum())))


def spread_out(vectors: Tensor, most: int) -> Tensor:
    """The indices of up to so many that differ, each the furthest from those before it."""
    chosen, gaps = [0], (vectors - vectors[0]).norm(dim=1)
    while len(chosen) < most and gaps.max() > 1e-4:
        chosen.append(int(gaps.argmax()))
        gaps = gaps.minimum((vectors - vectors[chosen[-1]]).norm(dim=1))
    return torch.tensor(chosen)


def numbered(rows: Sequence[Sequence[str]]) -> tuple[list[str], Tensor]:
    """The distinct files, and the rows as indices into them."""
    index: dict[str, int] = {}
    numbers = [[index.setdefault(file, len(index)) for file in row] for row in rows]
    return list(index), torch.tensor(numbers)


class Looks:
    """A job's looks in memory. Pictures that looks share are held once, reduced and at half precision."""

    def __init__(self, job: dict[str, Any]) -> None:
        looks = job["looks"]
        files, self.pictures = numbered([look["pictures"] for look in looks])
        self.picture_length = len(read(files[0]))
        length = token_length(read(files[0]))
        sample = [read(files[i]).reshape(-1, length)[1:] for i in torch.randperm(len(files))[:SAMPLED_PICTURES]]
        patches = Reducer(torch.cat(sample), PATCH_FEATURES)
        self.patches = torch.empty(len(files), *patches(sample[0]).shape, dtype=torch.float16)
        wholes = torch.empty(len(files), length)
        for index, file in enumerate(files):
            tokens = read(file).reshape(-1, length)
            wholes[index], self.patches[index] = tokens[0], patches(tokens[1:])
        self.wholes = wholes[self.pictures[:, job["afters"]]]

        files, numbers = numbered([look["names"] for look in looks])
        vectors = torch.stack([read(file) for file in files])
        names = Reducer(vectors, min(NAME_FEATURES, max(len(files) - 1, 1)))
        self.names, self.reduced_names = vectors[numbers], names(vectors)[numbers]
        self.reducers = patches, names

        self.kinds = torch.tensor([[float(look["kind"] == kind) for kind in job["kinds"]] for look in looks])
        self.labelled = torch.tensor([look["isSo"] is not None for look in looks])
        self.is_so = torch.tensor([look["isSo"] is True for look in looks])
        self.folds = torch.tensor([look["fold"] for look in looks])

    def inputs(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.patches[self.pictures[rows]].float(), self.reduced_names[rows], self.kinds[rows]

    def known(self, among: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Samples of the scenes that these looks show, and of the effects that are true in them."""
        scenes = self.wholes[among]
        true = among & self.is_so if (among & self.is_so).any() else among
        effects = spread_out(torch.cat([self.names[true].flatten(1), self.kinds[true]], 1), KNOWN_EFFECTS)
        return scenes[spread_out(scenes.flatten(1), KNOWN_SCENES)], self.names[true][effects], self.kinds[true][effects]


def train(looks: Looks, rows: Tensor) -> Member:
    patches, names, kinds = looks.inputs(rows[:1])
    member = Member(patches.shape[1], math.isqrt(patches.shape[2]), patches.shape[3], names.shape[2], kinds.shape[1])
    steps = min(max(EPOCHS * len(rows) // BATCH, STEPS[0]), STEPS[1])
    optimiser = torch.optim.AdamW(member.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    # True and false looks are drawn equally often, so that a score of 0 is even odds.
    is_so = looks.is_so[rows]
    weights = torch.where(is_so, 1 / is_so.sum().clamp(min=1), 1 / (~is_so).sum().clamp(min=1))
    for _ in range(steps):
        batch = rows[torch.multinomial(weights, BATCH, replacement=True)]
        patches, names, kinds = looks.inputs(batch)
        # The same for all of a picture's patches, as a change of light would be.
        patches += NOISE * torch.randn(*patches.shape[:2], 1, patches.shape[3])
        wanted = torch.where(looks.is_so[batch], 1 - SMOOTHING, SMOOTHING)
        loss = functional.binary_cross_entropy_with_logits(member(patches, names, kinds), wanted)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(member.parameters(), 1)
        optimiser.step()
        schedule.step()
    member.eval()
    return member


def reading(looks: Looks, row: int, member: Member, known: Sequence[Tensor]) -> dict[str, Any]:
    with torch.no_grad():
        return {
            "score": float(member(*looks.inputs(torch.tensor([row])))),
            "sceneLikeness": scene_likeness(looks.wholes[row], known[0]).amax(0).tolist(),
            "nameLikeness": float(name_likeness(looks.names[row], looks.kinds[row], known[1], known[2]).max()),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    torch.manual_seed(job["seed"])
    torch.set_num_threads(job["threads"])
    looks = Looks(job)

    # Each member leaves out one fold, so every look is read by one that never saw its episode.
    members, readings = [], {}
    for fold in range(job["folds"]):
        print(f"Training {fold + 1} of {job['folds']}", file=sys.stderr, flush=True)
        training = looks.labelled & (looks.folds != fold)
        members.append(train(looks, training.nonzero()[:, 0]))
        known = looks.known(training)
        for row in (looks.folds == fold).nonzero()[:, 0].tolist():
            readings[row] = reading(looks, row, members[-1], known)

    head = Head(members, looks.reducers, job["afters"], looks.known(looks.labelled)).eval()
    # Tracing warns of every shape that it fixes, and all of them are fixed.
    warnings.simplefilter("ignore")
    with torch.no_grad():
        torch.onnx.export(
            head,
            (torch.zeros(looks.pictures.shape[1], looks.picture_length), looks.names[0], looks.kinds[0]),
            str(folder / "head.onnx"),
            input_names=["pictures", "names", "kind"],
            output_names=["score", "sceneLikeness", "nameLikeness"],
            opset_version=OPSET,
            dynamo=False,
        )
    trained = {
        "parameters": sum(values.numel() for values in head.state_dict().values()),
        "readings": [readings[row] for row in range(len(readings))],
    }
    (folder / "trained.json").write_text(json.dumps(trained), encoding="utf-8")


if __name__ == "__main__":
    main()
