"""The layout of MLflow's folder: EXPERIMENT/meta.yaml, and under EXPERIMENT/RUN a file for each value."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

META = "meta.yaml"
KINDS = "params", "metrics", "tags"
RUN = re.compile(r"(?:^|/)[0-9a-f]{32}/meta\.yaml$")
OWN = re.compile(r"/meta\.yaml$|/(?:m-)?[0-9a-f]{32}/(?:params|metrics|tags|artifacts|inputs|outputs)/|/\d+/tags/")
STATUSES = {1: "RUNNING", 2: "SCHEDULED", 3: "FINISHED", 4: "FAILED", 5: "KILLED"}


def about(content: bytes) -> dict[str, Any]:
    """What a meta.yaml says; nothing, if it is damaged."""
    try:
        said = yaml.load(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError:
        return {}
    return said if isinstance(said, dict) else {}


def status(run: dict[str, Any]) -> str | None:
    """None for a run that was deleted."""
    return None if run.get("lifecycle_stage") == "deleted" else STATUSES.get(run.get("status", 0))


def is_experiment(folder: Path, name: str | None) -> bool:
    """Without a name, any experiment is meant."""
    said = about((folder / META).read_bytes()) if (folder / META).is_file() else {}
    return "name" in said and name in (None, str(said["name"]))


def files(store: Path, experiment: str | None, *, finished: bool = True) -> Iterator[str]:
    """The names of the experiment's files within the store, without artifacts and the runs that do not count."""
    for folder in sorted(store.glob("[!.]*/")):
        if not is_experiment(folder, experiment):
            continue
        yield f"{folder.name}/{META}"
        for meta in sorted(folder.glob(f"*/{META}")):
            state = status(about(meta.read_bytes())) if RUN.search(meta.as_posix()) else None
            if state == "FINISHED" or (state and not finished):
                values = (path for kind in KINDS for path in sorted((meta.parent / kind).rglob("[!.]*")))
                yield from (path.relative_to(store).as_posix() for path in (meta, *values) if path.is_file())
