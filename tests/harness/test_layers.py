# SPDX-License-Identifier: GPL-2.0-only
"""Includes point down the list of layers, and the code keeps to the field's words."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from running import ROOT

# From the top down. A file is in the layer with the longest path that its own starts with.
LAYERS = (
    "cases/",
    "harness/case.h",
    "harness/cli/",
    "harness/check/",
    "harness/explore/",
    "harness/explore/export/",
    "harness/explore/execute/",
    "harness/explore/generate/",
    "harness/explore/model/",
    "harness/guest/",
    "harness/runner/",
    "harness/output/",
    "harness/needs/",  # above case/, as a probe is written with the helpers of cases
    "harness/case/",
    "harness/case/event/",
    "harness/case/task/",
    "harness/case/stopwatch.",
    "harness/case/timers.",
    "harness/case/check.",
    "harness/judge/",
    "harness/machine/",
    "harness/perf/",
    "harness/util.",
    "workloads/",
)

RETIRED_WORDS = re.compile(
    r"(?<![a-z])(kin|crowds?|keepers?|spread|stages?|story|stories|steer[a-z]*|themes?|checkups?|witness(?:es)?"
    r"|chores?|founding)(?![a-z])|(?-i:(?<![A-Z])(?:MOST|LEAST)_)",
    re.IGNORECASE,
)
# Version 1.0.0 released these. MUTATIONS= takes the name of a file.
RELEASED_NAMES = re.compile(
    r"(#define |\.)chores |TRACE_MOST_POINTS|CASE\(steered,|records\.frequency\.steered|mutations/founding\.ini"
)


def files(*folders, suffixes):
    found = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in suffixes]
    assert found
    return {str(path.relative_to(ROOT)): path.read_text() for path in sorted(found)}


def resolve(includer, name):
    """As the compiler does, with -iquote . -iquote harness, and -iquote workloads for assembly."""
    for folder in (Path(includer).parent, ".", "harness", "workloads"):
        if (ROOT / folder / name).exists():
            return str((ROOT / folder / name).resolve().relative_to(ROOT))
    raise AssertionError(f"{includer} includes {name}, which does not exist")


SOURCES = files("cases", "harness", "workloads", suffixes={".c", ".h", ".S", ".lds"})
INCLUDES = [
    (path, resolve(path, name))
    for path, text in SOURCES.items()
    for name in re.findall(r'^#\s*include "(.*)"', text, re.MULTILINE)
]


def depth(path):
    layers = [layer for layer in LAYERS if path.startswith(layer)]
    assert layers, f"{path} is in no layer: add its folder to LAYERS"
    return LAYERS.index(max(layers, key=len))


def test_no_file_includes_from_a_layer_above_it():
    assert [(path, header) for path, header in INCLUDES if depth(header) < depth(path)] == []


def test_no_modules_include_each_other():
    """A source file and its header are one module."""
    modules = TopologicalSorter()
    for path, header in INCLUDES:
        user, used = Path(path).with_suffix(""), Path(header).with_suffix("")
        if user != used:
            modules.add(str(user), str(used))
    modules.prepare()


def test_a_case_includes_case_h_alone():
    assert [pair for pair in INCLUDES if pair[0].startswith("cases/") and pair[1] != "harness/case.h"] == []


def test_workloads_know_nothing_of_perf():
    perf = re.compile(r"perf_event|PERF_|#\s*include.*perf")
    assert [path for path, text in SOURCES.items() if path.startswith("workloads/") and perf.search(text)] == []


def test_retired_words_stay_out():
    suffixes = {".c", ".h", ".css", ".html", ".in", ".ini", ".js", ".md", ".mk", ".py", ".sh", ".yml"}
    texts = SOURCES | files("docs", "expected", "scripts", "tests", suffixes=suffixes)
    del texts["tests/harness/test_layers.py"]
    found = [
        f"{path}: {word[0]}"
        for path, text in texts.items()
        for word in RETIRED_WORDS.finditer(RELEASED_NAMES.sub("", f"{path}\n{text}"))
    ]
    assert found == []
