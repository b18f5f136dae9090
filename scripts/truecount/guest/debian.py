# SPDX-License-Identifier: GPL-2.0-only
"""Debian's cloud kernels, and the libraries for a cross build.

python3 -m truecount.guest.debian libs ARCH      print a sysroot that holds the static libraries
python3 -m truecount.guest.debian kernels ARCH   list the kernels that the mirror has
"""

import re
import sys
from pathlib import Path

from truecount.arch import DEBIAN_NAME, canonical
from truecount.cache import cache_dir, make_once
from truecount.errors import Parser, UsageError
from truecount.guest import apt
from truecount.program import run
from truecount.text import say
from truecount.versions import version_key

# Where a version is looked for: the small indexes first.
SUITES = (
    "trixie-backports",
    "trixie-security",
    "bookworm-backports",
    "bookworm-security",
    "bullseye-security",
    "bullseye",
    "bookworm",
    "trixie",
    "testing",
    "unstable",
)
_WITHOUT_SECURITY = ("sid", "unstable", "experimental")


def upstream(package: apt.Package) -> str:
    """Return the kernel's own version: 6.1.176 of 6.1.176-1, and 7.3-rc7 of 7.3~rc7-1~exp1."""
    return package.version.partition("-")[0].replace("~", "-")


def newest(packages: list[apt.Package]) -> apt.Package:
    def age(package: apt.Package) -> tuple[tuple[int, ...], list[int]]:
        return version_key(upstream(package)), [int(number) for number in re.findall(r"\d+", package.version)]

    return max(packages, key=age)


def kernels(suite: str, arch: str) -> list[apt.Package]:
    """Return the packages of a suite that hold a cloud kernel's image."""
    found = []
    for package in apt.index(suite, arch, may_be_gone=suite in SUITES):
        # From 6.19 linux-image-* only depends on linux-binary-*. linux-image-6.12-cloud-* is a metapackage too.
        split = version_key(upstream(package))[:2] >= (6, 19)
        if re.match(r"linux-binary-\d" if split else r"linux-image-\d+\.\d+[.+]", package.name):
            found.append(package)
    return found


def _of_suite(suite: str, arch: str) -> apt.Package:
    """Return the kernel that an up-to-date machine on this suite runs."""
    suites = [suite]
    apt.index(suite, arch)
    if "-" not in suite and suite not in _WITHOUT_SECURITY:
        try:
            apt.index(f"{suite}-security", arch, may_be_gone=True)
            suites.append(f"{suite}-security")
        except apt.MirrorError as error:
            say(f"going on without security updates: {error}")
    meta = f"linux-image-cloud-{DEBIAN_NAME[arch]}"
    current = {package.version for name in suites for package in apt.index(name, arch) if package.name == meta}
    found = [package for name in suites for package in kernels(name, arch) if package.version in current]
    if not found:
        raise UsageError(f"Debian {suite} has no cloud kernel for {arch}")
    return newest(found)


def _of_version(version: str, arch: str) -> apt.Package:
    is_series = re.fullmatch(r"\d+\.\d+", version)
    seen: list[apt.Package] = []
    failures = []
    for suite in ("experimental",) if "-rc" in version else SUITES:
        try:
            seen += kernels(suite, arch)
        except apt.MirrorError as error:
            failures.append(str(error))
        if not is_series and (exact := [package for package in seen if upstream(package) == version]):
            return newest(exact)
    if failures and not seen:
        raise apt.MirrorError(failures[0])
    series = [package for package in seen if version_key(upstream(package))[:2] == version_key(version)[:2]]
    if is_series and series:
        for failure in failures:
            say(f"a newer {version} may exist: {failure}")
        return newest(series)
    near = {upstream(package) for package in series} or {".".join(upstream(p).split(".")[:2]) for p in seen}
    raise UsageError(
        f"the mirror has no cloud kernel {version} for {arch}; it has {', '.join(sorted(near, key=version_key))}"
        + "".join(f" ({failure})" for failure in failures[:1])
    )


def find_kernel(name: str, arch: str) -> apt.Package:
    """Return the package for a suite, a version (6.12.95) or the newest of a series (6.12)."""
    if re.fullmatch(r"\d+\.\d+(\.\d+|-rc\d+)?", name):
        return _of_version(name, arch)
    if re.fullmatch(r"[a-z]+(-[a-z]+)*", name):
        return _of_suite(name, arch)
    raise UsageError(f"'debian:{name}' names neither a suite, such as stable, nor a version, such as 6.12 or 6.12.95")


def image_path(version: str, arch: str) -> Path:
    """Return where the cache keeps a kernel."""
    return cache_dir("debian", "kernels", arch) / version


def pin(name: str, arch: str) -> str:
    """Return the version in full that a name stands for now."""
    # A version in full always means the same kernel, so it needs no index, and outlives its stay on the mirror.
    if re.fullmatch(r"\d+\.\d+(\.\d+|-rc\d+)", name) and image_path(name, arch).exists():
        return name
    return upstream(find_kernel(name, arch))


def versions_between(first: str, last: str, arch: str) -> list[str]:
    """Return the versions that the mirror has from one kernel to another, both included, in order."""
    ends = [pin(end, arch) for end in (first, last)]
    low, high = map(version_key, ends)
    if low >= high:
        raise UsageError(f"in debian:{first}..{last}, the first kernel must be older than the last")
    versions = set(ends)
    for suite in SUITES:
        try:
            versions.update(map(upstream, kernels(suite, arch)))
        except apt.MirrorError as error:
            say(f"the range may lack some kernels: {error}")
    return sorted((version for version in versions if low <= version_key(version) <= high), key=version_key)


def sysroot(arch: str) -> Path:
    """Return a folder with the libraries' headers and archives, from the release of this machine's C library."""
    system = dict(re.findall(r'^(\w+)="?([\w.-]*)', Path("/etc/os-release").read_text(), re.M))
    suite = system.get("VERSION_CODENAME", "unstable") if system["ID"] == "debian" else "oldstable"
    tag = f"-{apt.LIBRARIES_TAG}"

    def unpack(root: Path) -> None:
        packages = {package.name: package for package in apt.index(suite, arch, tag=tag)}
        for name in apt.LIBRARIES:
            if name not in packages:
                raise UsageError(f"Debian {suite} has no {name} for {arch}")
            apt.unpack(packages[name], root)

    return make_once(cache_dir("debian", "sysroot") / f"{suite}-{arch}{tag}", unpack)


def main(argv: list[str]) -> int:
    parser = Parser("python3 -m truecount.guest.debian", "Fetch from Debian's mirror into the cache.")
    parser.add_argument("what", choices=("libs", "kernels"))
    parser.add_argument("arch", help="x86_64 or arm64")
    args = parser.parse_args(argv)
    arch = canonical(args.arch)
    if args.what == "libs":
        print(sysroot(arch))
        return 0
    for suite in SUITES:
        print(f"{suite}:", *sorted({upstream(package) for package in kernels(suite, arch)}, key=version_key))
    return 0


if __name__ == "__main__":
    sys.exit(run(main))
