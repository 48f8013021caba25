"""Pipelines of each supported kind with a few thousand random weights."""

import json
import tempfile
from pathlib import Path

import diffusers
import torch
import transformers

BLOCKS = {"block_out_channels": (8, 16), "layers_per_block": 1, "norm_num_groups": 4}


def pixel(prediction="epsilon", out_channels=3, size=32):
    unet = diffusers.UNet2DModel(
        sample_size=size,
        out_channels=out_channels,
        down_block_types=("DownBlock2D",) * 2,
        up_block_types=("UpBlock2D",) * 2,
        **BLOCKS,
    )
    scheduler = diffusers.DDPMScheduler(
        prediction_type=prediction, beta_schedule="squaredcos_cap_v2"
    )
    return diffusers.DDPMPipeline(unet, scheduler)


def write_vocabulary(folder):
    words = ["<|startoftext|>", "<|endoftext|>", "a</w>", "b</w>"]
    Path(folder, "vocab.json").write_text(json.dumps({w: n for n, w in enumerate(words)}))
    Path(folder, "merges.txt").write_text("#version: 0.2\n")


def tokenizer():
    with tempfile.TemporaryDirectory() as folder:
        write_vocabulary(folder)
        return transformers.CLIPTokenizer.from_pretrained(folder, model_max_length=6)


def latent(prediction="epsilon", xl=False):
    text = transformers.CLIPTextConfig(
        vocab_size=4,
        hidden_size=8,
        intermediate_size=8,
        projection_dim=8,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=6,
        bos_token_id=0,
        eos_token_id=1,
    )
    conditioning = {
        "addition_embed_type": "text_time",
        "addition_time_embed_dim": 4,
        "projection_class_embeddings_input_dim": 32,
    }
    parts = {
        "unet": diffusers.UNet2DConditionModel(
            sample_size=16,
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
            cross_attention_dim=16 if xl else 8,
            attention_head_dim=2,
            **BLOCKS,
            **(conditioning if xl else {}),
        ),
        "vae": diffusers.AutoencoderKL(
            down_block_types=("DownEncoderBlock2D",) * 3,
            up_block_types=("UpDecoderBlock2D",) * 3,
            shift_factor=0.1 if xl else None,
            **BLOCKS | {"block_out_channels": (8, 8, 8)},
        ),
        "text_encoder": transformers.CLIPTextModel(text),
        "tokenizer": tokenizer(),
        "scheduler": diffusers.EulerDiscreteScheduler(
            beta_schedule="scaled_linear",
            beta_start=0.00085,
            beta_end=0.012,
            prediction_type=prediction,
            steps_offset=1,
        ),
    }
    if xl:
        second = transformers.CLIPTextModelWithProjection(text)
        return diffusers.StableDiffusionXLPipeline(
            **parts, text_encoder_2=second, tokenizer_2=tokenizer()
        )
    return diffusers.StableDiffusionPipeline(
        **parts, safety_checker=None, feature_extractor=None, requires_safety_checker=False
    )


KINDS = {
    "ddpm": pixel,
    "ddpm-sample": lambda: pixel("sample"),
    "ddpm-variance": lambda: pixel(out_channels=6, size=64),
    "sd1": latent,
    "sd2-v": lambda: latent("v_prediction"),
    "sdxl": lambda: latent(xl=True),
}


def build(kind):
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return KINDS[kind]()


def saved(folder, kind):
    if not (folder / kind).exists():
        build(kind).save_pretrained(folder / kind)
    return folder / kind
