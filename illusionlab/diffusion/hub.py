"""Finds a model on disk or on the Hugging Face hub, and checks its kind before fetching weights."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_bytes

DEFAULT_MODEL = "google/ddpm-cifar10-32"
DEFAULT_REVISION = "267b167dc01f0e4e61923ea244e8b988f84deb80"
_SHORT_NAMES = {"sd15": "stable-diffusion-v1-5/stable-diffusion-v1-5"}

Kind: TypeAlias = Literal["pixel", "sd", "sdxl"]
_PIPELINES: dict[str, Kind] = {
    "DDPMPipeline": "pixel",
    "DDIMPipeline": "pixel",
    "PNDMPipeline": "pixel",
    "StableDiffusionPipeline": "sd",
    "StableDiffusionImg2ImgPipeline": "sd",
    "StableDiffusionXLPipeline": "sdxl",
}
_CONFIGS = ["model_index.json", "*config.json", "tokenizer*/*"]
_NETWORKS = {
    "pixel": ["unet"],
    "sd": ["unet", "vae", "text_encoder"],
    "sdxl": ["unet", "vae", "text_encoder", "text_encoder_2"],
}


@dataclass(frozen=True)
class Source:
    name: str
    revision: str
    folder: Path
    kind: Kind
    variant: str | None = None

    def part(self, name: str) -> Path:
        return _part(self.folder, name)

    def scheduler(self) -> dict[str, Any]:
        return _config(self.part("scheduler") / "scheduler_config.json")


def split_name(model: str | None) -> tuple[str, str | None]:
    """`ID` or `ID@REVISION` as the full id and the revision asked for, if any."""
    name, _, revision = (model or DEFAULT_MODEL).partition("@")
    name = _SHORT_NAMES.get(name, name)
    return name, revision or (DEFAULT_REVISION if name == DEFAULT_MODEL else None)


def locate(model: str | None) -> Source:
    """A copy that is already in the cache is used without asking the hub."""
    if model and (folder := Path(model).expanduser()).is_dir():
        kind = _check_kind(model, folder)
        for variant in None, "fp16":
            if weights := _weights_in(folder, kind, variant):
                return Source(
                    str(folder.resolve()), _digest(folder, weights), folder, kind, variant
                )
        raise IllusionError(f"{model} lacks safetensors weights, the only kind that is loaded")
    name, revision = split_name(model)
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise IllusionError(f"model {name!r} is neither a folder nor a hub id such as owner/name")
    try:
        return _fetch(name, revision, cached=True)
    except IllusionError:
        return _fetch(name, revision, cached=False)


def _fetch(name: str, revision: str | None, cached: bool) -> Source:
    folder = _download(name, revision, _CONFIGS, cached)
    kind = _check_kind(name, folder)
    for variant in None, "fp16":
        patterns = [p for patterns in _weight_patterns(folder, kind, variant) for p in patterns]
        _download(name, folder.name, patterns, cached)
        if _weights_in(folder, kind, variant):
            return Source(name, folder.name, folder, kind, variant)
    raise IllusionError(f"{name} lacks safetensors weights, the only kind that is loaded")


def _download(name: str, revision: str | None, patterns: list[str], cached: bool) -> Path:
    from huggingface_hub import errors, snapshot_download, try_to_load_from_cache

    try:
        if not cached:
            return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
        if isinstance(index := try_to_load_from_cache(name, _CONFIGS[0], revision=revision), str):
            return Path(index).parent
        reason = "it is not in the cache"
    except errors.GatedRepoError:
        reason = "it is gated; accept its terms on huggingface.co and run `hf auth login`"
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        reason = "there is no such folder, and the hub has no such model or revision"
    except errors.LocalEntryNotFoundError:
        reason = "it is not in the cache, and huggingface.co is unreachable or refused the request"
    except Exception as error:  # The hub's HTTP client, and so its errors, differ by release.
        reason = str(error).partition("\n")[0] or repr(error)
    raise IllusionError(f"cannot get model {name}: {reason}")


def _check_kind(name: str, folder: Path) -> Kind:
    def refuse(what: str) -> IllusionError:
        return IllusionError(
            f"{name} is {what}, which is not supported; "
            "use a pixel-space DDPM, Stable Diffusion 1.x or 2.x, or SDXL, in diffusers' layout"
        )

    if not (folder / "model_index.json").is_file():
        raise refuse("not a diffusers pipeline (it has no model_index.json)")
    pipeline = str(_config(folder / "model_index.json").get("_class_name"))
    if pipeline not in _PIPELINES:
        raise refuse(f"a {pipeline}")
    kind = _PIPELINES[pipeline]
    scheduler = _config(_part(folder, "scheduler") / "scheduler_config.json")
    if "beta_schedule" not in scheduler or scheduler.get("use_flow_sigmas"):
        raise refuse(f"a flow-matching or other non-DDPM model ({scheduler.get('_class_name')})")
    prediction = scheduler.get("prediction_type", "epsilon")
    if prediction not in ("epsilon", "v_prediction", "sample"):
        raise refuse(f"a model with prediction type {prediction}")
    unet = _config(_part(folder, "unet") / "config.json")
    channels = (
        3 if kind == "pixel" else _config(folder / "vae/config.json").get("latent_channels", 4)
    )
    if unet.get("in_channels", channels) != channels:
        raise refuse(f"a model with {unet['in_channels']} input channels")
    for key in "num_class_embeds", "class_embed_type", "time_cond_proj_dim":
        if unet.get(key):
            raise refuse(f"a model with extra conditioning ({key})")
    return kind


def _part(folder: Path, name: str) -> Path:
    # The default model's repository is flat; most have a subfolder for each part.
    return folder / name if (folder / name).is_dir() else folder


def _config(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_bytes(path, 16 * MEGABYTE)))
    except (json.JSONDecodeError, UnicodeError, TypeError) as error:
        raise IllusionError(f"{path} is not a valid configuration: {error}") from None


def _weight_patterns(folder: Path, kind: Kind, variant: str | None) -> list[list[str]]:
    """For each network its whole file, its shards and their index."""
    dot = f".{variant}" if variant else ""
    endings = f"{dot}.safetensors", f"{dot}-0*.safetensors", f".safetensors.index{dot}.json"
    stems = [
        _part(folder, name).relative_to(folder)
        / ("model" if "text" in name else "diffusion_pytorch_model")
        for name in _NETWORKS[kind]
    ]
    return [[stem.as_posix() + ending for ending in endings] for stem in stems]


def _weights_in(folder: Path, kind: Kind, variant: str | None) -> list[Path]:
    """The weight files, or nothing if any is missing."""
    files = []
    plain = _weight_patterns(folder, kind, None)
    for own, other in zip(_weight_patterns(folder, kind, variant), plain, strict=True):
        # A part that has no such variant is loaded from its plain weights.
        whole, _, index = own if any((folder / name).is_file() for name in own) else other
        if (folder / index).is_file():
            shards = set(_config(folder / index)["weight_map"].values())
            files += [(folder / index).with_name(shard) for shard in sorted(shards)]
        else:
            files.append(folder / whole)
    return files if all(file.is_file() for file in files) else []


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
