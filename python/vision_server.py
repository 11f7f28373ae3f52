"""Serves a DETR, a Grounding DINO or a SAM in PyTorch as Pawl's remote detector or segmenter, one call at a time."""

import argparse
import base64
import hmac
import io
import json
import os
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import torch
import transformers
from PIL import Image

WIRE_VERSION = 1
MAX_REQUEST_BYTES = 64 * 2**20

Json = dict[str, Any]
Answer = Callable[[Any, Json], Json]


def detr(name: str, device: str) -> Answer:
    processor = transformers.DetrImageProcessor.from_pretrained(name)
    model = transformers.DetrForObjectDetection.from_pretrained(name, use_safetensors=True).to(device)

    def answer(image: Any, request: Json) -> Json:  # noqa: ANN401
        found = model(**processor(images=image, return_tensors="pt").to(device))
        named = processor.post_process_object_detection(found, -1, [(image.height, image.width)])[0]
        # Its classes are few, so the score is the chance of any object at all.
        scores = 1 - found.logits[0].softmax(-1)[:, -1]
        labels = [model.config.id2label[index] for index in named["labels"].tolist()]
        return detections(named["boxes"].tolist(), scores.tolist(), labels, request["boxThreshold"])

    return answer


def grounding_dino(name: str, device: str) -> Answer:
    processor = transformers.GroundingDinoProcessor.from_pretrained(name)
    model = transformers.GroundingDinoForObjectDetection.from_pretrained(name, use_safetensors=True).to(device)

    def answer(image: Any, request: Json) -> Json:  # noqa: ANN401
        query = f"{request['query'].lower().strip().removesuffix('.')}."
        inputs = processor(images=image, text=query, return_tensors="pt").to(device)
        found = processor.post_process_grounded_object_detection(
            model(**inputs), inputs.input_ids, -1, request["textThreshold"], [(image.height, image.width)]
        )[0]
        labels = [label.removesuffix("[SEP]").strip() for label in found["text_labels"]]
        return detections(found["boxes"].tolist(), found["scores"].tolist(), labels, request["boxThreshold"])

    return answer


def detections(boxes: list[list[float]], scores: list[float], labels: list[str], least: float) -> Json:
    rows = zip(boxes, scores, labels, strict=True)
    return {"detections": [{"box": box, "score": score, "label": label} for box, score, label in rows if score > least]}


def sam(name: str, device: str) -> Answer:
    processor = transformers.SamProcessor.from_pretrained(name)
    model = transformers.SamModel.from_pretrained(name, use_safetensors=True).to(device)

    def answer(image: Any, request: Json) -> Json:  # noqa: ANN401
        inputs = processor(images=image, input_boxes=[[request["box"]]], return_tensors="pt").to(device)
        found = model(**inputs)
        masks = processor.post_process_masks(found.pred_masks, inputs.original_sizes, inputs.reshaped_input_sizes)
        scored = zip(masks[0][0], found.iou_scores.clamp(0, 1).flatten().tolist(), strict=True)
        return {"masks": [{"size": list(mask.shape), "counts": runs(mask), "score": score} for mask, score in scored]}

    return answer


def runs(mask: Any) -> list[int]:  # noqa: ANN401
    """Down each column from the left, starting with pixels outside."""
    counts: list[int] = torch.unique_consecutive(mask.T.flatten(), return_counts=True)[1].tolist()
    return [0, *counts] if mask[0, 0] else counts


FAMILIES = {"detr": detr, "grounding-dino": grounding_dino, "sam": sam}


def handler_for(answer: Answer, key: str | None) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 30

        def do_POST(self) -> None:
            try:
                status, reply = self.consider()
            except (KeyError, OSError, TypeError, ValueError) as error:
                status, reply = 400, {"error": f"{type(error).__name__}: {error}"}
            except Exception as error:
                status, reply = 500, {"error": f"{type(error).__name__}: {error}"}
            body = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def consider(self) -> tuple[int, Json]:
            length = int(self.headers.get("Content-Length", 0))
            if not 0 < length <= MAX_REQUEST_BYTES:
                return 400, {"error": f"A request must have from 1 to {MAX_REQUEST_BYTES} bytes."}
            body = self.rfile.read(length)
            shown = self.headers.get("Authorization", "")
            if key and not hmac.compare_digest(shown.encode(), f"Bearer {key}".encode()):
                return 401, {"error": "The key is wrong."}
            request = json.loads(body)
            if request["version"] != WIRE_VERSION:
                return 400, {"error": f"This server speaks version {WIRE_VERSION}."}
            image = Image.open(io.BytesIO(base64.b64decode(request["image"])), formats=["PNG"]).convert("RGB")
            with torch.inference_mode():
                return 200, answer(image, request)

    return Handler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="With $PAWL_VISION_KEY set, each call must carry it.")
    parser.add_argument("model", help="a hub's owner/name, or a folder of weights")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--device", default="cpu", help="such as cuda")
    arguments = parser.parse_args()
    family = transformers.AutoConfig.from_pretrained(arguments.model).model_type
    if family not in FAMILIES:
        parser.error(f"{arguments.model} is a {family}, and this serves: {', '.join(FAMILIES)}.")
    answer = FAMILIES[family](arguments.model, arguments.device)
    server = HTTPServer((arguments.host, arguments.port), handler_for(answer, os.environ.get("PAWL_VISION_KEY")))
    print(f"http://{arguments.host}:{server.server_port}/", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
