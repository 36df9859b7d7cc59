"""Fetches a model once and keeps it converted for CTranslate2, so that later starts are offline."""

import hashlib
import logging
import subprocess
import sys
import tempfile
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext_noop

from core.errors import Unavailable
from core.reasons import Wording

log = logging.getLogger(__name__)

FILES = ["config.json", "model.safetensors", "sentencepiece.bpe.model", "1_Pooling/config.json"]
# The thresholds in retrieval were measured on exactly these weights.
REVISIONS = {
    "ibm-granite/granite-embedding-107m-multilingual": "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
}

MISSING = Wording(
    "SEARCH_MODEL_MISSING",
    gettext_noop(
        "The model %(name)s is not in %(cache)s and could not be prepared (%(error)s). "
        "Connect to huggingface.co once, or set SIGNOFF_EMBEDDING_MODEL and "
        "SIGNOFF_RERANKER_MODEL to folders that hold the models."
    ),
)


class ModelMissing(Unavailable):
    """A model is not in the cache, and could not be fetched or converted."""


def prepared_model(name: str) -> Path:
    """The folder of the converted model. `name` is a Hugging Face model, or a folder with one."""
    folder = _folder(name)
    if not folder.is_dir():
        try:
            _prepare(name, folder)
        except Exception as error:
            details = {"name": name, "cache": folder.parent, "error": str(error).split("\n")[0]}
            raise ModelMissing("MODEL_MISSING", MISSING(**details)) from error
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
    command = [
        sys.executable,
        "-P",
        Path(__file__).with_name("model_conversion.py"),
        source,
        target,
    ]
    child = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if child.returncode:
        raise RuntimeError(child.stderr.strip().rpartition("\n")[2] or f"exit {child.returncode}")
