"""What a folder in diffusers' layout holds: its kind of model, and the files that this needs."""

import json
from pathlib import Path
from typing import Any, Literal, TypeAlias

from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE, read_bytes

Kind: TypeAlias = Literal["pixel", "sd", "sdxl"]
INDEX = "model_index.json"
CONFIGS = [INDEX, "*config.json", "tokenizer*/*"]
CHECKPOINTS = ".safetensors", ".ckpt"
_PIPELINES: dict[str, Kind] = {
    "DDPMPipeline": "pixel",
    "DDIMPipeline": "pixel",
    "PNDMPipeline": "pixel",
    "StableDiffusionPipeline": "sd",
    "StableDiffusionImg2ImgPipeline": "sd",
    "StableDiffusionXLPipeline": "sdxl",
}
_NETWORKS = {
    "pixel": ["unet"],
    "sd": ["unet", "vae", "text_encoder"],
    "sdxl": ["unet", "vae", "text_encoder", "text_encoder_2"],
}
_TOKENIZERS = {"pixel": [], "sd": ["tokenizer"], "sdxl": ["tokenizer", "tokenizer_2"]}


def part(folder: Path, name: str) -> Path:
    # The default model's repository is flat; most have a subfolder for each part.
    own = "scheduler_config.json" if name == "scheduler" else "config.json"
    flat = name in ("unet", "scheduler") and (folder / own).is_file()
    return folder if flat and not (folder / name).is_dir() else folder / name


def config(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_bytes(path, 16 * MEGABYTE)))
    except (json.JSONDecodeError, UnicodeError, TypeError) as error:
        raise IllusionError(f"{path} is not a valid configuration: {error}") from None


def scheduler_file(folder: Path) -> Path:
    return part(folder, "scheduler") / "scheduler_config.json"


def prediction_type(scheduler: dict[str, Any]) -> str:
    return str(scheduler.get("prediction_type", "epsilon"))


def check_kind(name: str, folder: Path) -> Kind:
    """Refuses a model that is not supported, or that lacks any file other than its weights."""

    def refuse(what: str) -> IllusionError:
        return IllusionError(
            f"{name} is {what}, which is not supported; "
            "use a pixel-space DDPM, Stable Diffusion 1.x or 2.x, or SDXL, in diffusers' layout"
        )

    if not (folder / INDEX).is_file():
        found = sorted(path for path in folder.glob("*") if path.suffix in CHECKPOINTS)
        raise IllusionError(
            f"{name} is not a diffusers pipeline: it has no {INDEX}. If it holds a single-file "
            f"checkpoint, {single_file_steps(str(found[0]) if found else 'FILE')}"
        )
    pipeline = str(config(folder / INDEX).get("_class_name"))
    if pipeline not in _PIPELINES:
        raise refuse(f"a {pipeline}")
    kind = _PIPELINES[pipeline]
    if missing := _absent(folder, _small_files(folder, kind)):
        either = missing.replace("tokenizer.json", "tokenizer.json (or vocab.json and merges.txt)")
        raise IllusionError(f"{name} lacks {either}")
    scheduler = config(scheduler_file(folder))
    if "beta_schedule" not in scheduler or scheduler.get("use_flow_sigmas"):
        raise refuse(f"a flow-matching or other non-DDPM model ({scheduler.get('_class_name')})")
    if (prediction := prediction_type(scheduler)) not in ("epsilon", "v_prediction", "sample"):
        raise refuse(f"a model with prediction type {prediction}")
    unet = config(part(folder, "unet") / "config.json")
    channels = (
        3 if kind == "pixel" else config(folder / "vae/config.json").get("latent_channels", 4)
    )
    if unet.get("in_channels", channels) != channels:
        raise refuse(f"a model with {unet['in_channels']} input channels")
    for key in "num_class_embeds", "class_embed_type", "time_cond_proj_dim":
        if unet.get(key):
            raise refuse(f"a model with extra conditioning ({key})")
    return kind


def _small_files(folder: Path, kind: Kind) -> list[Path]:
    files = [scheduler_file(folder), *(part(folder, n) / "config.json" for n in _NETWORKS[kind])]
    for tokenizer in (folder / name for name in _TOKENIZERS[kind]):
        # Without a vocabulary, transformers makes an empty one, and every prompt reads alike.
        pair = [tokenizer / "vocab.json", tokenizer / "merges.txt"]
        whole = tokenizer / "tokenizer.json"
        in_two = not whole.is_file() and any(file.is_file() for file in pair)
        files += [tokenizer / "tokenizer_config.json", *(pair if in_two else [whole])]
    return files


def _absent(folder: Path, files: list[Path]) -> str:
    return ", ".join(file.relative_to(folder).as_posix() for file in files if not file.is_file())


def weight_patterns(folder: Path, kind: Kind, variant: str | None) -> list[list[str]]:
    """For each network its whole file, its shards and their index."""
    dot = f".{variant}" if variant else ""
    endings = f"{dot}.safetensors", f"{dot}-0*.safetensors", f".safetensors.index{dot}.json"
    stems = [
        part(folder, name).relative_to(folder)
        / ("model" if "text" in name else "diffusion_pytorch_model")
        for name in _NETWORKS[kind]
    ]
    return [[stem.as_posix() + ending for ending in endings] for stem in stems]


def chosen_patterns(folder: Path, kind: Kind, variant: str | None) -> list[list[str]]:
    """A network that has no such variant is loaded from its plain weights."""
    pairs = zip(*(weight_patterns(folder, kind, each) for each in (variant, None)), strict=True)
    return [own if any((folder / n).is_file() for n in own) else plain for own, plain in pairs]


def has_variant(folder: Path, kind: Kind, variant: str | None) -> bool:
    plain = weight_patterns(folder, kind, None)
    return not variant or chosen_patterns(folder, kind, variant) != plain


def weight_files(folder: Path, kind: Kind, variant: str | None) -> list[Path]:
    """The files that would be loaded, whether or not they are there."""
    files = []
    for whole, _, index in chosen_patterns(folder, kind, variant):
        if not (folder / index).is_file():
            files.append(folder / whole)
        elif isinstance(shards := config(folder / index).get("weight_map"), dict):
            files += [(folder / index).with_name(shard) for shard in sorted({*shards.values()})]
        else:
            raise IllusionError(f"{folder / index} has no weight_map")
    return files


def is_complete(folder: Path, kind: Kind, variant: str | None) -> bool:
    files = weight_files(folder, kind, variant)
    return has_variant(folder, kind, variant) and not _absent(folder, files)


def no_weights(name: str, folder: Path, kind: Kind) -> IllusionError:
    missing = min(
        (_absent(folder, weight_files(folder, kind, variant)) for variant in (None, "fp16")),
        key=lambda names: names.count(","),
    )
    return IllusionError(
        f"{name} lacks safetensors weights, the only kind that is loaded: {missing}. If it has "
        f".bin files in their place, {_steps('DiffusionPipeline.from_pretrained', name)}"
    )


def single_file_steps(file: str) -> str:
    steps = _steps("StableDiffusionPipeline.from_single_file", file)
    return f"{steps} For SDXL, write StableDiffusionXLPipeline in the command."


def _steps(loader: str, source: str) -> str:
    code = f"import sys, diffusers; diffusers.{loader}(sys.argv[1]).save_pretrained('converted')"
    return (
        "convert it once, if you trust its source:\n"
        f'  python -c "{code}" "{source}"\n'
        "and then give --model converted."
    )
