# SPDX-License-Identifier: GPL-2.0-only
"""The manual names only pages, files and cases that exist, and its examples are valid."""

import json
import re

import pytest
from running import ROOT, call

SOURCE_FOLDERS = ("cases", "expected", "harness", "scripts", "workloads")


def pages(top):
    return sorted([*top.glob("*.md"), *top.glob("docs/*/*.md")])


def prose(page):
    return re.sub(r"(?ms)^```.*?^```|^    .*?$", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.is_file() and (not anchor or anchor in anchors(target))


def examples(language):
    return [code for page in pages(ROOT) for code in re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())]


@pytest.fixture(scope="module")
def ids(binary):
    return [case["id"] for case in json.loads(call(binary, "list", "--json").out)]


@pytest.fixture(scope="module", params=["source", "installed"])
def top(request, tmp_path_factory):
    """The folder that holds README.md and docs/."""
    if request.param == "source":
        return ROOT
    prefix = tmp_path_factory.mktemp("prefix")
    # Any file will do for the binary and the man page.
    assert call("scripts/packaging/install.sh", prefix, "COPYING", "COPYING", cwd=ROOT).code == 0
    return prefix / "share/doc/truecount"


def test_links_and_anchors_lead_somewhere(top):
    assert len(pages(top)) == len(pages(ROOT))
    links = [(page, link) for page in pages(top) for link in re.findall(r"\]\((?!https?:)([^)]+)", prose(page))]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_pages_that_messages_and_comments_name_exist(top):
    files = [path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file()]
    texts = [path.read_text(errors="replace") for path in files if path.suffix != ".pyc"]
    named = {name for text in texts for name in re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", text)}
    assert named
    assert sorted(name for name in named if not leads_somewhere(top / "README.md", name)) == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    others = [page.relative_to(ROOT) for page in pages(ROOT) if page.name != "README.md"]
    assert [page for page in others if f"({page})" not in readme] == []


def test_the_source_files_that_the_manual_names_exist():
    path = rf"`((?:{'|'.join(SOURCE_FOLDERS)}|tests)/[a-z0-9_./-]*)`"
    named = {name for page in pages(ROOT) for name in re.findall(path, prose(page))}
    created_by_examples = {"cases/counting/example.c", "harness/output/csv.c"}
    assert sorted(name for name in named - created_by_examples if not (ROOT / name).exists()) == []


def test_the_manual_names_real_cases_and_every_area(ids):
    areas = {case.partition(".")[0] for case in ids}
    name = rf"`((?:{'|'.join(areas)})(?:\.[a-z0-9_]+)+)`"
    named = {found for page in pages(ROOT) for found in re.findall(name, prose(page))}
    made_at_run_time = {"hardware.event.copies.r01c4", "instructions.loop.million.cpu_atom"}
    named = {re.sub(r"\.company_[a-z]+$", "", name) for name in named}
    prefixes = {".".join(case.split(".")[:parts]) for case in ids for parts in range(2, 6)}
    assert sorted(named - made_at_run_time - prefixes) == []
    overview = (ROOT / "docs/reference/cases.md").read_text()
    assert sorted(area for area in areas if not re.search(rf"`{area}[`.]", overview)) == []


def test_the_cases_that_examples_give_to_make_exist(binary):
    patterns = {found for page in pages(ROOT) for found in re.findall(r"\bCASES=([\w.]+)", page.read_text())}
    assert patterns
    assert sorted(pattern for pattern in patterns if call(binary, "list", pattern).code) == []


def test_the_examples_in_c_compile(binary, tmp_path):
    includes = ["-iquote", ROOT, "-iquote", ROOT / "harness", "-isystem", binary.with_name("kselftest")]
    warnings = ["-Wall", "-Wextra", "-Wno-missing-field-initializers"]
    assert examples("c")
    for code in examples("c"):
        source = tmp_path / "example.c"
        source.write_text(code if "#include" in code else f'#include "case/helpers.h"\n{code}')
        done = call("gcc", "-fsyntax-only", "-D_GNU_SOURCE", *warnings, *includes, source)
        assert (done.code, done.err) == (0, ""), code


def test_the_examples_of_rule_files_are_accepted(binary, tmp_path):
    sections = [code for code in examples("ini") if code.startswith(("[rule ", "[bug ", "[waiver ", "[cpu "))]
    assert sections
    (tmp_path / "examples.ini").write_text("".join(sections))
    done = call(binary, "explain", "--expected", tmp_path / "examples.ini", "instructions.loop.million")
    assert (done.code, done.err) == (0, "")
