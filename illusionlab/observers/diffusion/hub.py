"""Finds a model on disk or on the Hugging Face hub, and checks its kind before fetching weights."""

import hashlib
import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion import layout

DEFAULT_MODEL = "google/ddpm-cifar10-32"
DEFAULT_REVISION = "267b167dc01f0e4e61923ea244e8b988f84deb80"
_SHORT_NAMES = {"sd15": "stable-diffusion-v1-5/stable-diffusion-v1-5"}
_HALF = "fp16"
# Runs, calibrations, distilled files and probes are all tied to a revision, so whatever else
# changes a commit's readings is marked on it.
_HALF_MARK, _ZEROS_MARK = f"+{_HALF}", "+zeros"


@dataclass(frozen=True)
class Source:
    name: str
    revision: str
    folder: Path
    kind: layout.Kind
    variant: str | None = None

    def part(self, name: str) -> Path:
        return layout.part(self.folder, name)

    def scheduler(self) -> dict[str, Any]:
        return layout.config(layout.scheduler_file(self.folder))

    def takes_zeros(self, prompt: str) -> bool:
        """Whether the conditioning is zeros, which is how SDXL was trained without a prompt."""
        index = layout.config(self.folder / layout.INDEX)
        forced = bool(index.get("force_zeros_for_empty_prompt", True))
        return self.kind == "sdxl" and forced and not prompt

    def record(self, prompt: str) -> dict[str, Any]:
        return {
            "model": self.name,
            "revision": self.revision + (_ZEROS_MARK if self.takes_zeros(prompt) else ""),
            "variant": self.variant,
            "prediction_type": layout.prediction_type(self.scheduler()),
            "prompt": prompt,
        }


def split_name(model: str | None) -> tuple[str, str | None]:
    """`ID` or `ID@REVISION` as the full id and the revision asked for, if any."""
    name, _, revision = (model or DEFAULT_MODEL).partition("@")
    name = _SHORT_NAMES.get(name, name)
    return name, revision or (DEFAULT_REVISION if name == DEFAULT_MODEL else None)


def locate(model: str | None, half: bool = False) -> Source:
    """`half` says that it will run in fp16, for which the smaller files are enough."""
    if model and (path := Path(model).expanduser()).is_dir():
        return _in_folder(model, path)
    if model and path.is_file() and path.suffix.lower() in layout.CHECKPOINTS:
        steps = layout.single_file_steps(str(path))
        raise IllusionError(f"{model} is a single-file checkpoint; {steps}")
    if model and path.is_file():
        raise IllusionError(f"model {model} is a file; give the folder that has {layout.INDEX}")
    name, revision = split_name(model)
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise IllusionError(f"model {name!r} is neither a folder nor a hub id such as owner/name")
    revision = revision and revision.removesuffix(_ZEROS_MARK)
    if revision and revision.endswith(_HALF_MARK):
        return _on_hub(name, revision.removesuffix(_HALF_MARK), [_HALF])
    if half:
        return _on_hub(name, revision, [_HALF, None])
    try:
        return _on_hub(name, revision, [None])
    except IllusionError as error:
        with suppress(IllusionError):  # The first error is the one that names the cause.
            source = _on_hub(name, revision, [_HALF])
            logging.getLogger(__name__).warning(
                "using the half-precision files of %s, since its full ones cannot be had", name
            )
            return source
        raise error


def _in_folder(name: str, folder: Path) -> Source:
    kind = layout.check_kind(name, folder)
    for variant in None, _HALF:
        if layout.is_complete(folder, kind, variant):
            digest = _digest(folder, layout.weight_files(folder, kind, variant))
            return Source(str(folder.resolve()), digest, folder, kind, variant)
    raise layout.no_weights(name, folder, kind)


def _on_hub(name: str, revision: str | None, variants: list[str | None]) -> Source:
    """A whole copy in the cache, of any of the variants, is used without asking the hub."""
    from huggingface_hub import try_to_load_from_cache

    def source(folder: Path, kind: layout.Kind, variant: str | None) -> Source:
        return Source(name, folder.name + (_HALF_MARK if variant else ""), folder, kind, variant)

    if isinstance(index := try_to_load_from_cache(name, layout.INDEX, revision=revision), str):
        folder = Path(index).parent
        with suppress(IllusionError):  # The download mends it, or meets the same error.
            kind = layout.check_kind(name, folder)
            for variant in variants:
                if layout.is_complete(folder, kind, variant):
                    return source(folder, kind, variant)
    folder = _download(name, revision, layout.CONFIGS)
    kind = layout.check_kind(name, folder)
    for variant in variants:
        _download(name, folder.name, [*chain(*layout.weight_patterns(folder, kind, variant))])
        if variant and layout.has_variant(folder, kind, variant):
            _download(name, folder.name, [*chain(*layout.chosen_patterns(folder, kind, variant))])
        if layout.is_complete(folder, kind, variant):
            return source(folder, kind, variant)
    raise layout.no_weights(name, folder, kind)


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
    except errors.GatedRepoError:
        reason = "it is gated; accept its terms on huggingface.co and run `hf auth login`"
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        reason = "there is no such folder, and the hub has no such model or revision"
    except errors.LocalEntryNotFoundError:
        reason = "it is not in the cache, and huggingface.co is unreachable or refused the request"
    except Exception as error:  # The hub's HTTP client, and so its errors, differ by release.
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise IllusionError(f"cannot get model {name}: {cause}") from error
    raise IllusionError(f"cannot get model {name}: {reason}")


def _digest(folder: Path, weights: list[Path]) -> str:
    """Stands in for a revision, so that a changed folder is not taken for the old one."""
    digest = hashlib.sha256()
    for path in (
        *sorted(folder.glob("*/*config.json")),
        *sorted(folder.glob("*config.json")),
        *weights,
    ):
        digest.update(_file_digest(path.resolve(), path.stat().st_mtime_ns, path.stat().st_size))
    return digest.hexdigest()[:40]


@lru_cache(maxsize=64)
def _file_digest(path: Path, changed: int, size: int) -> bytes:
    """Kept while the file stays as it is, since a comparison opens its model for every run."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
