"""Download a SmolLM2 checkpoint and write it as an 8-bit GGUF file, without torch.

Usage: make_gguf.py CHECKPOINT OUT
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


def read_tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the bfloat16 tensors of a safetensors file, as float32."""
    raw = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    index = json.loads(raw[8:start].tobytes())
    index.pop("__metadata__", None)
    for name, meta in index.items():
        assert meta["dtype"] == "BF16", meta
        begin, end = meta["data_offsets"]
        bits = raw[start + begin : start + end].view("<u2").astype("<u4") << 16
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


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any]) -> None:
    """Describe the vocabulary."""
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
    writer.add_eos_token_id(vocabulary["<|im_end|>"])
    writer.add_add_bos_token(False)


def add_weights(writer: gguf.GGUFWriter, config: dict[str, Any], path: Path) -> None:
    """Add the tensors, with the matrices quantised."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    for name, stored in read_tensors(path):
        data = stored
        if heads := rotary_heads.get(name.split(".")[-2]):
            # Hugging Face keeps the two rotary halves apart; ggml interleaves them.
            halves = stored.reshape(heads, 2, -1, stored.shape[1])
            data = halves.swapaxes(1, 2).reshape(stored.shape)
        target = names.get_name(name, (".weight", ".bias"))
        if data.ndim == 2:
            writer.add_tensor(target, gguf.quantize(data, Q8), raw_dtype=Q8)
        else:
            writer.add_tensor(target, data)


def main(checkpoint: str, out: str) -> None:
    """Convert one checkpoint."""
    folder = Path(
        snapshot_download(checkpoint, allow_patterns=["*.json", "model.safetensors"])
    )
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_name(checkpoint)
    add_architecture(writer, config)
    add_tokenizer(writer, tokenizer)
    writer.add_chat_template(chat["chat_template"])
    add_weights(writer, config, folder / "model.safetensors")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
