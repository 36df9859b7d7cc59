"""Converts a model for CTranslate2. Run as a program, as it needs over 1 GB for a few seconds."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 - teaches NumPy bfloat16
import numpy as np
from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec
from safetensors.numpy import load_file


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    weights = {
        key.removeprefix("roberta."): value.astype(np.float32, copy=False)
        for key, value in load_file(source / "model.safetensors").items()
    }
    spec = _specification(config, weights)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copy(source / "sentencepiece.bpe.model", target)

    pooling_file = source / "1_Pooling" / "config.json"
    pooling = json.loads(pooling_file.read_text()) if pooling_file.exists() else {}
    head: dict[str, Any] = {
        key.removeprefix("classifier."): value
        for key, value in weights.items()
        if key.startswith("classifier.")
    }
    mean = pooling.get("pooling_mode_mean_tokens", False)
    np.savez(target / "head.npz", width=config["hidden_size"], mean_pooling=mean, **head)


def _specification(config: dict[str, Any], weights: dict[str, Any]) -> Any:
    """CTranslate2's own converter needs PyTorch, which is twenty times the size of the models."""

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = (weights[f"{name}.LayerNorm.{p}"] for p in ("weight", "bias"))

    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # RoBERTa counts positions from after the padding id, and every token has type 0.
    first = config["pad_token_id"] + 1 if config["model_type"] == "xlm-roberta" else 0
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"][first:]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        linear(attention.linear[0], *parts)
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")

    spec = TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    # The model is given token ids, so the vocabulary only has to be the right size.
    spec.config.unk_token = "3"
    spec.register_vocabulary([str(token) for token in range(config["vocab_size"])])
    return spec


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
