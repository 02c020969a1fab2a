import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from baitball_diagnosis.signals.vibration import DESCRIPTIONS, FLOOR, LOG_POWERS, describe

NOISE = np.random.default_rng(1).normal(size=(40, 2048))


def one(name, signals):
    return describe(signals, [name])[name]


def ringing(period, frequency=0.2, modulation=0):
    """Impacts on one resonance, with a swell every `modulation` impacts."""
    impacts = np.zeros(2048)
    count = np.arange(len(impacts[7::period]))
    impacts[7::period] = 1 + (np.cos(2 * np.pi * count / modulation) if modulation else 0)
    response = np.exp(-np.arange(40) / 6) * np.cos(2 * np.pi * frequency * np.arange(40))
    return np.convolve(impacts, response)[:2048] + 0.02 * NOISE


def test_the_spectrum_follows_welchs():
    coloured = signal.lfilter([1, 0.8], [1], NOISE)
    welch = np.log(signal.welch(coloured, nperseg=256)[1].mean(axis=0) / 2)
    ours = np.log(np.exp(one("spectrum", coloured)).mean(axis=0))
    np.testing.assert_allclose(ours[2:-2], (welch[2:-3] + welch[3:-2]) / 2, atol=0.3)


def test_a_tone_moves_the_resonances_less_than_the_spectrum():
    toned = NOISE + 3 * np.sin(2 * np.pi * 400 / 2048 * np.arange(2048))
    spectrum, resonances = ((one(n, toned) - one(n, NOISE)).mean(axis=0) for n in LOG_POWERS[:2])
    assert spectrum.argmax() in (49, 50)
    assert 0 < resonances.max() < spectrum.max()


def test_the_ringing_favours_a_struck_resonance_over_a_steady_tone():
    mixed = ringing(1024) + 0.1 * np.sin(2 * np.pi * 0.05 * np.arange(2048))
    lift = (one("ringing", mixed) - one("spectrum", mixed)).mean(axis=0)
    assert lift[int(0.2 * 256)] > lift[int(0.05 * 256)] + 1
    assert abs(one("ringing_peaks", ringing(1024)).mean(axis=0).argmax() - 0.2 * 256) < 2


def test_the_envelope_spectrum_peaks_at_the_rate_of_impacts():
    columns = one("envelope_spectrum", ringing(100)).mean(axis=0)
    assert columns.argmax() == int(1 / 100 * 32 * 64)  # 64 columns reach 1/32 of the rate.


def test_the_resonances_envelope_finds_that_rate_under_noise():
    clean = ringing(128)
    noisy = clean + 1.5 * clean.std() * NOISE
    ours = one("resonance_envelope", noisy).mean(axis=0)
    plain = np.abs(np.fft.rfft(np.abs(signal.hilbert(noisy))[:, ::4]))[:, 1:129].mean(axis=0)
    assert 1 + ours.argmax() == 2048 // 128
    assert ours.max() / np.median(ours) > 1.3 * plain.max() / np.median(plain)


def test_white_noise_lifts_the_floor_to_its_share_of_the_power():
    tone = np.sqrt(2 * 99) * np.sin(np.arange(2048))
    assert np.exp(one(FLOOR, tone + NOISE)[:, -2]).mean() == pytest.approx(0.01, rel=0.15)


def test_impacts_raise_the_top_quantile_above_that_of_noise():
    assert (
        one("impulsiveness", ringing(400))[:, -1].min() > one("impulsiveness", NOISE)[:, -1].max()
    )


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("impact_spectrum", ringing(100, frequency=0.3, modulation=5)),
        ("ringing", ringing(100, frequency=0.3, modulation=5)),
        ("band_shapes", -ringing(100, modulation=5)),
        ("impact_shape", -ringing(100, modulation=5)),
        ("impact_onset", -ringing(100, modulation=5)),
        ("peak_shape", ringing(100, frequency=0.3, modulation=5)),
        ("rhythm", ringing(100)),
    ],
    ids=["resonance", "decay", "bands", "polarity", "onset", "ringing", "sidebands"],
)
def test_speed_matters_less_than_the_fault(name, other):
    fast, slow = (one(name, ringing(period, modulation=5)).mean(axis=0) for period in (100, 150))
    assert np.linalg.norm(fast - slow) < np.linalg.norm(fast - one(name, other).mean(axis=0))


@given(st.integers(128, 700), st.floats(-20, 20), st.floats(-1e3, 1e3))
def test_gain_only_shifts_levels_and_neighbours_change_nothing(samples, log_gain, offset):
    plain = describe(NOISE[:3, :samples], DESCRIPTIONS)
    scaled = describe((NOISE[1:2, :samples] + offset) * np.exp(log_gain), DESCRIPTIONS)
    for name in DESCRIPTIONS:
        shift = 2 * log_gain * (name in LOG_POWERS)
        np.testing.assert_allclose(scaled[name][0] - shift, plain[name][1], atol=1e-2)


def test_silence_is_finite():
    assert all(np.isfinite(v).all() for v in describe(np.ones((2, 256)), DESCRIPTIONS).values())
