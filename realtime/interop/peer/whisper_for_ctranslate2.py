"""Writes the weights that Wilco uses as a model for faster-whisper. CTranslate2's own converter needs PyTorch."""

import json
import re
import shutil
import sys
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

REVISION = "e37978b90ca9030d5170a5c07aadb050351a65bb"
# The end of a layer's name in CTranslate2, and the published layers that it is made of, in order.
LAYERS = {
    "self_attention/layer_norm": ["self_attn_layer_norm"],
    "self_attention/linear_0": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "self_attention/linear_1": ["self_attn.out_proj"],
    "attention/layer_norm": ["encoder_attn_layer_norm"],
    "attention/linear_0": ["encoder_attn.q_proj"],
    "attention/linear_1": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "attention/linear_2": ["encoder_attn.out_proj"],
    "ffn/layer_norm": ["final_layer_norm"],
    "ffn/linear_0": ["fc1"],
    "ffn/linear_1": ["fc2"],
}
OUTSIDE = {"position_encodings": "embed_positions", "embeddings": "embed_tokens", "projection": "embed_tokens"}


def part_of(spec: Any, name: str) -> Any:
    """A name such as layer_3 may stand for a place in a list."""
    return getattr(spec, name, None) or getattr(spec, name.rsplit("_", 1)[0])[int(name.rsplit("_", 1)[1])]


def published_layers(path: str) -> list[str]:
    side, rest = path.split("/", 1)
    if inside := re.fullmatch(r"layer_(\d+)/(.*)", rest):
        return [f"model.{side}.layers.{inside[1]}.{name}" for name in LAYERS[inside[2]]]
    return [f"model.{side}.{OUTSIDE.get(rest, rest)}"]


def convert(source: Path, target: Path) -> None:
    config, generation, words, added = (
        json.loads((source / f"{name}.json").read_text())
        for name in ["config", "generation_config", "vocab", "added_tokens"]
    )
    tensors = load_file(source / "model.safetensors")
    heads = config["encoder_attention_heads"]
    spec = WhisperSpec(config["encoder_layers"], heads, config["decoder_layers"], heads)
    spec.encoder.position_encodings.encodings = spec.decoder.position_encodings.encodings = None
    for name in [name for name, value in spec.variables().items() if value is None]:
        path, field = name.rsplit("/", 1)
        layer, sources = reduce(part_of, path.split("/"), spec), published_layers(path)
        weights = [tensors[f"{it}.weight"] for it in sources]
        # Whisper's keys have no bias.
        biases = [tensors.get(f"{it}.bias", np.zeros(len(weights[0]), np.float32)) for it in sources]
        setattr(layer, field, np.concatenate(biases if field in ("beta", "bias") else weights))
        if field == "weight" and hasattr(layer, "bias"):
            layer.bias = np.concatenate(biases)
    spec.register_vocabulary([token for token, _ in sorted((words | added).items(), key=lambda pair: pair[1])])
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize("int8")
    target.mkdir(exist_ok=True)
    spec.save(str(target))
    shutil.copy(source / "tokenizer.json", target)


downloaded = snapshot_download("openai/whisper-base", revision=REVISION, allow_patterns=["*.json", "*.safetensors"])
convert(Path(downloaded), Path(sys.argv[1]))
