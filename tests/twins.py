"""Slow, literal versions of the simpler optimizers, written from their descriptions."""

import math

import numpy as np

from baitball.simd import WIDTH


class AuthorsStream:
    """The random numbers of the known answers, in the order of the authors' programs."""

    def __init__(self, seed):
        self.u = np.random.default_rng(seed).random

    def start(self, n, d):
        return self.u((d, n)).T

    def seagull_numbers(self, n, d):
        numbers = self.u((n, d, 3))
        return numbers[..., 0], numbers[..., 2]

    def wolf_numbers(self, d):
        return self.u((d, 3, 2)).T


class EngineStream:
    """The engine's random numbers: SplitMix64 in Python integers."""

    def __init__(self, seed):
        self.state = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])

    def u(self, size=None):
        if size is not None:
            return np.reshape([self.u() for _ in range(np.prod(size))], size)
        z = self.state = (self.state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return ((z ^ z >> 31) >> 12) / 2**52

    def start(self, n, d):
        return self.u((n, d))

    def seagull_numbers(self, n, d):
        return self.u((2, n, d))

    def rows(self, count, d):
        """Vectors that are drawn span by span, in turn."""
        return np.hstack([self.u((count, min(WIDTH, d - j))) for j in range(0, d, WIDTH)])

    def wolf_numbers(self, d):
        numbers = self.rows(6, d)
        return numbers[::2], numbers[1::2]


class Problem:
    def __init__(self, function, bounds):
        self.function = function
        self.lb, self.ub = np.array(bounds, float).T
        self.dim = len(bounds)
        self.values, self.best = [], None

    def scale(self, fractions):
        return self.lb + fractions * (self.ub - self.lb)

    def __call__(self, x):
        x[:] = np.clip(x, self.lb, self.ub)
        value = self.function(x)
        if value < min(self.values, default=math.inf):
            self.best = x.copy()
        self.values.append(value)
        return value


def chebyshev(c):
    return 1 - 2 * (2 * c * c - 1) ** 2


def tso(
    f, stream, n, iterations, *, restart="scalar", memory=True,
    chebyshev_start=False, sine_weights=False, p1_factor=False,
):  # fmt: skip
    u, d, a = stream.u, f.dim, 0.7
    if chebyshev_start:
        c = u()
        x = f.scale((np.reshape([c := chebyshev(c) for _ in range(n * d)], (n, d)) + 1) / 2)
    else:
        x = f.scale(stream.start(n, d))
    stored_x, stored = x.copy(), np.full(n, np.inf)
    for t in range(iterations):
        values = np.array([f(row) for row in x])
        if memory:
            back = stored < values
            x[back], values[back] = stored_x[back], stored[back]
            stored_x, stored = x.copy(), values
        s = t / iterations
        wave = 0.05 * math.sin(2 * math.pi * s) if sine_weights else 0
        alpha1, alpha2 = a + (1 - a) * s + wave, (1 - a) - (1 - a) * s - wave
        p = 1 - math.sin(math.pi * s / 2) if p1_factor else (1 - s) ** s
        reach = math.exp(3 * math.cos(math.pi * (iterations - t + 1) / iterations))
        for i in range(n):
            if u() < 0.05:
                x[i] = f.scale(u(d) if restart == "vector" else u())
            elif u() > 0.5:
                r = u()
                beta = math.exp(r * reach) * math.cos(2 * math.pi * r)
                if u() < s:
                    centre, own = f.best, x[i]
                else:
                    centre, own = f.scale(u(d)), x[i or -1]
                x[i] = alpha1 * (centre + beta * abs(centre - own)) + alpha2 * x[max(i - 1, 0)]
            else:
                sign = 1 if u() > 0.5 else -1
                if u() < 0.5:
                    x[i] = f.best + u(d) * (f.best - x[i]) + sign * p**2 * (f.best - x[i])
                else:
                    x[i] = sign * p**2 * x[i]


def itso(f, stream, n, iterations, **switches):
    all_on = {"chebyshev_start": True, "sine_weights": True, "p1_factor": True}
    tso(f, stream, n, iterations, **all_on | switches)


def poa(f, stream, n, iterations, *, prey="member", r="scalar"):
    u, d = stream.u, f.dim
    x = f.scale(stream.start(n, d))
    values = [f(row) for row in x]

    def try_move(i, y):
        if (value := f(y)) <= values[i]:
            x[i], values[i] = y, value

    for t in range(1, iterations + 1):
        if prey == "member":
            k = int(n * u())
            food, food_value = x[k].copy(), values[k]
        else:
            food = f.scale(u(d))
            food_value = f(food)
        for i in range(n):
            intensity = 2 if u() >= 0.5 else 1
            step = u(d) if r == "vector" else u()
            direction = food - intensity * x[i] if food_value < values[i] else x[i] - food
            try_move(i, x[i] + step * direction)
            try_move(i, x[i] + 0.2 * (1 - t / iterations) * (2 * u(d) - 1) * x[i])


def soa(f, stream, n, iterations, *, variant="code"):
    x = f.scale(stream.start(n, f.dim))
    for t in range(iterations):
        for row in x:
            f(row)
        a = 2 * (1 - t / iterations)
        if variant == "code":
            first, second = stream.seagull_numbers(n, f.dim)
            b, turns = 2 * a * first - a, (a - 1) * second + 1
            x = (a * x + b * (f.best - x)) * np.exp(turns) * np.cos(2 * np.pi * turns) + f.best
            continue
        for i in range(n):
            b, k = 2 * a**2 * stream.u(), 2 * math.pi * stream.u()
            spiral = math.exp(k) ** 3 * math.cos(k) * math.sin(k) * k
            x[i] = abs(a * x[i] + b * (f.best - x[i])) * spiral + f.best


def random(f, stream, n, iterations):
    for row in f.scale(stream.u((n * iterations, f.dim))):
        f(row)


def gwo(f, stream, n, iterations):
    x = f.scale(stream.start(n, f.dim))
    leaders, f1, f2, f3 = np.zeros((3, f.dim)), np.inf, np.inf, np.inf
    for t in range(iterations):
        for row in x:
            value = f(row)
            if value < f1:
                leaders[0], f1 = row, value
            elif f1 < value < f2:
                leaders[1], f2 = row, value
            elif value > f1 and f2 < value < f3:
                leaders[2], f3 = row, value
        a = 2 * (1 - t / iterations)
        for i in range(n):
            first, second = stream.wolf_numbers(f.dim)
            x[i] = (leaders - (2 * a * first - a) * abs(2 * second * leaders - x[i])).mean(axis=0)


def woa(f, stream, n, iterations):
    u, x = stream.u, f.scale(stream.start(n, f.dim))
    for t in range(iterations):
        for row in x:
            f(row)
        a = 2 * (1 - t / iterations)
        for i in range(n):
            big_a, c, turns, h = 2 * a * u() - a, 2 * u(), 1 - (2 + t / iterations) * u(), u()
            for j in range(f.dim):
                if h >= 0.5:
                    spiral = math.exp(turns) * math.cos(2 * math.pi * turns)
                    x[i, j] = abs(f.best[j] - x[i, j]) * spiral + f.best[j]
                else:
                    guide = x[int(n * u()), j] if abs(big_a) >= 1 else f.best[j]
                    x[i, j] = guide - big_a * abs(c * guide - x[i, j])


def de(f, stream, n, iterations):
    u, x = stream.u, f.scale(stream.start(n, f.dim))
    values = np.array([f(row) for row in x])
    for _ in range(iterations):
        trials = x.copy()
        for i in range(n):
            taken = [i]
            while len(taken) < 4:
                if (k := int(n * u())) not in taken:
                    taken.append(k)
            v = x[taken[1]] + 0.5 * (x[taken[2]] - x[taken[3]])
            v = np.where(v < f.lb, (f.lb + x[i]) / 2, np.where(v > f.ub, (f.ub + x[i]) / 2, v))
            forced = int(f.dim * u())
            for j in range(f.dim):
                if u() < 0.9 or j == forced:
                    trials[i, j] = v[j]
        new = np.array([f(row) for row in trials])
        x[new <= values], values = trials[new <= values], np.minimum(new, values)


def pso(f, stream, n, iterations, *, neighbourhood="global"):
    x = f.scale(stream.start(n, f.dim))
    v = (f.scale(stream.start(n, f.dim)) - x) / 2
    p, values = x.copy(), np.array([f(row) for row in x])
    for _ in range(iterations):
        for i in range(n):
            neighbours = range(n) if neighbourhood == "global" else (i, i - 1, (i + 1) % n)
            g = p[min(neighbours, key=values.__getitem__)]
            own, social = stream.rows(2, f.dim)
            v[i] = 0.7298437881283576 * (v[i] + 2.05 * (own * (p[i] - x[i]) + social * (g - x[i])))
        x += v
        v[(x < f.lb) | (x > f.ub)] = 0
        new = np.array([f(row) for row in x])
        p[new <= values], values = x[new <= values], np.minimum(new, values)
