"""Sorting texts by their likeness to labelled examples: ridge regression on their embeddings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.encoders.local import Floats

Kernel = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Ridge:
    kernel: Kernel
    examples: Floats
    weights: Floats

    @classmethod
    def fit(cls, examples: Floats, targets: Floats, *, kernel: Kernel, penalty: float) -> "Ridge":
        """`targets` has a row for each example, with 1 in the column of its label."""
        likeness = kernel(examples, examples) + penalty * np.eye(len(examples))
        return cls(kernel, examples, np.linalg.solve(likeness, targets).astype(np.float32))

    def scores(self, vectors: Floats) -> Floats:
        return self.kernel(vectors, self.examples) @ self.weights
