"""Serves a LeRobot checkpoint over openpi's protocol. Run it with the Python that has LeRobot."""

import argparse
import logging
import sys
from pathlib import Path

LOOPBACK = "127.0.0.1"
PAWL_MAX_ROWS = 128

log = logging.getLogger("pawl")


def find_checkpoint(given: Path) -> Path:
    """Ends the program for a folder that cannot be served, before the slow imports."""
    folder = given / "pretrained_model" if (given / "pretrained_model").is_dir() else given
    if not (folder / "config.json").is_file():
        sys.exit(f"{folder} has no config.json. Name a checkpoint's folder, such as checkpoints/last/pretrained_model.")
    if not any((folder / name).is_file() for name in ("model.safetensors", "model.safetensors.index.json")):
        sys.exit(f"{folder} has no model.safetensors. Pickled weights are never read; merge a LoRA adapter first.")
    for name in ("policy_preprocessor.json", "policy_postprocessor.json"):
        if not (folder / name).is_file():
            sys.exit(
                f"{folder} has no {name}, so its units are unknown. For an old checkpoint, "
                "run python -m lerobot.processor.migrate_policy_normalization."
            )
    return folder


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, required=True, help="the folder with model.safetensors")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--host", default=LOOPBACK, help="anyone who can reach this address may call the policy")
    parser.add_argument("--device", help="such as cpu or cuda:1; without it, the best that there is")
    parser.add_argument("--max-rows", type=int, default=PAWL_MAX_ROWS, help="a longer chunk is cut to this")
    parser.add_argument("--lenient", action="store_true", help="load weights whose names do not all fit the model")
    arguments = parser.parse_args()
    if arguments.max_rows < 1:
        parser.error("--max-rows must be at least 1")
    return arguments


def main() -> None:
    arguments = read_arguments()
    folder = find_checkpoint(arguments.checkpoint)
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    try:
        from lerobot_policy import LeRobotPolicy
        from openpi_wire import serve_policy
    except ImportError as error:
        sys.exit(
            f"{sys.executable} cannot run the server: {error}. Run pip install lerobot websockets msgpack there, "
            "or name another Python with --python or serving.python."
        )
    try:
        policy = LeRobotPolicy(folder, arguments.device, arguments.max_rows, strict=not arguments.lenient)
    except Exception as error:
        log.exception("Loading failed")
        sys.exit(f"Cannot serve {folder}: {' '.join(str(error).split())[:500]}")
    for key, wanted in policy.inputs.items():
        remarks = [", or any size"] * wanted.any_size + [", optional"] * wanted.optional
        log.info("Takes %s %s%s", key, list(wanted.shape), "".join(remarks))
    log.info("Gives actions %s", list(policy.action_shape))
    try:
        serve_policy(policy, arguments.host, arguments.port)
    except OSError as error:
        sys.exit(f"Cannot listen on {arguments.host}:{arguments.port}: {error}. Choose another port.")


if __name__ == "__main__":
    main()
