"""vla-eval's own server, around the stub model: PORT [CHUNK_SIZE]."""

import sys
from typing import Any

from stub_model import act
from vla_eval.model_servers.base import SessionContext
from vla_eval.model_servers.predict import PredictModelServer
from vla_eval.model_servers.serve import serve


class Stub(PredictModelServer):  # type: ignore[misc]
    async def on_episode_start(self, config: dict[str, Any], ctx: SessionContext) -> None:
        if config["task"]["name"] == "no episode":
            raise ValueError("the stub refuses this episode")
        await super().on_episode_start(config, ctx)

    def predict(self, obs: dict[str, Any], ctx: SessionContext) -> dict[str, Any]:
        return {"actions": act(obs, obs["task_description"])}


def main(port: str, chunk_size: str | None = None) -> None:
    serve(Stub(chunk_size=int(chunk_size) if chunk_size else None), host="127.0.0.1", port=int(port))


if __name__ == "__main__":
    main(*sys.argv[1:])
