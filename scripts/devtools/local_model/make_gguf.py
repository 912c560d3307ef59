"""Download a SmolLM2, SmolVLM or BERT checkpoint and write it as 8-bit GGUF.

Usage: make_gguf.py CHECKPOINT OUT [PROJECTOR]

The part of SmolVLM that sees goes into the file PROJECTOR.
"""

from collections.abc import Iterator
import json
from pathlib import Path
import sys
from typing import Any

import gguf
from huggingface_hub import snapshot_download
import numpy as np

Q8 = gguf.GGMLQuantizationType.Q8_0
SUFFIXES = (".weight", ".bias")
UNQUANTISED = ("position_embd", "token_types")
VISION_PARTS = ("model.vision_model.", "model.connector.")


def read_tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the weights in a safetensors file, as float32."""
    raw = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    index = json.loads(raw[8:start].tobytes())
    index.pop("__metadata__", None)
    for name, meta in index.items():
        if name.endswith("position_ids"):
            continue
        begin, end = meta["data_offsets"]
        bits = raw[start + begin : start + end]
        if meta["dtype"] != "F32":
            assert meta["dtype"] == "BF16", meta
            bits = bits.view("<u2").astype("<u4") << 16
        yield name, np.asarray(bits).view("<f4").reshape(meta["shape"])


def add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    """Describe the network's shape."""
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], end: str) -> None:
    """Describe the vocabulary, in which the token `end` ends a reply."""
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | special
    tokens = sorted(vocabulary, key=vocabulary.get)
    kind = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [kind.CONTROL if token in special else kind.NORMAL for token in tokens]
    )
    writer.add_token_merges(
        [
            merge if isinstance(merge, str) else " ".join(merge)
            for merge in tokenizer["model"]["merges"]
        ]
    )
    writer.add_bos_token_id(vocabulary["<|im_start|>"])
    writer.add_eos_token_id(vocabulary[end])
    writer.add_add_bos_token(False)


def add_weights(writer: gguf.GGUFWriter, config: dict[str, Any], path: Path) -> None:
    """Add the language model's tensors."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    for name, stored in read_tensors(path):
        if name.startswith(VISION_PARTS):
            continue
        data = stored
        if heads := rotary_heads.get(name.split(".")[-2]):
            # Hugging Face keeps the two rotary halves apart; ggml interleaves them.
            halves = stored.reshape(heads, 2, -1, stored.shape[1])
            data = halves.swapaxes(1, 2).reshape(stored.shape)
        target = names.get_name(name.replace("text_model.", ""), SUFFIXES)
        add_tensor(writer, target, data)


def add_vision(writer: gguf.GGUFWriter, config: dict[str, Any], path: Path) -> None:
    """Describe the network that sees, and add its tensors."""
    vision = config["vision_config"]
    layers = vision.get("num_hidden_layers", 12)
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_preproc_image_size(vision["image_size"])  # One tile is quick.
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision.get("intermediate_size", 3072))
    writer.add_vision_block_count(layers)
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision.get("layer_norm_eps", 1e-6))
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_use_gelu(True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, layers)
    for name, data in read_tensors(path):
        if name.startswith(VISION_PARTS):
            add_tensor(writer, names.get_name(name, SUFFIXES), data)


def add_bert(
    writer: gguf.GGUFWriter,
    config: dict[str, Any],
    tokenizer: dict[str, Any],
    path: Path,
) -> None:
    """Describe an embedding model that takes the mean, and add its tensors."""
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    kind = gguf.TokenType
    writer.add_tokenizer_model("bert")
    # WordPiece marks what continues a word; ggml marks what starts one.
    writer.add_token_list(
        [
            token if token in special else f"\u2581{token}".removeprefix("\u2581##")
            for token in tokens
        ]
    )
    writer.add_token_types(
        [kind.CONTROL if token in special else kind.NORMAL for token in tokens]
    )
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for name, data in read_tensors(path):
        if not name.startswith("pooler."):
            add_tensor(writer, names.get_name(name, SUFFIXES), data)


def add_tensor(writer: gguf.GGUFWriter, name: str, data: np.ndarray) -> None:
    """Add a tensor, quantised if it is a matrix of weights."""
    if data.ndim == 2 and not any(part in name for part in UNQUANTISED):
        writer.add_tensor(name, gguf.quantize(data, Q8), raw_dtype=Q8)
    else:
        writer.add_tensor(name, data)


def save(writer: gguf.GGUFWriter) -> None:
    """Write the file."""
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main(checkpoint: str, out: str, projector: str | None = None) -> None:
    """Convert one checkpoint."""
    folder = Path(
        snapshot_download(checkpoint, allow_patterns=["*.json", "model.safetensors"])
    )
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    tensors = folder / "model.safetensors"
    if config["model_type"] == "bert":
        writer = gguf.GGUFWriter(out, "bert")
        add_bert(writer, config, tokenizer, tensors)
        save(writer)
        return
    language = config.get("text_config", config)
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_name(checkpoint)
    add_architecture(writer, language)
    add_tokenizer(
        writer, tokenizer, "<end_of_utterance>" if projector else "<|im_end|>"
    )
    writer.add_chat_template(chat["chat_template"])
    add_weights(writer, language, tensors)
    save(writer)
    if projector:
        writer = gguf.GGUFWriter(projector, "clip")
        add_vision(writer, config, tensors)
        save(writer)


if __name__ == "__main__":
    main(*sys.argv[1:])
