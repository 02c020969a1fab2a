"""`CNNBiLSTMClassifier`."""

from collections.abc import Mapping, Sequence
from typing import Any

import joblib
import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import baitball as bb
from baitball_diagnosis.data.rig import only
from baitball_diagnosis.network import layers
from baitball_diagnosis.network.fusion import Fusion, Inputs, as_matrix, split_sensors


class CNNBiLSTMClassifier(ClassifierMixin, BaseEstimator):
    """Two convolutions, pooling, two BiLSTM layers and a softmax, on the signals of a cycle.

    `X` is a dict of (cycles, samples) arrays, whose rates may differ; a (cycles, sensors, samples)
    array; or a table whose rows hold the sensors end to end, with `samples` values each.

    Parameters
    ----------
    learning_rate, l2, units
        The peak rate and the weight decay of AdamW, and the units per LSTM layer and direction.
    bidirectional
        False gives the CNN-LSTM.
    layout, length
        ``"channels"`` stacks the sensors on a grid of `length` time steps. ``"end-to-end"`` joins
        all their samples in one channel, as the paper does, which is far slower. ``"spectra"`` is
        as ``"channels"``, but does not damp the trends that values share.
    guided
        The last array of `X` is no sensor, but features of the cycle that every time step sees.
    jitter
        Train on inputs with noise of their own size, and with some channels left out.
    steps, batch_size
        The length of the training.
    members, n_jobs
        Networks whose probabilities are averaged, and processes that train them.
    device
        Where to train: by default on a CUDA GPU if there is one. Predictions use the CPU.
    random_state
        Fixes the result on one kind of device, whatever the number of cores.
    """

    guided = jitter = False  # For models of format 1.

    def __init__(
        self,
        learning_rate: float = 0.01,
        l2: float = 1.0,
        units: int = 32,
        *,
        bidirectional: bool = True,
        kernel_size: int = 3,
        layout: str = "channels",
        length: int = 60,
        samples: Sequence[int] | None = None,
        guided: bool = False,
        jitter: bool = False,
        steps: int = 550,
        batch_size: int = 64,
        members: int = 1,
        n_jobs: int | None = None,
        device: str | None = None,
        random_state: Any = 0,
    ) -> None:
        self.learning_rate, self.l2, self.units = learning_rate, l2, units
        self.bidirectional, self.kernel_size = bidirectional, kernel_size
        self.layout, self.length, self.samples = layout, length, samples
        self.guided, self.jitter = guided, jitter
        self.steps, self.batch_size, self.members = steps, batch_size, members
        self.n_jobs, self.device, self.random_state = n_jobs, device, random_state

    def fit(self, X: Any, y: Any) -> "CNNBiLSTMClassifier":
        recipe = self.recipe()
        self.sensors_ = list(X) if isinstance(X, Mapping) else None
        X, self.samples_ = as_matrix(X, self.samples)
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        sensors = split_sensors(X, self.samples_)
        self.fusion_ = self.fusion(sensors)
        inputs = self.fusion_(sensors)
        shape = self.shape(self.fusion_, len(self.classes_))
        count = bb.toolkit.whole_number("members", self.members)
        seeds = check_random_state(self.random_state).randint(2**31, size=count).tolist()
        members = joblib.Parallel(self.n_jobs if count > 1 else 1)(
            joblib.delayed(layers.train)(shape, recipe, inputs, codes, seed) for seed in seeds
        )
        self.weights_ = [w for w in members if all(np.isfinite(part).all() for part in w.values())]
        if not self.weights_:
            raise bb.InputError("the training diverged: lower learning_rate or l2")
        return self

    def predict_proba(self, X: Any) -> bb.Floats:
        inputs = self._inputs(X)
        networks = (self._network(weights) for weights in self.weights_)
        each = [softmax(layers.outputs(network, inputs), axis=1) for network in networks]
        return np.asarray(np.mean(each, axis=0))

    def predict(self, X: Any) -> Any:
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def layer_outputs(self, X: Any) -> dict[str, bb.Floats]:
        """What each layer of the first member makes of the cycles, a row for each."""
        inputs = self._inputs(X)
        network = self._network(self.weights_[0])
        names = ("input", "conv 1", "conv 2", "LSTM 1", "LSTM 2")
        hidden = {name: layers.outputs(network, inputs, name) for name in names}
        return hidden | {"softmax": softmax(layers.outputs(network, inputs), axis=1)}

    def fusion(self, sensors: Sequence[bb.Floats]) -> Fusion:
        return Fusion.fit(
            sensors, self.layout, bb.toolkit.whole_number("length", self.length), self.guided
        )

    def shape(self, fusion: Fusion, classes: int) -> layers.Shape:
        return layers.Shape(
            channels=fusion.channels,
            length=fusion.length,
            guides=len(fusion.guides.centre) if fusion.guides else 0,
            classes=classes,
            units=bb.toolkit.whole_number("units", self.units),
            kernel_size=bb.toolkit.whole_number("kernel_size", self.kernel_size),
            bidirectional=bool(self.bidirectional),
        )

    def recipe(self) -> layers.Recipe:
        if not (self.learning_rate > 0 and self.l2 >= 0):
            raise bb.InputError("learning_rate must be positive, and l2 not negative")
        steps = bb.toolkit.whole_number("steps", self.steps)
        batch_size = bb.toolkit.whole_number("batch_size", self.batch_size, 2)
        return layers.Recipe(
            self.learning_rate, self.l2, steps, batch_size, self.jitter, self.device
        )

    def _network(self, weights: layers.Weights) -> layers.Network:
        return layers.restore(self.shape(self.fusion_, len(self.classes_)), weights)

    def _inputs(self, X: Any) -> Inputs:
        check_is_fitted(self)
        if isinstance(X, Mapping) and self.sensors_:
            X = only(X, self.sensors_)
        X, samples = as_matrix(X, self.samples_)
        if self.samples_ is not None and not np.array_equal(np.asarray(samples), self.samples_):
            raise bb.InputError(
                f"the sensors have {samples} samples, not {self.samples_} as in fit"
            )
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.fusion_(split_sensors(X, self.samples_))
