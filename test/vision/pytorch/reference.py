"""Runs a model as transformers' documentation does, and saves what each of Pawl's graphs should take and give."""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

weights, picture, question, out = sys.argv[1], sys.argv[2], json.loads(sys.argv[3]), Path(sys.argv[4])
image = Image.open(picture).convert("RGB")
Json = dict[str, Any]


def saved(graph: str, tensors: Json) -> Json:
    described = {}
    for name, tensor in tensors.items():
        values = tensor.float() if tensor.is_floating_point() else tensor
        file = out / f"{graph}.{name}"
        values.numpy().tofile(file)
        described[name] = {"file": str(file), "dims": list(values.shape), "whole": not values.is_floating_point()}
    return described


def graph(name: str, inputs: Json, outputs: Json) -> Json:
    return {"name": name, "inputs": saved(name, inputs), "outputs": saved(name, outputs)}


def dinov2() -> Json:
    # Pawl's callers crop for themselves.
    processor = transformers.AutoImageProcessor.from_pretrained(weights, do_center_crop=False)
    pixels = processor(images=image, size={"height": 224, "width": 224}, return_tensors="pt").pixel_values
    tokens = transformers.AutoModel.from_pretrained(weights)(pixels).last_hidden_state
    return {"graphs": [graph("image.onnx", {"pixels": pixels}, {"tokens": tokens})]}


def siglip() -> Json:
    processor = transformers.AutoProcessor.from_pretrained(weights)
    inputs = processor(images=image, text=question["texts"], padding="max_length", return_tensors="pt")
    found = transformers.AutoModel.from_pretrained(weights)(**inputs)
    sight, words = found.vision_model_output.pooler_output, found.text_model_output.pooler_output
    graphs = [
        graph("image.onnx", {"pixels": inputs.pixel_values}, {"vector": sight}),
        graph("text.onnx", {"ids": inputs.input_ids[:1]}, {"vector": words[:1]}),
    ]
    return {"graphs": graphs, "logits": found.logits_per_image[0].tolist()}


def detr() -> Json:
    inputs = transformers.AutoImageProcessor.from_pretrained(weights)(images=image, return_tensors="pt")
    found = transformers.AutoModelForObjectDetection.from_pretrained(weights)(**inputs)
    outputs = {"logits": found.logits, "boxes": found.pred_boxes}
    return {"graphs": [graph("detector.onnx", {"pixels": inputs.pixel_values}, outputs)]}


def grounding_dino() -> Json:
    model = transformers.AutoModelForZeroShotObjectDetection.from_pretrained(weights)
    processor = transformers.AutoProcessor.from_pretrained(weights)
    height = processor.image_processor.size["shortest_edge"]
    # A square picture leaves padding, as in a batch.
    canvas = {"height": height, "width": height * 4 // 3}
    seen = processor.image_processor(images=image.resize((height, height)), pad_size=canvas, return_tensors="pt")
    said = processor.tokenizer(
        question["query"], padding="max_length", max_length=model.config.max_text_len, return_tensors="pt"
    )
    found = model(**seen, **said)
    inputs = {"pixels": seen.pixel_values, "inside": seen.pixel_mask, "ids": said.input_ids}
    outputs = {"logits": found.logits.clamp(min=-1e4), "boxes": found.pred_boxes}
    return {"graphs": [graph("detector.onnx", inputs, outputs)]}


def sam() -> Json:
    model = transformers.SamModel.from_pretrained(weights)
    processor = transformers.SamProcessor.from_pretrained(weights)
    inputs = processor(images=image, input_boxes=[[question["edges"]]], return_tensors="pt")
    encoding = model.get_image_embeddings(inputs.pixel_values)
    found = model(image_embeddings=encoding, input_boxes=inputs.input_boxes)
    prompt = {"encoding": encoding, "box": inputs.input_boxes}
    graphs = [
        graph("encoder.onnx", {"pixels": inputs.pixel_values}, {"encoding": encoding}),
        graph("decoder.onnx", prompt, {"masks": found.pred_masks, "scores": found.iou_scores}),
    ]
    return {"graphs": graphs}


FAMILIES = {"dinov2": dinov2, "siglip": siglip, "detr": detr, "grounding-dino": grounding_dino, "sam": sam}

with torch.inference_mode():
    print(json.dumps(FAMILIES[transformers.AutoConfig.from_pretrained(weights).model_type]()))
