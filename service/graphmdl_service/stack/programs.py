"""Finding Java, Maven and Redis, and fetching Neo4j's jars."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from graphmdl.errors import GraphMDLError
from graphmdl_service.stack.releases import RELEASES, Release

OLDEST_REDIS = (6, 2)
JAVA_INSTALLS = (
    "usr/lib/jvm/*",
    "Library/Java/JavaVirtualMachines/*/Contents/Home",
    "opt/homebrew/opt/openjdk*",
    "usr/local/opt/openjdk*",
)
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>graphmdl</groupId><artifactId>neo4j-jars</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version>
  </dependency></dependencies>
</project>
"""


class MissingProgramError(GraphMDLError):
    """Programs that the user has to install, each as (what, Debian's package, Homebrew's)."""

    def __init__(self, *programs: tuple[str, str, str]) -> None:
        self.programs = programs
        names, debian, homebrew = zip(*programs, strict=True)
        install = ("brew install", *homebrew) if sys.platform == "darwin" else ("apt install", *debian)
        super().__init__(f"the local stack needs {' and '.join(names)}: try `{' '.join(install)}`")


def require(*finders: Callable[[], object]) -> None:
    """Name all the missing programs in one message."""
    missing: list[tuple[str, str, str]] = []
    for find in finders:
        try:
            find()
        except MissingProgramError as error:
            missing += error.programs
    if missing:
        raise MissingProgramError(*missing)


def find_java(*releases: Release) -> Path:
    """The home folder of the first Java that one of these releases of Neo4j runs on, or else any release."""
    suitable = sorted({version for release in releases or RELEASES for version in release.java_versions})
    unsuitable = []
    for java in _java_candidates():
        properties = dict(re.findall(r"(\S+) = (.*)", _output(java, "-XshowSettings:properties", "-version")))
        version = properties.get("java.specification.version")
        if version in suitable:
            return Path(properties["java.home"])
        if version:
            unsuitable.append(version)
    wanted = f"Java {', '.join(suitable[:-1])} or {suitable[-1]}"
    found = f" (found {unsuitable[0]})" if unsuitable else ""
    raise MissingProgramError((wanted + found, f"openjdk-{suitable[0]}-jre-headless", "openjdk@21"))


def _java_candidates() -> Iterator[str]:
    folders: list[Path | None] = [Path(home, "bin")] if (home := os.environ.get("JAVA_HOME")) else []
    folders.append(None)  # PATH
    folders += [install / "bin" for pattern in JAVA_INSTALLS for install in sorted(Path("/").glob(pattern))]
    return filter(None, (shutil.which("java", path=folder) for folder in folders))


def find_maven() -> str:
    if maven := shutil.which("mvn"):
        return maven
    raise MissingProgramError(("Maven", "maven", "maven"))


def find_redis() -> str:
    found = ""
    if server := shutil.which("redis-server"):
        version = re.search(r"v=(\d+)\.(\d+)", _output(server, "--version"))
        if version and (int(version[1]), int(version[2])) >= OLDEST_REDIS:
            return server
        found = f" (found {version[1]}.{version[2]})" if version else ""
    raise MissingProgramError((f"Redis 6.2 or later{found}", "redis-server", "redis"))


def _output(*command: str) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    return result.stdout + result.stderr


def jar_folder(cache: Path, release: Release) -> Path:
    return cache / f"neo4j-{release.version}"


def fetch_jars(cache: Path, release: Release, report: Callable[[str], None]) -> Path:
    """Neo4j's jars, fetched on the first call. Their folder appears whole or not at all."""
    jars = jar_folder(cache, release)
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "neo4j.lock"):
        if not jars.exists():
            report(f"Fetching Neo4j Community {release.version} with Maven, once, into {jars}")
            with TemporaryDirectory(dir=cache) as project:
                _copy_dependencies(release, Path(project), cache / "maven.log").rename(jars)
    return jars


def _copy_dependencies(release: Release, project: Path, log: Path) -> Path:
    (project / "pom.xml").write_text(POM.format(version=release.version))
    command = [
        find_maven(),
        "--batch-mode",
        "--strict-checksums",
        "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies",
        "-DincludeScope=runtime",
        "-DoutputDirectory=lib",
        "-Dmdep.prependGroupId=true",
    ]
    environment = os.environ | {"JAVA_HOME": str(find_java(release))}
    with log.open("wb") as output:
        maven = subprocess.run(
            command, cwd=project, env=environment, stdout=output, stderr=output, check=False
        )
    if maven.returncode:
        raise GraphMDLError(f"Maven could not fetch Neo4j: {failure_in(log)}")
    return project / "lib"


def failure_in(log: Path) -> str:
    """The line of a failed program's log that best says why it failed."""
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip()]
    causes = [line.removeprefix("Caused by: ") for line in lines if line.startswith("Caused by: ")]
    errors = [line for line in lines if re.search(r"\bERROR\b|^Error", line)]
    reason = [*causes[-1:], *errors[:1], *lines[-1:], "it printed nothing"][0]
    return f"{reason[:400]} (see {log})"
