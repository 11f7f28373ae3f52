"""What a checkpoint wants to be sent, and whether an observation is that."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from openpi_wire import BadObservationError

PROMPT = "prompt"
MAX_PROMPT_CHARACTERS = 2000
MAX_KEY_CHARACTERS = 60


@dataclass(frozen=True)
class Input:
    feature: str
    """The policy's name for it. The key on the wire is the data set's, which training may have renamed."""
    shape: tuple[int, ...]
    """For a picture: height, width, channels."""
    is_picture: bool
    any_size: bool = False
    optional: bool = False

    def blank(self) -> NDArray[Any]:
        return np.zeros(self.shape, np.uint8 if self.is_picture else np.float32)

    def read(self, key: str, value: object) -> NDArray[Any]:
        """Gives a copy: a picture as height, width, channels, and anything else as float32."""
        wanted = f"{key} must be {'uint8' if self.is_picture else 'finite numbers'} of shape {list(self.shape)}"
        if not isinstance(value, np.ndarray):
            raise BadObservationError(f"{wanted}, and is not an array")
        wrong = BadObservationError(f"{wanted}, not {value.dtype} of shape {list(value.shape)}")
        if not self.is_picture:
            if value.shape != self.shape:
                raise wrong
            if not np.isfinite(value).all():
                raise BadObservationError(f"{wanted}, and holds NaN or infinity")
            return value.astype(np.float32)
        if value.dtype == np.uint8 and value.ndim == 3 and value.size > 0:
            for picture in (value, value.transpose(1, 2, 0)):
                if picture.shape == self.shape or (self.any_size and picture.shape[2] == self.shape[2]):
                    return picture.copy()
        raise wrong


def read_observation(
    inputs: Mapping[str, Input], observation: Mapping[str, Any]
) -> tuple[dict[str, NDArray[Any]], str]:
    """Gives the arrays by the policy's names, and the prompt."""
    # A misspelt camera must not pass for one that was left out.
    unknown = [key for key in observation if key != PROMPT and key not in inputs]
    missing = [key for key, wanted in inputs.items() if key not in observation and not wanted.optional]
    if unknown or missing:
        found = f"lacks {missing[0]}" if missing else f"has the unknown key {str(unknown[0])[:MAX_KEY_CHARACTERS]}"
        raise BadObservationError(f"The observation {found}. The checkpoint takes {', '.join(inputs)}")
    pictures = [key for key, wanted in inputs.items() if wanted.is_picture]
    if pictures and not any(key in observation for key in pictures):
        raise BadObservationError(f"The observation has no picture. The checkpoint takes {', '.join(pictures)}")
    prompt = observation.get(PROMPT, "")
    if not isinstance(prompt, str) or len(prompt) > MAX_PROMPT_CHARACTERS:
        raise BadObservationError(f"{PROMPT} must be text of at most {MAX_PROMPT_CHARACTERS} characters")
    arrays = {
        wanted.feature: wanted.read(key, observation[key]) for key, wanted in inputs.items() if key in observation
    }
    return arrays, prompt
