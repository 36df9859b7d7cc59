"""Loads every compiled module that Signoff installs, and gives the busy ones real work.

`test_processors.py` runs this on an emulated processor, with the two models' folders.
"""

import importlib
import sys
import tomllib
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.metadata import distributions
from pathlib import Path

import ctranslate2
import ml_dtypes
import numpy as np
import opencc
import pypdfium2
import sentencepiece
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]


def runtime_packages():
    locked = tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    found, waiting = set(), [{"name": "signoff"}]
    while waiting:
        need = waiting.pop()
        for package in (each for each in locked if each["name"] == need["name"]):
            for extra in ["", *need.get("extra", [])]:
                if (need["name"], extra) not in found:
                    found.add((need["name"], extra))
                    optional = package.get("optional-dependencies", {}).get(extra, [])
                    waiting += optional if extra else package.get("dependencies", [])
    return {name for name, _ in found}


def compiled_modules():
    wanted = runtime_packages()
    for package in distributions():
        for path in map(str, package.files if canonicalize_name(package.name) in wanted else []):
            # Not a bare ".so", which also names libraries that are no modules.
            for suffix in EXTENSION_SUFFIXES[:-1]:
                if path.endswith(suffix):
                    yield path.removesuffix(suffix).replace("/", ".")


def main(*model_folders):
    import psycopg  # noqa: F401 - its compiled modules refuse to load before it

    assert not np._core._multiarray_umath.__cpu_features__["AVX512F"]
    for name in sorted(compiled_modules()):
        print(name, flush=True)
        importlib.import_module(name)

    matrix = np.random.default_rng(1).random((64, 64), dtype=np.float32)
    solved = np.linalg.solve(matrix @ matrix.T + np.eye(64), np.tanh(matrix))
    assert np.isfinite(np.sort(solved.astype(ml_dtypes.bfloat16).astype(np.float16))).all()
    for folder in model_folders:
        print(folder, flush=True)
        model = ctranslate2.Encoder(folder, compute_type="int8", intra_threads=1)
        assert np.isfinite(np.asarray(model.forward_batch([[0, 9, 2]]).last_hidden_state)).all()
    pieces = sentencepiece.SentencePieceProcessor(f"{model_folders[0]}/sentencepiece.bpe.model")
    assert pieces.encode("退款 refund")
    assert opencc.OpenCC("t2s").convert("退貨") == "退货"
    pdf = pypdfium2.PdfDocument(ROOT / "tests/files/data/returns.pdf")
    assert pdf[0].get_textpage().get_text_bounded()
    suite = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
    key = X25519PrivateKey.generate()
    assert suite.decrypt(suite.encrypt(b"x" * 999, key.public_key()), key) == b"x" * 999


if __name__ == "__main__":
    main(*sys.argv[1:])
