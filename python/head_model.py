"""The verification head: what it computes from frozen features. head_train.py trains and exports it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from torch.nn import functional

# PyTorch is not there when the types are checked.
Tensor = Any
Module: Any = nn.Module

WIDTH = 32
MATCH_WIDTH = 16
HIDDEN = 64
DROPOUT = 0.2


class Member(Module):  # type: ignore[misc]
    """Each name finds its patches in each picture, and what lies there is compared across the pictures."""

    def __init__(self, pictures: int, side: int, features: int, name_features: int, kinds: int) -> None:
        super().__init__()
        self.side = side
        self.patch = nn.Linear(features, WIDTH + MATCH_WIDTH)
        self.query = nn.Linear(name_features, MATCH_WIDTH)
        line = torch.linspace(-1, 1, side)
        y, x = (each.flatten() for each in torch.meshgrid(line, line, indexing="ij"))
        self.register_buffer("places", torch.stack([x, y, x * x, y * y], 1))
        self.place = nn.Parameter(0.5 * torch.randn(pictures, 4, WIDTH))
        self.mix = nn.Linear(pictures * (3 * WIDTH + 3), HIDDEN)
        self.kind = nn.Linear(kinds, 2 * HIDDEN)
        self.out = nn.Linear(HIDDEN, 1)

    def forward(self, patches: Tensor, names: Tensor, kind: Tensor) -> Tensor:
        """Takes [looks, pictures, patches, features], [looks, 2, features] and [looks, kinds]; gives log odds."""
        content, keys = self.patch(patches).split([WIDTH, MATCH_WIDTH], -1)
        content = functional.gelu(content + self.places @ self.place)
        match = torch.einsum("lpnm,lrm->lprn", keys, self.query(names))
        attention = match.softmax(-1)
        found = (attention @ content).flatten(2)
        presence = match.logsumexp(-1) / 4
        grid = attention.reshape(-1, 2, self.side, self.side)
        near = functional.avg_pool2d(grid[:, 1:], 5, 1, 2) * 25
        together = (grid[:, :1] * near).reshape(*presence.shape[:2], -1).sum(-1, keepdim=True)
        summary = torch.cat([found, content.mean(2), presence, together], -1)
        gain, shift = self.kind(kind).chunk(2, -1)
        hidden = self.mix(functional.dropout(summary.flatten(1), DROPOUT, self.training)) * (1 + gain) + shift
        return self.out(functional.gelu(hidden))[:, 0]


class Reducer(Module):  # type: ignore[misc]
    """Frozen features in their few main directions, each of about the same spread."""

    def __init__(self, sample: Tensor, most: int) -> None:
        super().__init__()
        mean = sample.mean(0)
        spreads, directions = torch.linalg.eigh(torch.cov((sample - mean).T, correction=0))
        spreads, directions = spreads[-most:].clamp(min=0), directions[:, -most:]
        # Faint directions are mostly noise, and are not raised as far as the others.
        scales = (spreads + 0.1 * spreads.mean() + 1e-9).rsqrt()
        self.register_buffer("mean", mean)
        self.register_buffer("directions", directions * scales)

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) @ self.directions


def scene_likeness(wholes: Tensor, known: Tensor) -> Tensor:
    """For [views, features] and [known, views, features], the cosines of [known, views]."""
    return (known * wholes).sum(-1)


def name_likeness(names: Tensor, kind: Tensor, known: Tensor, known_kinds: Tensor) -> Tensor:
    """For each known effect, the cosine of the less alike of the two names, or 0 if it is of another kind."""
    return (known * names).sum(-1).amin(-1) * (known_kinds * kind).sum(-1)


class Head(Module):  # type: ignore[misc]
    """What Pawl runs: the members' mean score for one look, and how like their training that look is."""

    def __init__(
        self, members: Sequence[Member], reducers: Sequence[Reducer], afters: Sequence[int], known: Sequence[Tensor]
    ) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.patches, self.names = reducers
        self.afters = list(afters)
        for name, value in zip(("scenes", "effects", "kinds"), known, strict=True):
            self.register_buffer(name, value)

    def forward(self, pictures: Tensor, names: Tensor, kind: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        tokens = pictures.reshape(pictures.shape[0], -1, self.scenes.shape[-1])
        inputs = self.patches(tokens[None, :, 1:]), self.names(names[None]), kind[None]
        return (
            torch.stack([member(*inputs) for member in self.members]).mean(0),
            scene_likeness(tokens[self.afters, 0], self.scenes).amax(0),
            name_likeness(names, kind, self.effects, self.kinds).amax(0, keepdim=True),
        )
