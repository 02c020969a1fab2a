"""Model files.

A model is one safetensors file. Its metadata holds a JSON tree in which {"array": name} stands
for a tensor, {"dict": pairs} for a mapping, and {"class": name, "state": pairs} for an instance
of one of the classes below. The names of these classes and of their attributes are thus part of
the format, as is all that their `predict` computes. Loading runs no code from the file.

Format 2 adds `Model.novelty`, and the classifiers for vibration and noise. Format 3 adds
`ViewKELM.mixing` and `say`, descriptions of vibration, and the checks of gains and rests. An
attribute that an older file lacks takes its class's default.
"""

import json
import pkgutil
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

import baitball as bb

_VERSION = 3
_KEY = "baitball model"
_MODULES = {
    "Model": "model",
    "Novelty": "novelty",
    "Levels": "novelty",
    "Rests": "novelty",
    "Spectra": "novelty",
    "Scaler": "scaling",
    "KELMClassifier": "kelm.classifier",
    "Linear": "kelm.views",
    "Drifting": "kelm.views",
    "ViewKELM": "methods.kelm",
    "WaveletKELM": "methods.ewt_kelm",
    "NoisyCycles": "kelm.noisy_cycles",
    "SensorNetwork": "network.readers",
    "SpectrumNetwork": "network.readers",
    "CNNBiLSTMClassifier": "network.classifier",
    "Fusion": "network.fusion",
}


def save(path: Path, model: Any) -> None:
    arrays: dict[str, Any] = {}
    description = json.dumps({"version": _VERSION, "model": _encode(model, arrays)})
    bb.toolkit.write_whole(path, safetensors.numpy.save(arrays, {_KEY: description}), durable=True)


def load(path: Path) -> Any:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            description = json.loads(file.metadata()[_KEY])
            if description["version"] <= _VERSION:
                return _decode(description["model"], file)
    except (OSError, safetensors.SafetensorError, ValueError, KeyError, TypeError):
        raise bb.InputError(f"{path} is not a baitball model, or is damaged") from None
    raise bb.InputError(f"{path} has format {description['version']}: upgrade baitball")


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = np.asarray(value, order="C")  # safetensors scrambles any other layout.
        return {"array": name}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, dict):
        return {"dict": _encode(list(value.items()), arrays)}
    if type(value).__name__ in _MODULES:
        return {"class": type(value).__name__, "state": _encode(list(vars(value).items()), arrays)}
    return value.item() if isinstance(value, np.generic) else value


def _decode(node: Any, file: Any) -> Any:
    if isinstance(node, list):
        return [_decode(item, file) for item in node]
    if not isinstance(node, dict):
        return node
    if "array" in node:
        return file.get_tensor(node["array"])
    if "dict" in node:
        return dict(_decode(node["dict"], file))
    kind = pkgutil.resolve_name(f"{__package__}.{_MODULES[node['class']]}:{node['class']}")
    instance = kind.__new__(kind)
    vars(instance).update(_decode(node["state"], file))
    return instance
