"""Pairs the effects of Pawl's plan with LIBERO's predicates, so that each verdict can be scored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# Such as ("in", "milk_1", "basket_1_contain_region"). `held` is the bed's own.
Predicate = tuple[str, ...]

PREDICATES = {"open": "open", "closed": "close", "turned_on": "turnon", "turned_off": "turnoff"}


@dataclass(frozen=True)
class Step:
    kind: str
    # In the instruction's words.
    names: tuple[str, ...]
    predicate: Predicate

    @property
    def effect(self) -> str:
        return f"{self.kind}({', '.join(self.names)})"


def words_for(identifier: str) -> str:
    return re.sub(r"_\d+$", "", identifier).replace("_", " ")


def pair(effects: Sequence[str], goal: Sequence[Predicate]) -> list[Step]:
    """In all four suites, the goal lists its placements in the instruction's order."""
    placements = [predicate for predicate in goal if len(predicate) == 3]
    steps = []
    for effect in effects:
        kind, names = effect.removesuffix(")").split("(", 1)
        if kind == "held":
            predicate: Predicate = ("held", placements[0][1])
        elif kind in PREDICATES:
            stated = [each for each in goal if each[0] == PREDICATES[kind]]
            # A drawer that is opened only to let something in is no part of the goal.
            predicate = stated[0] if stated else (PREDICATES[kind], placements[0][2])
        else:
            predicate = placements.pop(0)
        steps.append(Step(kind, tuple(names.split(", ")), predicate))
    return steps


def watched(steps: Sequence[Step], things: Sequence[str]) -> dict[str, Predicate]:
    """By effect: the plan's own, and the same grasp and placements for every other thing that moves."""
    called = {step.predicate[1]: step.names[0] for step in steps if step.predicate[1] in things}
    for thing in things:
        twins = [other for other in things if words_for(other) == words_for(thing)]
        called.setdefault(thing, words_for(thing) if len(twins) == 1 else thing.replace("_", " "))
    targets = [step for step in steps if len(step.predicate) == 3]
    others = [Step("held", (name,), ("held", thing)) for thing, name in called.items()] + [
        Step(step.kind, (name, step.names[1]), (step.predicate[0], thing, step.predicate[2]))
        for step in targets
        for thing, name in called.items()
        if not step.predicate[2].startswith(thing)
    ]
    return {step.effect: step.predicate for step in [*steps, *others]}
