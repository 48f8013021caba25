"""The choice of a device. Here the GPU is the CPU in disguise, with faults added."""

from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import pytest
import tiny_models
import torch

import illusionlab
from illusionlab import IllusionError
from illusionlab.observers.diffusion import devices, models, selftest
from illusionlab.observers.diffusion.devices import choose_device, default_precision
from illusionlab.observers.diffusion.tf32 import no_tf32
from illusionlab.observers.settings import GPU_VARIABLE

CPU = torch.device("cpu")


def raising(message):
    def fail(output):
        raise RuntimeError(message)

    return fail


FAULTS = {
    "no kernel image": raising("CUDA error: no kernel image is available\nand more advice"),
    "gave NaN": lambda output: output * torch.nan,
    "differed from the CPU": lambda output: output.flip(1),
}


@pytest.fixture
def gpu(monkeypatch):
    card, step = SimpleNamespace(name="A", steps=0, fault=lambda output: output), selftest._step

    def disguised(device, dtype):
        output = step(CPU, dtype)
        card.steps += device.type == "cuda"
        return card.fault(output) if device.type == "cuda" else output

    monkeypatch.setattr(selftest, "_step", disguised)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: card.name)
    return card


def test_a_sound_gpu_is_tested_once_for_each_precision_and_card(gpu, caplog):
    state = torch.get_rng_state()
    for precision in None, "fp16", "bf16", "fp32", "fp32":
        assert choose_device(None, precision).type == "cuda"
    assert (gpu.steps, caplog.text) == (3, "")
    gpu.name = "B"
    assert choose_device("cuda").type == "cuda"
    assert gpu.steps == 4
    assert torch.get_rng_state().equal(state)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_gpu_gives_way_to_the_cpu_unless_it_was_named(gpu, caplog, fault):
    gpu.fault = FAULTS[fault]
    assert choose_device(None).type == choose_device("auto").type == "cpu"
    assert gpu.steps == 1
    assert [fault in message for message in caplog.messages] == [True, True]
    with pytest.raises(IllusionError, match=f"device cuda in fp16 .*{fault}.*--device cpu"):
        choose_device("cuda")


def test_workers_take_the_cards_in_turn_unless_one_is_named(gpu, monkeypatch):
    taken = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", taken.append)
    for worker, name in enumerate([None, "cuda", None, "cuda:0"]):
        monkeypatch.setenv(GPU_VARIABLE, str(worker))
        assert str(choose_device(name)) == (name or "cuda")
    assert taken == [0, 1, 0]


def test_naming_a_mended_gpu_clears_its_fault(gpu):
    sound, gpu.fault = gpu.fault, FAULTS["gave NaN"]
    choose_device(None)
    gpu.fault = sound
    assert [choose_device(name).type for name in (None, "cuda", None)] == ["cpu", "cuda", "cuda"]


def test_a_gpu_that_is_full_for_now_is_not_held_against_it(gpu):
    sound, gpu.fault = gpu.fault, raising("CUDA out of memory")
    assert choose_device(None).type == "cpu"
    gpu.fault = sound
    assert choose_device(None).type == "cuda"


def test_a_search_that_falls_back_runs_in_the_cpus_precision(gpu, tmp_path):
    gpu.fault = FAULTS["no kernel image"]
    settings = {"model": tiny_models.saved(tmp_path, "ddpm"), "gain": 1, "steps": 2, "budget": 1}
    recorded = illusionlab.search("simultaneous-contrast", **settings).settings
    assert (recorded["device"], recorded["precision"]) == ("cpu", default_precision(CPU))


def test_the_cpu_takes_bf16_where_it_has_it_but_resumes_a_run_as_it_began(monkeypatch, tmp_path):
    search = partial(illusionlab.search, "simultaneous-contrast", budget=3)
    settings = {
        "model": tiny_models.saved(tmp_path, "ddpm"),
        "gain": 1,
        "steps": 2,
        "device": "cpu",
    }
    monkeypatch.setattr(devices, "_has_bf16", lambda: False)
    unbroken = search(**settings)
    search(**settings, budget=1, out="run")
    monkeypatch.setattr(devices, "_has_bf16", lambda: True)
    resumed, fresh = search(resume="run"), search(**settings)
    assert [run.settings["precision"] for run in (resumed, fresh)] == ["fp32", "bf16"]
    scores = [[trial.score for trial in run.trials] for run in (unbroken, resumed, fresh)]
    assert scores[0] == scores[1] != scores[2]


@contextmanager
def setting(owner, name, value):
    """monkeypatch cannot undo a change to torch's switches."""
    old = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, old)


@pytest.mark.parametrize(("dtype", "allowed"), [(torch.float32, False), (torch.float16, True)])
def test_tf32_is_off_while_fp32_runs_on_cuda(dtype, allowed):
    switches = torch.backends.cudnn, torch.backends.cuda.matmul
    model = models.Model(tiny_models.build("ddpm").unet.to(dtype), {})
    model.device = torch.device("cuda")
    with setting(torch.backends.cuda.matmul, "allow_tf32", True):
        with model.exact():
            assert [switch.allow_tf32 for switch in switches] == [allowed] * 2
        assert all(switch.allow_tf32 for switch in switches)


@pytest.mark.skipif(not hasattr(torch.backends.cudnn, "conv"), reason="needs a newer torch")
def test_tf32_is_off_for_a_caller_who_uses_torchs_newer_switches():
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    with setting(cudnn.rnn, "fp32_precision", "ieee"), setting(matmul, "fp32_precision", "tf32"):
        with no_tf32():
            assert cudnn.conv.fp32_precision == matmul.fp32_precision == "ieee"
        assert cudnn.conv.fp32_precision == matmul.fp32_precision == "tf32"
