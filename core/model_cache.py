"""Fetches a model once and keeps it converted for CTranslate2, so that later starts are offline."""

import hashlib
import json
import logging
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.utils.translation import gettext as _

from core.errors import Unavailable

log = logging.getLogger(__name__)

TOKENIZER = "sentencepiece.bpe.model"
POOLING = "1_Pooling/config.json"
FILES = ["config.json", "model.safetensors", TOKENIZER, POOLING]
# The thresholds in retrieval were measured on exactly these weights.
REVISIONS = {
    "ibm-granite/granite-embedding-107m-multilingual": "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
}


class ModelMissing(Unavailable):
    """A model is not in the cache, and could not be fetched or converted."""


def is_cached(name: str) -> bool:
    return _folder(name).is_dir()


def prepared_model(name: str) -> Path:
    """The folder of the converted model. `name` is a Hugging Face model, or a folder with one."""
    folder = _folder(name)
    if not folder.is_dir():
        try:
            _prepare(name, folder)
        except Exception as error:
            message = _(
                "The model %(name)s is not in %(cache)s and could not be prepared (%(error)s). "
                "Connect to huggingface.co once, or set SIGNOFF_EMBEDDING_MODEL and "
                "SIGNOFF_RERANKER_MODEL to folders that hold the models."
            )
            details = {"name": name, "cache": folder.parent, "error": str(error).split("\n")[0]}
            raise ModelMissing("MODEL_MISSING", message % details) from error
    return folder


def _folder(name: str) -> Path:
    digest = hashlib.sha256(f"{name}@{REVISIONS.get(name)}".encode()).hexdigest()
    return Path(settings.MODEL_CACHE) / f"{Path(name).name}-{digest[:8]}"


def _prepare(name: str, folder: Path) -> None:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if not folder.is_dir():
            log.info("Preparing the model %s; this happens once.", name)
            converted = Path(scratch) / "model"
            converted.mkdir()
            _convert(_source(name), converted)
            converted.rename(folder)


def _source(name: str) -> Path:
    if Path(name).is_absolute():
        return Path(name)
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, revision=REVISIONS.get(name), allow_patterns=FILES))


def _convert(source: Path, target: Path) -> None:
    import ml_dtypes  # noqa: F401 - teaches NumPy bfloat16
    from safetensors.numpy import load_file

    config = json.loads((source / "config.json").read_text())
    weights = {
        key.removeprefix("roberta."): value.astype(np.float32, copy=False)
        for key, value in load_file(source / "model.safetensors").items()
    }
    spec = _specification(config, weights)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    (target / TOKENIZER).write_bytes((source / TOKENIZER).read_bytes())

    pooling = json.loads((source / POOLING).read_text()) if (source / POOLING).exists() else {}
    head: dict[str, Any] = {
        key.removeprefix("classifier."): value
        for key, value in weights.items()
        if key.startswith("classifier.")
    }
    mean = pooling.get("pooling_mode_mean_tokens", False)
    np.savez(target / "head.npz", width=config["hidden_size"], mean_pooling=mean, **head)


def _specification(config: dict[str, Any], weights: dict[str, Any]) -> Any:
    """CTranslate2's own converter needs PyTorch, which is twenty times the size of the models."""
    from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec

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
