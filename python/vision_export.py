"""Exports a vision model's weights to ONNX, for `pawl models`. It reads one folder and downloads nothing."""

import argparse
import json
import shutil
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import transformers

OPSET = 18
DINOV2_SIDE_PIXELS = 224

Settings = dict[str, Any]


def export(
    model: Any,  # noqa: ANN401
    forward: Callable[..., Any],
    inputs: Mapping[str, Any],
    outputs: Sequence[str],
    file: Path,
    free_axes: Mapping[str, Mapping[int, str]] | None = None,
) -> None:
    print(f"Exporting {file.name}", file=sys.stderr, flush=True)
    part = torch.nn.Module()
    part.model = model
    part.forward = forward
    with torch.no_grad():
        torch.onnx.export(
            part.eval(),
            tuple(inputs.values()),
            str(file),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=free_axes,
            opset_version=OPSET,
            dynamo=False,
        )


def load(kind: Any, source: Path, **options: object) -> Any:  # noqa: ANN401
    """Never a pickle, which could run code. A weight that the file lacks would silently be random."""
    model, found = kind.from_pretrained(
        source, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **options
    )
    if found["missing_keys"]:
        sys.exit(f"{source} lacks weights that a {kind.__name__} needs, such as {min(found['missing_keys'])}.")
    return model.eval()


def picture(height: int, width: int) -> Mapping[str, Any]:
    return {"pixels": torch.zeros(1, 3, height, width)}


def copy_tokenizer(source: Path, out: Path) -> None:
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(source / name, out / name)


def dinov2(source: Path, out: Path) -> Settings:
    model = load(transformers.Dinov2Model, source)
    side = DINOV2_SIDE_PIXELS
    export(model, lambda pixels: model(pixels).last_hidden_state, picture(side, side), ["tokens"], out / "image.onnx")
    return {"sidePixels": side}


def siglip(source: Path, out: Path) -> Settings:
    model = load(transformers.SiglipModel, source)
    side, tokens = model.config.vision_config.image_size, model.config.text_config.max_position_embeddings
    sight, words = model.vision_model, model.text_model
    export(sight, lambda pixels: sight(pixels).pooler_output, picture(side, side), ["vector"], out / "image.onnx")
    ids = {"ids": torch.ones(1, tokens, dtype=torch.int64)}
    export(words, lambda ids: words(ids).pooler_output, ids, ["vector"], out / "text.onnx")
    copy_tokenizer(source, out)
    return {
        "sidePixels": side,
        "tokens": tokens,
        "padId": transformers.AutoTokenizer.from_pretrained(source).pad_token_id,
        "logitScale": model.logit_scale.exp().item(),
        "logitBias": model.logit_bias.item(),
    }


def detr(source: Path, out: Path) -> Settings:
    model = load(transformers.DetrForObjectDetection, source, attn_implementation="eager")
    size = transformers.DetrImageProcessor.from_pretrained(source).size

    def forward(pixels: Any) -> Any:  # noqa: ANN401
        found = model(pixels)
        return found.logits, found.pred_boxes

    free = {"pixels": {2: "height", 3: "width"}}
    export(model, forward, picture(192, 256), ["logits", "boxes"], out / "detector.onnx", free)
    return {
        "shortSidePixels": size["shortest_edge"],
        "longSidePixels": size["longest_edge"],
        "labels": [model.config.id2label[index] for index in range(model.config.num_labels)],
    }


def phrase_blocks(ids: Any, special_tokens: Any) -> tuple[Any, Any]:  # noqa: ANN401
    """Which tokens share a phrase, and each one's place in it. The model's own way uses operators that ONNX lacks."""
    ends = (ids[..., None] == special_tokens).long().sum(-1)
    phrase = ends.cumsum(1) - ends
    closed = phrase < ends.sum(1, keepdim=True)
    place = torch.arange(ids.shape[1])
    shared = ((phrase[:, :, None] == phrase[:, None, :]) & closed[:, None, :]) | (place[:, None] == place)
    return shared, (shared & (place < place[:, None])).long().sum(-1)


def grounding_dino(source: Path, out: Path) -> Settings:
    model = load(transformers.GroundingDinoForObjectDetection, source, disable_custom_kernels=True)
    # Its backbone's windows fix the shape, so every picture is padded to one of 4 by 3.
    height = transformers.GroundingDinoImageProcessor.from_pretrained(source).size["shortest_edge"]
    width, tokens = height * 4 // 3, model.config.max_text_len
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)

    def forward(pixels: Any, inside: Any, ids: Any) -> Any:  # noqa: ANN401
        said = (ids != tokenizer.pad_token_id).long()
        found = model(pixel_values=pixels, pixel_mask=inside, input_ids=ids, attention_mask=said)
        # Padding scores minus infinity.
        return found.logits.clamp(min=-1e4), found.pred_boxes

    inputs = {
        **picture(height, width),
        "inside": torch.ones(1, height, width, dtype=torch.int64),
        "ids": tokenizer("object.", padding="max_length", max_length=tokens, return_tensors="pt").input_ids,
    }
    sample = torch.nn.functional.grid_sample
    with (
        mock.patch(f"{type(model).__module__}.generate_masks_with_special_tokens_and_transfer_map", phrase_blocks),
        # Tracing makes the grid 64-bit, which ONNX Runtime cannot sample with.
        mock.patch("torch.nn.functional.grid_sample", lambda values, grid, **how: sample(values, grid.float(), **how)),
    ):
        export(model, forward, inputs, ["logits", "boxes"], out / "detector.onnx")
    copy_tokenizer(source, out)
    return {"widthPixels": width, "heightPixels": height, "tokens": tokens, "padId": tokenizer.pad_token_id}


def sam(source: Path, out: Path) -> Settings:
    model = load(transformers.SamModel, source)
    side = model.config.vision_config.image_size
    cells = side // model.config.vision_config.patch_size

    def decode(encoding: Any, box: Any) -> Any:  # noqa: ANN401
        found = model(image_embeddings=encoding, input_boxes=box, multimask_output=True)
        return found.pred_masks, found.iou_scores

    encoding = torch.zeros(1, model.config.vision_config.output_channels, cells, cells)
    prompt = {"encoding": encoding, "box": torch.tensor([[[0.0, 0.0, 9.0, 9.0]]])}
    export(model, decode, prompt, ["masks", "scores"], out / "decoder.onnx")
    export(model, model.get_image_embeddings, picture(side, side), ["encoding"], out / "encoder.onnx")
    return {"sidePixels": side}


FAMILIES = {"dinov2": dinov2, "siglip": siglip, "detr": detr, "grounding-dino": grounding_dino, "sam": sam}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("source", type=Path, help="a folder as the hub has it, with model.safetensors")
    parser.add_argument("out", type=Path, help="an empty folder")
    arguments = parser.parse_args()
    # Tracing warns of every shape that it fixes. `npm run test:models` shows whether the result is right.
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    colours = json.loads((arguments.source / "preprocessor_config.json").read_text(encoding="utf-8-sig"))
    settings = FAMILIES[arguments.family](arguments.source, arguments.out)
    report = {
        "settings": {"mean": colours["image_mean"], "std": colours["image_std"], **settings},
        "exportedWith": {name: version(name) for name in ("torch", "transformers", "onnx")},
    }
    (arguments.out / "export.json").write_text(json.dumps(report), encoding="utf-8")


if __name__ == "__main__":
    main()
