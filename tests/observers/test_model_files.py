"""Which of a model's files are fetched, and what is said of those that are missing."""

import re
import shlex
import shutil
import sys
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest
import tiny_models

import illusionlab
from illusionlab import IllusionError
from illusionlab.observers.diffusion import hub

PLATE = "simultaneous-contrast"
COLORS = {"patch": "#c08050", "left": "#2040c0", "right": "#e0d040"}
QUICK = {"steps": 2, "gain": 1, "device": "cpu"}
NAME, COMMIT = "someone/something", "c0ffee"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return partial(tiny_models.saved, tmp_path_factory.getbasetemp() / "models")


@pytest.fixture
def remote(saved, tmp_path, monkeypatch):
    """A stand-in for the hub, with one model in both variants."""
    state = SimpleNamespace(folder=tmp_path / "remote", cache=tmp_path / COMMIT, requests=0)
    shutil.copytree(saved("sd1"), state.folder)
    tiny_models.build("sd1").save_pretrained(state.folder, variant="fp16")
    state.fetched = lambda: sorted(path.name for path in state.cache.rglob("*.safetensors"))

    def download(name, revision, allow_patterns):
        assert revision in (None, COMMIT)
        state.requests += 1
        for file in state.folder.rglob("*.*"):
            path = file.relative_to(state.folder)
            if any(fnmatch(path.as_posix(), pattern) for pattern in allow_patterns):
                (state.cache / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, state.cache / path)
        return state.cache

    def cached(name, file, revision):
        return str(state.cache / file) if (state.cache / file).exists() else None

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", cached)
    return state


@pytest.mark.parametrize(("precision", "variant"), [("fp16", "fp16"), ("fp32", None)])
def test_only_the_files_that_will_run_are_fetched_and_recorded(remote, precision, variant):
    settings = {"precision": precision, "budget": 1, "finalists": 1, "out": "run", **QUICK}
    recorded = illusionlab.search(PLATE, model=NAME, **settings).settings
    assert (recorded["variant"], recorded["prediction_type"]) == (variant, "epsilon")
    assert [".fp16." in name for name in remote.fetched()] == [bool(variant)] * 3
    requests = remote.requests
    assert len(illusionlab.search(resume="run", budget=2).trials) == 2
    assert remote.requests == requests


def test_full_weights_in_the_cache_serve_half_precision_but_not_the_reverse(remote):
    assert hub.locate(NAME).variant is hub.locate(NAME, half=True).variant is None
    shutil.rmtree(remote.cache)
    half, full = hub.locate(NAME, half=True), hub.locate(NAME)
    assert (half.revision, full.revision) == (f"{COMMIT}+fp16", COMMIT)
    assert hub.locate(f"{NAME}@{half.revision}") == half


def test_a_run_is_not_resumed_on_another_variant(remote):
    hub.locate(NAME)
    settings = {"precision": "fp16", "budget": 1, "finalists": 1, "out": "run", **QUICK}
    illusionlab.search(PLATE, model=NAME, **settings)
    shutil.rmtree(remote.cache)
    with pytest.raises(IllusionError, match=rf"revision was '{COMMIT}', now '{COMMIT}\+fp16'"):
        illusionlab.search(resume="run", budget=2)


@pytest.mark.parametrize(
    ("removed", "half", "variant", "halves"),
    [
        ("*/*.fp16.safetensors", True, None, 0),
        ("vae/*.fp16.safetensors", True, "fp16", 2),
        ("*/*model.safetensors", False, "fp16", 3),
    ],
)
def test_the_other_variant_fills_in_for_one_that_is_not_there(
    remote, removed, half, variant, halves
):
    for file in remote.folder.glob(removed):
        file.unlink()
    assert hub.locate(NAME, half).variant == variant
    assert len(remote.fetched()) == 3
    assert sum(".fp16." in name for name in remote.fetched()) == halves


def test_a_download_that_was_cut_short_is_finished(remote):
    hub.locate(NAME)
    shutil.rmtree(remote.cache / "tokenizer")
    assert (hub.locate(NAME).folder / "tokenizer/tokenizer.json").exists()


def test_an_unforeseen_hub_error_keeps_its_cause(monkeypatch):
    def download(*_, **__):
        raise ConnectionResetError("by the proxy")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(IllusionError, match="ConnectionResetError: by the proxy"):
        hub.locate(NAME)


@pytest.mark.parametrize("kind", ["ddpm", "sd1", "sdxl"])
def test_any_missing_file_is_named(saved, kind):
    folder = shutil.copytree(saved(kind), Path("model"))
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert len(files) >= 4
    for file in files:
        away = file.rename("away")
        with pytest.raises(IllusionError, match=re.escape(file.relative_to(folder).as_posix())):
            hub.locate("model")
        away.rename(file)


def test_a_missing_part_or_shard_is_named(saved):
    shutil.copytree(saved("sdxl"), "model", ignore=shutil.ignore_patterns("tokenizer_2", "vae"))
    with pytest.raises(IllusionError, match=r"lacks vae/config\.json, tokenizer_2/"):
        hub.locate("model")
    tiny_models.build("ddpm").save_pretrained("sharded", max_shard_size="20KB")
    (shard := next(Path("sharded/unet").glob("*-00002-*"))).unlink()
    with pytest.raises(IllusionError, match=shard.name):
        hub.locate("sharded")


def test_a_tokenizer_may_be_a_vocabulary_and_its_merges(saved):
    folder = shutil.copytree(saved("sd1"), Path("model")) / "tokenizer"
    (folder / "tokenizer.json").unlink()
    tiny_models.write_vocabulary(folder)
    old, new = (
        illusionlab.score(PLATE, COLORS, model=model, prompt="a", **QUICK)
        for model in ("model", saved("sd1"))
    )
    assert old.targets == new.targets
    (folder / "merges.txt").unlink()
    with pytest.raises(IllusionError, match=r"lacks tokenizer/merges\.txt"):
        hub.locate("model")


@pytest.mark.parametrize("part", ["unet", "text_encoder"])
def test_weights_that_are_cut_short_are_an_error(saved, part):
    file = next((shutil.copytree(saved("sd1"), Path("model")) / part).glob("*.safetensors"))
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(IllusionError, match="cannot load model"):
        illusionlab.score(PLATE, COLORS, model="model", **QUICK)


@pytest.mark.parametrize("kind", ["ddpm", "sd1"])
def test_the_steps_given_for_bin_files_convert_them(saved, monkeypatch, kind):
    tiny_models.build(kind).save_pretrained("my model", safe_serialization=False)
    with pytest.raises(IllusionError, match="--model converted") as raised:
        hub.locate("my model")
    _, flag, code, *arguments = shlex.split(str(raised.value).splitlines()[1])
    monkeypatch.setattr(sys, "argv", [flag, *arguments])
    exec(code, {})
    converted, original = (
        illusionlab.score(PLATE, COLORS, model=model, **QUICK)
        for model in ("converted", saved(kind))
    )
    assert converted.targets == original.targets


@pytest.mark.parametrize("file", ["models/dream.safetensors", "models/dream.ckpt"])
@pytest.mark.parametrize("by_folder", [False, True])
def test_a_single_file_gets_the_steps_to_convert_it(file, by_folder):
    Path("models").mkdir()
    Path(file).touch()
    with pytest.raises(IllusionError, match=rf'from_single_file.* "{file}"\n.*--model converted'):
        hub.locate("models" if by_folder else file)
