"""Turn pytest-benchmark's JSON into a Markdown table: python benchmarks/table.py FILE

Times are the best of each benchmark's rounds, per unit of work. A case's time is the geometric
mean over its members, such as the functions of a suite.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

US = "baitball"


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)):
        if seconds >= size or unit == "ns":
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def times(ratio):
    return f"{float(f'{ratio:.3g}'):g}x"


def rows(benchmarks):
    cases, targets = defaultdict(lambda: defaultdict(dict)), {}
    for entry in benchmarks:
        info, case = entry["extra_info"], entry["group"]
        cases[case][info["side"]][info["member"]] = entry["stats"]["min"] / info["units"]
        targets[case, info["side"]] = info["target"]
    for case, sides in cases.items():
        ours = sides.pop(US, None)
        if ours and not sides:
            yield case, duration(geometric_mean(ours.values())), "", "", "", "", ""
        for peer, theirs in sides.items() if ours else ():
            ratios = [theirs[member] / ours[member] for member in theirs]
            ratio, target = geometric_mean(ratios), targets[case, peer]
            yield (
                case,
                duration(geometric_mean(ours[member] for member in theirs)),
                peer,
                duration(geometric_mean(theirs.values())),
                times(ratio),
                times(min(ratios)) if len(ratios) > 1 else "",
                "" if target is None else times(target) + (" missed" if ratio < target else ""),
            )


if __name__ == "__main__":
    results = json.loads(Path(sys.argv[1]).read_text())
    machine = results["machine_info"]
    print(f"{machine['cpu']['brand_raw']}, Python {machine['python_version']}\n")
    header = ("case", US, "peer", "its time", "ratio", "worst member", "target")
    for row in (header, ["---"] * len(header), *rows(results["benchmarks"])):
        print("|", " | ".join(row), "|")
