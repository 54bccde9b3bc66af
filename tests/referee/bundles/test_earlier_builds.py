"""The submitted source is what plays, whatever was built at home."""

import json
import subprocess

import pytest
import trio

from dos_referee.errors import BuildFailed
from dos_referee.limits import Limits
from tests.referee.bundles.archives import Link, add, gzipped
from tests.support.bots import folder_of

OLD_PROGRAM = b"\x7fELF old"


def manifest(script, run="./player"):
    return {"bot.toml": f'build = {json.dumps(["sh", "-c", script])}\nrun = ["{run}"]'.encode()}


@pytest.fixture
def build(sandbox, bundle_store):
    def build(folder):
        # With all its files, as the first release stored it.
        bundle = bundle_store.add(folder, Limits(), is_new=False)
        return trio.run(bundle_store.build, bundle.hash, sandbox, Limits()).folder

    return build


@pytest.mark.parametrize(
    ("script", "makefile"),
    [
        ("make", "player: main.c\n\tcp main.c player"),
        ("make", "player:\n\tcp main.c player"),
        ("make", "all:\n\t$(MAKE) player\nplayer: a.txt\n\tcp a.txt $@\na.txt:\n\tcp main.c $@"),
        (
            "make",
            "player: obj/main.o\n\tcp $< $@\nobj/main.o: | obj\n\tcp main.c $@\nobj:\n\tmkdir obj",
        ),
        ("[ main.c -nt a.txt ] && cp main.c a.txt; cp a.txt player", ""),
        ("[ -e player ] || cp main.c player", ""),
    ],
)
def test_nothing_that_came_along_is_taken_as_up_to_date(build, script, makefile):
    old = dict.fromkeys(["player", "a.txt", "obj/main.o", "obj/main.d"], OLD_PROGRAM)
    files = manifest(script) | old | {"Makefile": makefile, "main.c": "new"}
    assert (build(folder_of(files)) / "player").read_text() == "new"


def test_a_source_that_no_longer_compiles_fails(build):
    files = {"Makefile": "player: main.c\n\tfalse", "main.c": "", "player": OLD_PROGRAM}
    with pytest.raises(BuildFailed):
        build(folder_of(manifest("make") | files))


def test_libraries_data_and_a_program_that_the_build_does_not_make_stay(build):
    given = ["bin/player", "liba.a", "blob.o", "vendor/a/main.o", "build/weights.bin"]
    files = manifest(f"cat {' '.join(given[1:])} > made", "bin/player") | {"main.c": ""}
    built = build(folder_of(files | dict.fromkeys(given, OLD_PROGRAM)))
    assert [(built / path).read_bytes() for path in given] == [OLD_PROGRAM] * len(given)
    assert (built / "made").read_bytes() == OLD_PROGRAM * 4


CARGO = {
    "Cargo.toml": '[package]\nname = "player"\nversion = "0.1.0"\nedition = "2021"',
    "src/main.rs": 'fn main() { print!("OLD"); }',
}
CMAKE = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(p C)\n"
    "add_executable(player main.c)",
    "main.c": '#include <stdio.h>\nint main(void) { printf("OLD"); }',
}


@pytest.mark.parametrize(
    ("script", "program", "files"),
    [
        ("cargo build --offline --release", "target/release/player", CARGO),
        ("cmake -B build && cmake --build build", "build/player", CMAKE),
    ],
    ids=["Cargo", "CMake"],
)
@pytest.mark.needs("cargo", "cmake")
def test_an_edit_after_a_build_at_home_counts(build, script, program, files):
    folder = folder_of(files | manifest(script, program))
    subprocess.run(["sh", "-c", script], cwd=folder, check=True, capture_output=True)
    source = [*files][-1]
    (folder / source).write_text(files[source].replace("OLD", "NEW"))
    assert subprocess.check_output([build(folder) / program]) == b"NEW"


@pytest.mark.needs("node")
def test_the_commands_of_npm_packages_work_in_a_build(sandbox, bundle_store):
    tool = b"#!/usr/bin/env node\nif (require.main === module) require('./lib.js')"
    script = "PATH=node_modules/.bin:$PATH; tool 'a b' > out; node node_modules/.bin/tool c >> out"
    files = manifest(script) | {
        "node_modules/it's/cli.js": tool,
        "node_modules/it's/lib.js": b"console.log(process.argv[2])",
        "node_modules/.bin/tool": Link("../it's/cli.js"),
    }
    built = trio.run(bundle_store.build, add(bundle_store, gzipped(files)).hash, sandbox, Limits())
    assert (built.folder / "out").read_text() == "a b\nc\n"
