"""baitball's optimizers, one file each."""

import baitball as bb

_SUMMARIES = {
    "tso": "Tuna swarm optimization (Xie et al. 2021)",
    "itso": "Improved tuna swarm: Chebyshev start, sine weights, p1 factor",
    "poa": "Pelican optimization (Trojovsky and Dehghani 2022)",
    "soa": "Seagull optimization (Dhiman and Kumar 2019)",
    "random": "Uniform random search, the control",
}


@bb.hookimpl
def baitball_optimizers() -> dict[str, bb.Lazy]:
    return {
        name: bb.Lazy(f"{__name__}.{name}:{name}", summary) for name, summary in _SUMMARIES.items()
    }
