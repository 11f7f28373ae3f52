"""The verification head: what it computes from frozen features. head_train.py trains and exports it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from torch.nn import functional

# PyTorch is not there when the types are checked.
Tensor = Any
Module: Any = nn.Module

WIDTH = 16
STATES = 2
PICTURE_DROPOUT = 0.2
COLOURS = 3


class Member(Module):  # type: ignore[misc]
    """Looks in each picture for a patch that both shows the named thing and is as the effect wants it.

    What a name looks like is learned once for all effects, and what an effect looks like once for all names. That is
    why a few hundred looks are enough.
    """

    def __init__(self, pictures: int, side: int, features: int, name_features: int, kinds: int) -> None:
        super().__init__()
        self.side = side
        self.query = nn.Linear(name_features, features)
        # From random first weights, a name sometimes settles on the wrong patches for good.
        for values in self.query.parameters():
            nn.init.zeros_(values)
        self.patch = nn.Linear(features, WIDTH)
        self.picture = nn.Linear(features, WIDTH, bias=False)
        line = torch.linspace(-1, 1, side)
        y, x = (each.flatten() for each in torch.meshgrid(line, line, indexing="ij"))
        self.register_buffer("places", torch.stack([x, y, x * x, y * y, torch.ones_like(x)], 1))
        self.place = nn.Parameter(0.5 * torch.randn(pictures, 5, WIDTH))
        self.target = nn.Parameter(0.3 * torch.randn(2, WIDTH))
        self.states = nn.Parameter(0.2 * torch.randn(kinds, WIDTH, STATES))
        self.weights = nn.Parameter(torch.zeros(kinds, pictures, STATES))
        self.bias = nn.Parameter(torch.zeros(kinds))

    def forward(self, patches: Tensor, names: Tensor, kind: Tensor) -> Tensor:
        """Takes [looks, pictures, patches, features], [looks, 2, features] and [looks, kinds]; gives log odds."""
        # Few patches show any one thing, so each starts out as unlikely to.
        thing, target = (torch.einsum("lpnf,lrf->lprn", patches, self.query(names)) - 2).unbind(2)
        grid = target.sigmoid().reshape(-1, 1, self.side, self.side)
        near = torch.stack([functional.avg_pool2d(grid, reach, 1, reach // 2) for reach in (3, 7)], -1)
        around = self.places @ self.place + near.reshape(*thing.shape, 2) @ self.target
        hidden = functional.relu(self.patch(patches) + self.picture(patches.mean(2, keepdim=True)) + around)
        states = hidden @ torch.einsum("lk,kws->lws", kind, self.states)[:, None]
        found = (log_chance(thing)[..., None] + log_chance(states)).logsumexp(2)
        weights = functional.softplus(torch.einsum("lk,kps->lps", kind, self.weights)) / 4
        weights = weights * functional.dropout(torch.ones_like(weights[..., :1]), PICTURE_DROPOUT, self.training)
        return (weights * found).sum((1, 2)) + 3 * (kind * self.bias).sum(1)


def log_chance(odds: Tensor) -> Tensor:
    """`logsigmoid` is exported as the logarithm of a sigmoid, which is minus infinity for a sure no."""
    return -functional.softplus(-odds)


def main_directions(sample: Tensor, most: int) -> Tensor:
    """A matrix that keeps the few directions in which the sample varies most, each with about the same spread."""
    spreads, directions = torch.linalg.eigh(torch.cov(sample.T, correction=0))
    spreads = spreads[-most:].clamp(min=0)
    # Faint directions are mostly noise, and are not raised as far as the others.
    return directions[:, -most:] * (spreads + 0.1 * spreads.mean() + 1e-9).rsqrt()


def colour_directions(sample: Tensor) -> Tensor:
    """From red, green and blue to three tints and the brightness, since a table varies mostly in brightness."""
    parts = torch.eye(COLOURS) - 1 / COLOURS, torch.full((COLOURS, 1), 1 / COLOURS)
    return torch.cat([part / ((sample - sample.mean(0)) @ part).std().clamp(min=0.01) for part in parts], 1)


class Reducer(Module):  # type: ignore[misc]
    def __init__(self, sample: Tensor, directions: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", sample.mean(0))
        self.register_buffer("directions", directions)

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) @ self.directions


def unpack(pictures: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """From rows as src/models/head/encoders.ts lays them out, each picture's token and its patches with colours."""
    tokens = pictures[:, 1:].reshape(pictures.shape[0], 1 + side * side, -1)
    return tokens[:, 0, :-COLOURS], tokens[:, 1:]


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
        wholes, patches = unpack(pictures, self.members[0].side)
        inputs = self.patches(patches[None]), self.names(names[None]), kind[None]
        return (
            torch.stack([member(*inputs) for member in self.members]).mean(0),
            scene_likeness(wholes[self.afters], self.scenes).amax(0),
            name_likeness(names, kind, self.effects, self.kinds).amax(0, keepdim=True),
        )
