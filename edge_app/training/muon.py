"""The step of the Muon optimiser, which trains convolutions in fewer steps than Adam does."""

from typing import Any


def orthogonal(matrix: Any) -> Any:
    """Roughly the nearest orthogonal matrix, by Newton-Schulz iteration."""
    matrix = (matrix / (matrix.norm() + 1e-12)).bfloat16()
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
