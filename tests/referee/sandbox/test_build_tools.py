import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest
import trio

from dos_referee.errors import BuildFailed
from dos_referee.limits import Limits
from dos_referee.sandbox.opening import open_sandbox
from dos_sdk.sources import store_bot
from tests.support.bots import folder_of
from tests.support.kept import from_conda_forge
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


@pytest.mark.extended
def test_go_compiles_its_library_once_and_no_build_can_change_that(sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{from_conda_forge('go-nocgo')}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with_new_go = trio.run(open_sandbox)
    main = 'package main\nimport ("encoding/json"; "os")\n'
    main += "func main() { json.NewEncoder(os.Stdout).Encode(7) }\n"
    files = {"go.mod": "module bot\ngo 1.21\n", "main.go": main}
    spoil = "for file in /tmp/.cache/go-build/*/* /opt/dos/go-cache/*/*; do echo >$file; done"
    built(with_new_go, ["sh", "-c", f"{spoil}; rm -r /tmp/.cache /opt/dos/go-cache; true"], files)
    (cache,) = tmp_path.glob("cache/dos-arena/go-*")
    for file in cache.glob("*/*"):
        os.utime(file, (0, 0))  # Go would trim what is so old.
    twice = "go build -v -o bot 2>compiled && go build -v -o again 2>>compiled"
    folder = built(with_new_go, ["sh", "-c", twice], files)
    assert (folder / "compiled").read_text() == "bot\n"
    assert subprocess.check_output([folder / "bot"]) == b"7\n"


@pytest.mark.needs("cargo")
def test_cargo_finds_a_vendored_crate_as_its_checksums_say(sandbox, bundle_store):
    crate = {
        "Cargo.toml": '[package]\nname = "cards"\nversion = "1.0.0"\n',
        "src/lib.rs": "#![no_std]\r\npub const SEVEN: u8 = 7;\r\n",
        "ci/test.sh": "#!/bin/sh\r\n",
    } | dict.fromkeys(
        [".vscode/a", ".DS_Store", "t/.gradle/a", "t/pyvenv.cfg", "lib.o", ".env"], ""
    )
    sums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in crate.items()}
    crate[".cargo-checksum.json"] = json.dumps({"files": sums, "package": None})
    files = {f"crates/cards/{name}": text for name, text in crate.items()} | {
        ".cargo/config.toml": '[source]\ncrates-io.replace-with = "v"\nv.directory = "crates"\n',
        "Cargo.toml": '[package]\nname = "bot"\nversion = "1.0.0"\n[dependencies]\ncards = "1"\n',
        "src/main.rs": 'fn main() { println!("{}", cards::SEVEN) }',
        "bot.toml": 'build = ["cargo", "build"]\nrun = ["./target/debug/bot"]',
    }
    bundle = store_bot(folder_of(files), bundle_store, Limits()).hash
    program = trio.run(bundle_store.build, bundle, sandbox, Limits())
    assert subprocess.check_output([program.folder / "target/debug/bot"]) == b"7\n"
