"""A stand-in for the servers of OpenVLA and OFT, on json-numpy and FastAPI as they are: PORT openvla|oft."""

import sys
from typing import Any

import json_numpy
import numpy as np
import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from PIL import Image
from stub_model import act


def main(port: str, kind: str) -> None:
    def answer(body: dict[str, Any]) -> JSONResponse:
        try:
            Image.fromarray(body["image" if kind == "openvla" else "full_image"])
            rows = act(body, body["instruction"]).astype(np.float64)
        except Exception:
            return JSONResponse("error")
        if body["instruction"] == "huge":
            return JSONResponse(rows)
        return JSONResponse(rows[0] if kind == "openvla" else list(rows))

    json_numpy.patch()
    app = FastAPI()
    app.post("/act")(answer)
    uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="error")


if __name__ == "__main__":
    main(*sys.argv[1:])
