"""Elementary functions on `Lanes`. The coefficients are Chebyshev fits on the reduced range."""

import math

from baitball.jit import inlined
from baitball.simd.lanes import (
    Lanes,
    from_exponent_field,
    maximum,
    minimum,
    polynomial,
    rint,
    to_exponent_field,
    where,
)

_SINE = (
    3.1415926535897927,
    -5.1677127800497855,
    2.5501640398618677,
    -0.599264528825224,
    0.08214587881631043,
    -0.0073703643265304155,
    0.0004659870158043378,
    -2.113362735205297e-05,
)
_EXPONENTIAL = (
    1.0,
    0.5000000000000006,
    0.1666666666666667,
    0.04166666666657314,
    0.008333333333326141,
    0.0013888888932488599,
    0.00019841269874800493,
    2.4801504346997686e-05,
    2.7557255425746435e-06,
    2.7626357241447223e-07,
    2.510520637395701e-08,
)
_LOGARITHM = (
    2.0,
    0.6666666666666765,
    0.3999999999930234,
    0.2857142876064168,
    0.22222197056726048,
    0.18183631680229329,
    0.1531252814836419,
    0.14809710360655276,
)
# ln 2 in two parts, so that a whole multiple of the first is exact.
_LN2_HIGH = 0.693145751953125
_LN2_LOW = 1.4286068203094173e-06
_EXPONENT_BIAS = 2.0**52 + 1023


@inlined
def sin_pi_squared(t: Lanes) -> Lanes:
    """sin(pi t)^2."""
    r = t - rint(t)
    sine = r * polynomial(r * r, _SINE)
    return sine * sine


@inlined
def cos_turns(t: Lanes) -> Lanes:
    """cos(2 pi t). An angle in turns is reduced exactly, however large."""
    return 1.0 - 2.0 * sin_pi_squared(t)


@inlined
def sin_turns(t: Lanes) -> Lanes:
    """sin(2 pi t)."""
    half_turns = 2.0 * (t - rint(t))
    r = maximum(minimum(half_turns, 1.0 - half_turns), -1.0 - half_turns)
    return r * polynomial(r * r, _SINE)


@inlined
def exp(x: Lanes) -> Lanes:
    """e^x."""
    x = minimum(710.0, maximum(-746.0, x))
    k = rint(x * (1 / math.log(2)))
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    # 2^k in two factors, which reach subnormal numbers and infinity.
    half = rint(0.5 * k)
    scaled = (1.0 + r * polynomial(r, _EXPONENTIAL)) * to_exponent_field(half + _EXPONENT_BIAS)
    return scaled * to_exponent_field(k - half + _EXPONENT_BIAS)


@inlined
def log(x: Lanes) -> Lanes:
    """The natural logarithm."""
    # Rescale to keep subnormal and huge numbers within reach of one power of two.
    below_one = x < 1.0
    scaled = x * where(below_one, 2.0**64, 2.0**-64)
    k = from_exponent_field(scaled * math.sqrt(2)) - _EXPONENT_BIAS
    mantissa = scaled * to_exponent_field(_EXPONENT_BIAS - k)
    k += where(below_one, -64.0, 64.0)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    value = k * _LN2_HIGH + (k * _LN2_LOW + s * polynomial(s * s, _LOGARITHM))
    special = where(x == 0.0, -math.inf, where(x > 0.0, x, math.nan))
    return where((x > 0.0) & (x < math.inf), value, special)
