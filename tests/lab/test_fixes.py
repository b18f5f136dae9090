# SPDX-License-Identifier: GPL-2.0-only
"""How the fixes are read, placed in a source, written as patches and judged."""

import codecs
import configparser
import itertools
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from lab.fixes import catalog, edits, patches, record, trial
from truecount.errors import UsageError
from truecount.results import Case, KnownBug, Result

ROOT = Path(__file__).resolve().parents[2]
SOURCE = "".join(
    f"static int {name}(int n)\n{{\n\tn++;\n\tn *= 2;\n\n\tn--;\n\treturn n;\n}}\n\n" for name in ("first", "second")
)
FILES = {
    "core.c": SOURCE,
    f"{patches.SELFTESTS}/Makefile": "# Tests\nTEST_GEN_PROGS := mmap\ninclude ../lib.mk\n",
    f"{patches.SELFTESTS}/.gitignore": "# Tests\nother\nmmap\n",
}


def text_of(hunks):
    return f"Subject: perf: Mend it\n\nIt was wrong.\n\n--- core.c\n{hunks}"


def fix_of(hunks, name="a-bug"):
    return catalog.parse(name, text_of(hunks))


def applied(*fixes):
    return edits.applied([edit for fix in fixes for edit in edits.edits_of(fix, FILES.get)], FILES.get)["core.c"]


def test_a_hunk_changes_only_the_function_that_it_names():
    first, second, _ = applied(fix_of("@@ second\n-\tn++;\n+\tn += 2;\n")).split("}")
    assert "n++" in first
    assert "{\n\tn += 2;\n\tn *= 2;" in second


@pytest.mark.parametrize(("hunk", "times"), [("@@\n-\tn++;\n", 2), ("@@ first\n-\tn = 0;\n", 0)])
def test_a_hunk_must_fit_in_one_place(hunk, times):
    with pytest.raises(UsageError, match=f"a-bug does not fit.* stands {times} times"):
        applied(fix_of(hunk))


def test_two_fixes_may_not_change_one_line():
    with pytest.raises(UsageError, match="two fixes change line 3 of core"):
        applied(fix_of("@@ first\n-\tn++;\n"), fix_of("@@ first\n-\tn++;\n+\tn += 2;\n"))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (text_of("@@ first\n+\tn++;\n"), "a line that locates it"),
        (text_of("@@ first\n\tn++;\n+\tn--;\n"), "starts with none of"),
        (text_of(""), "needs a Subject, a changelog, and a hunk"),
        ("Bug: other\n" + text_of("@@ first\n-\tn++;\n"), "no header 'Bug'"),
    ],
)
def test_a_malformed_fix_is_refused_with_its_path(tmp_path, text, why):
    (tmp_path / "a-bug.fix").write_text(text)
    with pytest.raises(UsageError, match=f"a-bug.fix: .*{why}"):
        catalog.load(folder=tmp_path)


def test_a_fix_saved_on_windows_reads_the_same(tmp_path):
    hunk = "@@ first\n \tn *= 2;\n\n-\tn--;\n"
    saved = text_of(hunk).replace("Subject", "SUBJECT").replace(";\n", "; \n").replace("\n", "\r\n")
    (tmp_path / "a-bug.fix").write_bytes(codecs.BOM_UTF8 + saved.encode())
    assert catalog.load(folder=tmp_path) == [fix_of(hunk)]


def test_neighbouring_patches_apply_in_every_order(tmp_path):
    fixes = [
        fix_of("@@ first\n-\tn++;\n+\tn += 2;\n", "one"),
        fix_of("@@ first\n+\tn ^= 1;\n \tn--;\n@@ second\n-\tn--;\n", "two"),
        fix_of("@@ second\n \tn++;\n+\tn <<= 1;\n", "three"),
    ]
    placed = [patches.edits_with_tests(fix, FILES.get) for fix in fixes]
    mails = []
    for fix, own in zip(fixes, placed, strict=True):
        diff = edits.diff(own, [edit for other in placed if other is not own for edit in other], FILES.get)
        mails.append(patches.mail(fix, diff + edits.new_file(f"{fix.name}.c", "int main;\n")))

    def git(*words, mail=None):
        who = ("-c", "user.name=Sender", "-c", "user.email=sender@example.org")
        subprocess.run(["git", *who, *words], cwd=tmp_path, input=mail, text=True, check=True, capture_output=True)

    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    git("init")
    git("add", "-f", ".")
    git("commit", "-m", "Start")
    for order in itertools.permutations(mails):
        git("am", mail="".join(order))
        assert (tmp_path / "core.c").read_text() == applied(*fixes)
        assert (tmp_path / patches.SELFTESTS / "Makefile").read_text().count("TEST_GEN_PROGS += ") == 3
        git("reset", "--hard", "HEAD~3")
    assert "Signed-off-by" not in mails[0]
    assert "has not been tested" in " ".join(mails[0].split())


def test_a_patch_needs_a_line_of_context_below_its_change():
    upper, lower = (edits.edits_of(fix_of(f"@@ first\n-\t{line}\n"), FILES.get) for line in ("n++;", "n *= 2;"))
    with pytest.raises(UsageError, match="leave one between them"):
        edits.diff(upper, lower, FILES.get)


def test_a_fix_for_no_known_bug_adds_no_selftest_and_claims_none(monkeypatch):
    fix = catalog.parse("warns", "Bugs:\n" + text_of("@@ first\n-\tn++;\n"))
    diff = edits.diff(patches.edits_with_tests(fix, FILES.get), [], FILES.get)
    monkeypatch.setattr(record, "load", lambda: {"warns": record.Trial("7.3", "zen4", True, 0, 9)})
    assert "selftest" not in patches.mail(fix, diff)


def run_of(**outcomes):
    def case(name, outcome):
        known = (KnownBug(outcome),) if "-" in outcome else ()
        return Case(name, [Result(name, "known" if known else outcome, known=known)])

    cases = {name: case(name, outcome) for name, outcome in outcomes.items()}
    return SimpleNamespace(cases=cases, outcome=lambda name: cases[name].outcome)


@pytest.mark.parametrize(
    ("before", "after", "objections"),
    [
        ({"own": "a-bug", "other": "b-bug"}, {"own": "pass", "other": "b-bug"}, []),
        ({"own": "a-bug"}, {"own": "a-bug"}, ["own still shows a-bug"]),
        ({"own": "a-bug"}, {"own": "skip"}, ["own went from known to skip"]),
        ({"own": "pass"}, {"own": "pass"}, ["a-bug does not show without the fix"]),
        ({"own": "a-bug", "other": "pass"}, {"own": "pass", "other": "b-bug"}, ["other went from pass to known"]),
    ],
)
def test_a_fix_must_mend_its_own_cases_and_harm_none(before, after, objections):
    assert trial.objections(fix_of("@@ first\n-\tn++;\n"), run_of(**before), run_of(**after)) == objections


def test_a_fix_is_tried_on_its_own_architecture():
    fix = fix_of("@@ first\n-\tn++;\n")
    for_arm64 = fix._replace(hunks=(*fix.hunks, fix.hunks[0]._replace(file="arch/arm64/kernel/a.c")))
    assert (trial.guest_for(fix), trial.guest_for(for_arm64)) == ("sapphirerapids", "arm64")


def test_each_fix_is_for_known_bugs_with_reproducers_and_the_record_names_only_fixes():
    known = configparser.ConfigParser(interpolation=None)
    known.read(ROOT / "expected/known-bugs.ini")
    fixes = catalog.load()
    for bug in (bug for fix in fixes for bug in fix.bugs):
        assert known.has_section(f"bug {bug}")
        assert list((ROOT / "reproducers").glob(f"{bug}.*")), bug
    assert set(record.load()) <= {fix.name for fix in fixes}
