from pathlib import Path

import pytest
import trio

from dos_referee.errors import BuildFailed
from dos_referee.limits import Limits
from tests.support.bots import folder_of
from tests.support.tools import unavailable

DEBIANS_PLUGIN = Path("/usr/share/maven-repo/org/apache/maven/plugins/maven-resources-plugin")
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>owls</groupId><artifactId>{name}</artifactId><version>1</version>
  {rest}
</project>"""
GO_MOD = "module bot\ngo 1.19\nrequire owls.test/cards v1.0.0\n"
GO_MAIN = 'package main\nimport "owls.test/cards"\nfunc main() { println(cards.Name) }\n'


def built(sandbox, command, files):
    folder = folder_of(files)
    folder.chmod(0o755)
    trio.run(sandbox.build, command, folder, Limits())
    return folder


@pytest.mark.needs("mvn")
def test_maven_takes_what_is_vendored_and_the_rest_from_debians_packages(sandbox):
    if not DEBIANS_PLUGIN.exists():
        unavailable("libmaven-resources-plugin-java is not installed")
    version = max(folder.name for folder in DEBIANS_PLUGIN.iterdir())
    plugin = f"<artifactId>{DEBIANS_PLUGIN.name}</artifactId><version>{version}</version>"
    parent = (
        f"<packaging>pom</packaging><build><plugins><plugin>{plugin}</plugin></plugins></build>"
    )
    child = (
        "<parent><groupId>owls</groupId><artifactId>base</artifactId><version>1</version></parent>"
    )
    files = {
        "pom.xml": POM.format(name="bot", rest=child),
        "src/main/resources/weights.txt": "1 2 3",
        "vendor/owls/base/1/base-1.pom": POM.format(name="base", rest=parent),
        "vendor/owls/base/1/_remote.repositories": "base-1.pom>the-authors-mirror=\n",
    }
    folder = built(sandbox, ["mvn", "-Dmaven.repo.local=vendor", "process-resources"], files)
    assert (folder / "target/classes/weights.txt").read_text() == "1 2 3"


@pytest.mark.needs("mvn")
def test_maven_names_what_it_lacks_and_tries_no_download(sandbox):
    child = (
        "<parent><groupId>owls</groupId><artifactId>base</artifactId><version>1</version></parent>"
    )
    with pytest.raises(BuildFailed, match="in offline mode and the artifact owls:base:pom:1"):
        built(sandbox, ["mvn", "validate"], {"pom.xml": POM.format(name="bot", rest=child)})


@pytest.mark.needs("go")
def test_go_builds_with_a_vendored_module_and_leaves_its_cache_behind(sandbox):
    files = {
        "go.mod": GO_MOD,
        "main.go": GO_MAIN,
        "vendor/modules.txt": "# owls.test/cards v1.0.0\n## explicit\nowls.test/cards\n",
        "vendor/owls.test/cards/cards.go": 'package cards\nconst Name = "zzvendored"\n',
    }
    folder = built(sandbox, ["go", "build", "-o", "bot"], files)
    assert b"zzvendored" in (folder / "bot").read_bytes()
    assert {path.name for path in folder.iterdir()} == {"bot", "go.mod", "main.go", "vendor"}


@pytest.mark.needs("go")
def test_go_names_what_it_lacks_and_tries_no_download(sandbox):
    with pytest.raises(BuildFailed, match=r"(?s)owls\.test/cards.*GOPROXY=off"):
        built(sandbox, ["go", "build", "-mod=mod"], {"go.mod": GO_MOD, "main.go": GO_MAIN})
