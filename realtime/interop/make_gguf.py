"""Turns a SmolLM2 or SmolLM3 model on Hugging Face into an 8-bit GGUF file for llama.cpp.

llama.cpp's own converter needs PyTorch. Set HF_ENDPOINT to download from a mirror.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors import deserialize

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja", "*.safetensors"]
# For each model_type, llama.cpp's architecture and its name for how text is cut before merging.
KINDS = {"llama": (gguf.MODEL_ARCH.LLAMA, "smollm"), "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe")}
EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def read_json(file: Path) -> dict[str, Any]:
    return json.loads(file.read_text(encoding="utf-8"))


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, cutting: str) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    ids |= {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(cutting)
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    # This also brings the chat template.
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def read_weights(folder: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    for name, tensor in (it for file in sorted(folder.glob("*.safetensors")) for it in deserialize(file.read_bytes())):
        if tensor["dtype"] != "BF16":
            raise SystemExit(f"{name} is {tensor['dtype']}. Choose a model whose weights are BF16.")
        # NumPy has no bfloat16, which is the upper half of a float32.
        widened = np.frombuffer(tensor["data"], dtype="<u2").astype(np.uint32) << 16
        yield name, widened.view(np.float32).reshape(tensor["shape"])


def pair_rotary_rows(weight: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """Transformers rotates row i of a head with row i + head_size / 2, and llama.cpp rotates neighbours."""
    rows = np.arange(len(weight)).reshape(-1, 2, head_size // 2)
    return weight[rows.transpose(0, 2, 1).ravel()]


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(KINDS[config["model_type"]][0], config["num_hidden_layers"])
    for source, weight in read_weights(folder):
        name = names.get_name(source, try_suffixes=[".weight"])
        if name is None:
            raise SystemExit(f"llama.cpp has no place for {source}. Choose a SmolLM model.")
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            weight = pair_rotary_rows(weight, config["hidden_size"] // config["num_attention_heads"])
        if weight.ndim == 1:
            writer.add_tensor(name, weight)
        else:
            writer.add_tensor(name, gguf.quantize(weight, EIGHT_BITS), raw_dtype=EIGHT_BITS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="such as HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("revision", help="a commit of that repository")
    parser.add_argument("output", type=Path, help="the download is kept in a folder beside it")
    arguments = parser.parse_args()
    output: Path = arguments.output
    folder = Path(
        snapshot_download(
            arguments.repository, revision=arguments.revision, allow_patterns=FILES, cache_dir=output.parent / "hub"
        )
    )
    config = read_json(folder / "config.json")
    if config["model_type"] not in KINDS:
        raise SystemExit(f"{arguments.repository} is of another kind. Choose a SmolLM model.")
    architecture, cutting = KINDS[config["model_type"]]

    # An interrupted run must not leave something that looks finished.
    partial = output.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_name(arguments.repository)
    add_shape(writer, config)
    add_tokenizer(writer, folder, cutting)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(output)


if __name__ == "__main__":
    main()
