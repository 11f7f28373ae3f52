"""Trains a head on cached features, for `pawl train head`. It reads job.json in a folder, and writes beside it."""

import argparse
import json
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from head_model import (
    COLOURS,
    Head,
    Member,
    Reducer,
    Tensor,
    colour_directions,
    main_directions,
    name_likeness,
    scene_likeness,
    unpack,
)

OPSET = 18
PATCH_FEATURES = 96
# DINOv2 was trained to disregard colour, so each patch's own is put beside its features.
FEATURE_GAIN = 0.3
COLOUR_GAIN = 2
NAME_FEATURES = 32
SAMPLED_PICTURES = 400
KNOWN_SCENES = 160
KNOWN_EFFECTS = 256
BATCH = 16
EPOCHS = 18
STEPS = (400, 4000)
LEARNING_RATE = 1e-2
WEIGHT_DECAY = 0.05
SMOOTHING = 0.01


def read(file: str) -> Tensor:
    return torch.from_numpy(np.fromfile(file, dtype=np.float32))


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
        self.side = int(read(files[0])[0])
        sampled = torch.stack([read(files[i]) for i in torch.randperm(len(files))[:SAMPLED_PICTURES]])
        sample = unpack(sampled, self.side)[1].flatten(0, 1)
        features = FEATURE_GAIN * main_directions(sample[:, :-COLOURS], PATCH_FEATURES)
        patches = Reducer(sample, torch.block_diag(features, COLOUR_GAIN * colour_directions(sample[:, -COLOURS:])))
        self.patches = torch.empty(len(files), self.side**2, patches.directions.shape[1], dtype=torch.float16)
        wholes = torch.empty(len(files), len(features))
        for index, file in enumerate(files):
            whole, own = unpack(read(file)[None], self.side)
            wholes[index], self.patches[index] = whole[0], patches(own[0])
        self.wholes = wholes[self.pictures[:, job["afters"]]]

        files, numbers = numbered([look["names"] for look in looks])
        vectors = torch.stack([read(file) for file in files])
        directions = main_directions(vectors, min(NAME_FEATURES, max(len(files) - 1, 1)))
        names = Reducer(vectors, 0 * directions if job.get("anyThing") else directions)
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
    member = Member(patches.shape[1], looks.side, patches.shape[3], names.shape[2], kinds.shape[1])
    steps = min(max(EPOCHS * len(rows) // BATCH, STEPS[0]), STEPS[1])
    optimiser = torch.optim.AdamW(member.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    # True and false looks are drawn equally often, so that a score of 0 is even odds.
    is_so = looks.is_so[rows]
    weights = torch.where(is_so, 1 / is_so.sum().clamp(min=1), 1 / (~is_so).sum().clamp(min=1))
    # A rare effect gets more than its share, but not so much that its few looks are learned by heart.
    weights /= (looks.kinds[rows] @ looks.kinds[rows].sum(0)).sqrt()
    for _ in range(steps):
        batch = rows[torch.multinomial(weights, BATCH, replacement=True)]
        wanted = torch.where(looks.is_so[batch], 1 - SMOOTHING, SMOOTHING)
        loss = functional.binary_cross_entropy_with_logits(member(*looks.inputs(batch)), wanted)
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
