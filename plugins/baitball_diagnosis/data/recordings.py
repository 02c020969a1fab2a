"""Long recordings, a file each, cut into windows that serve as cycles."""

import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import baitball as bb
from baitball_diagnosis.data import files as limits
from baitball_diagnosis.data import formats
from baitball_diagnosis.data.channels import ONLY, channels_of, shared_sensors
from baitball_diagnosis.data.folders import File, listing, warn_of_skipped
from baitball_diagnosis.data.naming import Fields, labelled_files
from baitball_diagnosis.data.profile import one_spelling
from baitball_diagnosis.data.rig import Rig, Windows
from baitball_diagnosis.data.tables import as_number

_WINDOW, _SHORTEST_WINDOW = 2048, 16
_FEWEST_WINDOWS, _USUAL_WINDOWS = 64, 4000
_SAME_RATE = 0.005  # A rate that comes from rounded times is no more exact.


@dataclass
class Cutting:
    """How to label recordings and cut them. None stands for the default."""

    names: str | None = None
    window: int | None = None
    hop: int | None = None
    rate: float | None = None

    def __post_init__(self) -> None:
        if self.window is not None:
            self.window = bb.toolkit.whole_number("window", self.window, 2)
        if self.hop is not None:
            self.hop = bb.toolkit.whole_number("hop", self.hop)
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise bb.InputError(f"rate must be positive, in samples per second, not {self.rate}")


def read_recordings(
    path: str | os.PathLike[str],
    sensors: Sequence[str],
    cutting: Cutting,
    rate: float | None = None,
) -> Rig:
    """The recordings are brought to `rate`, by default to the lowest of theirs."""
    with listing(Path(path), deep=True) as files:
        fields = labelled_files(path, files, cutting.names)
        channels, rates = {}, {}
        for name, row in fields.items():
            stated = _rate_among(row, name) or cutting.rate
            with formats.opened(files[name]) as recording:
                channels[name], rates[name] = recording.channels, rate_of(recording, name, stated)
                if not sensors:
                    warn_of_skipped(recording.shorter, "as they are shorter than other channels")
        rate = rate or _lowest(rates)
        sensors = sensors or shared_sensors(channels)
        whole = _read_whole({name: files[name] for name in fields}, sensors, rates, rate)
    window, hop = _window_and_hop([len(values) for values in whole.values()], cutting)
    short = [name for name, values in whole.items() if len(values) < window]
    if len(short) == len(whole):
        longest = max(map(len, whole.values()))
        raise bb.InputError(f"the window of {window} is too long for {longest:,} samples")
    warn_of_skipped(short, f"as they are shorter than a window of {window}")
    cut = {
        name: windows(values, window, hop) for name, values in whole.items() if name not in short
    }
    counts = [len(part) for part in cut.values()]
    if sum(counts) > limits.MOST_CYCLES or sum(x.size for x in cut.values()) > limits.MOST_VALUES:
        raise bb.InputError(
            f"{sum(counts):,} windows are over the limit of {limits.MOST_CYCLES:,} windows or"
            f" {limits.MOST_VALUES:,} values: use a longer --hop"
        )
    return Rig(
        {name: np.vstack([x[:, k] for x in cut.values()]) for k, name in enumerate(sensors)},
        {
            field: np.repeat(one_spelling([fields[name][field] for name in cut]), counts)
            for field in next(iter(fields.values()))
        },
        Path(path).resolve().name,
        profile=str(cutting.names or "the table of labels"),
        windows=Windows(
            np.repeat(list(cut), counts),
            np.concatenate([hop * np.arange(count) for count in counts]),
            hop,
            rate,
        ),
    )


def windows(values: bb.Floats, window: int, hop: int) -> bb.Floats:
    """A view of (samples, channels) values as (windows, channels, samples)."""
    return sliding_window_view(values, window, axis=0)[::hop]


def rate_of(recording: formats.Recording, name: str, stated: float | None) -> float | None:
    """The file's own rate, or else the stated one."""
    if recording.rate and stated and not _same(recording.rate, stated):
        said = f"{name} says that its rate is {recording.rate:g}, so {stated:g} is ignored"
        warnings.warn(said, stacklevel=2)
    return recording.rate or stated


def samples_of(
    recording: formats.Recording,
    name: str,
    sensors: Sequence[str],
    own_rate: float | None,
    rate: float | None,
) -> Iterator[bb.Floats]:
    """Blocks of (samples, sensors), at `rate` if both rates are known."""
    offered = recording.channels + recording.shorter * (ONLY not in sensors)
    blocks = _finite(recording.blocks(channels_of(sensors, offered, name)), name)
    if not own_rate or not rate or _same(own_rate, rate):
        return blocks
    if own_rate < rate:
        raise bb.InputError(f"{name} has {own_rate:g} samples per second, and needs {rate:g}")
    warnings.warn(f"recordings at {own_rate:g} Hz are resampled to {rate:g} Hz", stacklevel=2)
    return _resampled(blocks, len(sensors), own_rate, rate)


def _same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=_SAME_RATE)


def _finite(blocks: Iterable[bb.Floats], name: str) -> Iterator[bb.Floats]:
    passed = 0
    for block in blocks:
        if not np.isfinite(block).all():
            sample = passed + np.argwhere(~np.isfinite(block))[0, 0] + 1
            raise bb.InputError(f"{name}, sample {sample}: a value is NaN or infinite")
        passed += len(block)
        yield block


def _resampled(
    blocks: Iterable[bb.Floats], channels: int, own_rate: float, rate: float
) -> Iterator[bb.Floats]:
    import soxr

    stream = soxr.ResampleStream(own_rate, rate, channels, "float64")
    for block in blocks:
        yield stream.resample_chunk(np.ascontiguousarray(block))
    yield stream.resample_chunk(np.empty((0, channels)), last=True)


def _rate_among(fields: Fields, name: str) -> float | None:
    """A field such as sample_rate is no label, so it is taken out."""
    for field in filter(formats.RATE.fullmatch, list(fields)):
        if not (rate := as_number(text := fields.pop(field))) or rate < 0:
            raise bb.InputError(f"the {field} of {name} must be samples per second, not {text!r}")
        return rate
    return None


def _lowest(rates: Mapping[str, float | None]) -> float | None:
    known = [rate for rate in rates.values() if rate]
    if len(known) < len(rates) and known and not _same(min(known), max(known)):
        name = next(name for name, rate in rates.items() if not rate)
        raise bb.InputError(f"the files' rates differ, and {name} states none: give it with --rate")
    return min(known, default=None)


def _read_whole(
    files: Mapping[str, File],
    sensors: Sequence[str],
    rates: Mapping[str, float | None],
    rate: float | None,
) -> dict[str, bb.Floats]:
    whole, total = {}, 0
    for name, file in files.items():
        blocks = [np.empty((0, len(sensors)))]
        with formats.opened(file) as recording:
            for block in samples_of(recording, name, sensors, rates[name], rate):
                blocks.append(block)
                if (total := total + block.size) > limits.MOST_VALUES:
                    raise bb.InputError(
                        f"{name} takes the recordings past {limits.MOST_VALUES:,} values, the limit"
                    )
        whole[name] = np.vstack(blocks)
    return whole


def _window_and_hop(lengths: Sequence[int], cutting: Cutting) -> tuple[int, int]:
    """By default windows do not overlap, and gaps between them keep their number manageable."""
    window, usual = cutting.window or _WINDOW, float(np.quantile(lengths, 0.1, method="lower"))
    while not cutting.window and window > _SHORTEST_WINDOW:
        if window <= usual and sum(length // window for length in lengths) >= _FEWEST_WINDOWS:
            break
        window //= 2
    return window, cutting.hop or max(window, sum(lengths) // _USUAL_WINDOWS)
