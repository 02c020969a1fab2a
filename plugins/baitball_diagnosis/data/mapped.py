"""Arrays that stay in their files."""

from collections.abc import Callable
from typing import Any

import numpy as np


class Mapped:
    """An array in a file, which is mapped anew for each slice so that read pages do not pile up."""

    def __init__(self, mapping: Callable[[], np.ndarray]) -> None:
        self.mapping, whole = mapping, mapping()
        self.shape, self.dtype = whole.shape, whole.dtype

    def __getitem__(self, index: Any) -> Any:
        return np.array(self.mapping()[index])
