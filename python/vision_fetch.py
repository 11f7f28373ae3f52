"""Downloads one revision of a model's files for `pawl models fetch`, and prints the commit and the hub's checksums."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from tqdm import tqdm

MAX_FILE_BYTES = 8 * 2**30
SHA256_DIGITS = 64


class Progress(tqdm):  # type: ignore[misc]
    """The client shows none on a pipe, which is how Pawl reads it."""

    def __init__(self, **options: Any) -> None:  # noqa: ANN401
        options.pop("name", None)
        super().__init__(**{**options, "disable": False, "mininterval": 1})


def fetch(repo: str, revision: str, names: list[str], folder: Path) -> dict[str, object]:
    checksums = {}
    for name in names:
        found = get_hf_file_metadata(hf_hub_url(repo, name, revision=revision))
        if (found.size or 0) > MAX_FILE_BYTES:
            sys.exit(f"{name} has {found.size} bytes, and the limit is {MAX_FILE_BYTES}.")
        # A branch could move between two files.
        revision = found.commit_hash or revision
        hf_hub_download(repo, name, revision=revision, local_dir=folder, tqdm_class=Progress)
        # Only a large file's tag is its SHA-256.
        if found.etag and len(found.etag) == SHA256_DIGITS:
            checksums[name] = found.etag
    return {"revision": revision, "checksums": checksums}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("repo")
    parser.add_argument("revision")
    parser.add_argument("names", nargs="+")
    arguments = parser.parse_args()
    try:
        print(json.dumps(fetch(arguments.repo, arguments.revision, arguments.names, arguments.folder)))
    except Exception as error:  # The client's own exceptions change with its HTTP library.
        sys.exit(" ".join(f"{type(error).__name__}: {error}".split()))


if __name__ == "__main__":
    main()
