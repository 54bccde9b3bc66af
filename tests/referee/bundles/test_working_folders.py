"""What is taken from a project's folder, and what is left out."""

import json
import os
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from dos_referee.bundles.listing import CRATE_CHECKSUMS
from dos_referee.errors import UserError
from dos_referee.limits import MIB, Limits
from dos_sdk.sources import store_bot
from tests.referee.bundles.archives import CLEAN, Link, add, gzipped, paths_in, zipped
from tests.support.bots import folder_of
from tests.support.system import dos_json
from tests.support.tools import unavailable

BUILDS = {"bot.toml": b'build = ["make"]\nrun = ["./bot"]'}
JAR = {"META-INF/MANIFEST.MF": b"Manifest-Version: 1.0\r\nMain-Class: Bot\r\n", "Bot.class": b""}


def on_disk(files):
    folder = folder_of({name: data for name, data in files.items() if not isinstance(data, Link)})
    for name, way in files.items():
        if isinstance(way, Link):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(way)
    return folder


@pytest.fixture(params=["folder", "zip", "tar.gz"])
def take(request, bundle_store):
    """The files of the bundle. A server must make the same bundle of it."""

    def take(files, /, **limits):
        if request.param == "folder":
            bundle = bundle_store.add(on_disk(files), Limits(**limits))
        else:
            pack = zipped if request.param == "zip" else gzipped
            wrapped = {f"mine/{name}": content for name, content in files.items()}
            bundle = add(bundle_store, pack(wrapped), **limits)
        stored = bundle_store.zip_of(bundle.hash)
        assert bundle_store.add(stored, Limits(**limits)).hash == bundle.hash
        with zipfile.ZipFile(stored) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return take


def empty(paths):
    return dict.fromkeys(paths.split(), b"")


@pytest.mark.parametrize(
    ("own", "made"),
    [
        ("Cargo.toml src/target/mod.rs vendor/a/Cargo.toml", "target/release/bot target/debug/a"),
        ("CMakeLists.txt build/weights.bin", "out/x/CMakeCache.txt out/x/bot out/x/a/b.o"),
        ("CMakeLists.txt main.c", "CMakeCache.txt CMakeFiles/a.o"),
        ("third_party/a/build/liba.a", "third_party/a/build/CMakeCache.txt"),
        ("pom.xml src/main/java/a/Bot.java lib/a.jar", "target/classes/a/Bot.class"),
        ("build.gradle", "build/libs/bot.jar .gradle/a"),
        ("bot.ts target/weights.bin", "tsconfig.tsbuildinfo dist/a.tsbuildinfo"),
    ],
)
def test_build_folders_are_left_out_before_the_limits_count(take, own, made):
    kept = BUILDS | empty(own)
    assert take(kept | empty(made), files=len(kept)) == kept


@pytest.mark.parametrize("build", [b"", b'build = ["chmod", "+x", "target/release/bot"]\n'])
def test_a_bot_that_compiles_nothing_keeps_its_build_folder(take, build):
    files = empty("Cargo.toml target/.rustc_info.json target/release/bot")
    files["bot.toml"] = build + b'run = ["target/release/bot"]'
    assert take(files) == files


def test_a_stored_bundle_keeps_all_its_files(bundle_store):
    files = BUILDS | empty("Cargo.toml target/bot notes.txt") | {".dosignore": b"*.txt\n\\"}
    Path("stored.zip").write_bytes(zipped(files))
    bundle = bundle_store.add(Path("stored.zip"), Limits(), is_new=False)
    assert paths_in(bundle_store, bundle) == set(files)


def test_an_authors_own_archive_may_be_large_with_what_is_left_out(bundle_store):
    kept = BUILDS | empty("Cargo.toml")
    Path("bot.tgz").write_bytes(gzipped(kept | {"target/big": os.urandom(3 * MIB)}))
    bundle = store_bot("bot.tgz", bundle_store, Limits(packed_mib=1, unpacked_mib=1, files=9))
    assert paths_in(bundle_store, bundle) == set(kept)


def test_links_inside_the_folder_become_copies(take):
    files = CLEAN | {"lib/a.so.1.0": b"code", ".dosignore": b"/out", "out/x": b""}
    links = {"lib/a.so.1": Link("a.so.1.0"), "a.so": Link("also/a.so.1"), "also": Link("lib")}
    copies = ["lib/a.so.1", "a.so", "also/a.so.1", "also/a.so.1.0"]
    taken = take(files | links | {"x": Link("out/x"), "y": Link("out")})
    assert taken | {"out/x": b""} == files | dict.fromkeys(copies, b"code")
    assert "out/x" not in taken


def test_an_absolute_link_into_the_folder_becomes_a_copy(bundle_store):
    folder = folder_of(CLEAN | {"a/b": b""})
    (folder / "a/z").symlink_to(folder.resolve() / "bot.py")
    assert "a/z" in paths_in(bundle_store, bundle_store.add(folder, Limits()))


@pytest.mark.slow
def test_links_that_stand_for_countless_files_are_refused(bundle_store):
    links = {f"{depth}/{n}": Link(f"../{depth + 1}") for depth in range(9) for n in range(9)}
    with pytest.raises(UserError, match="far more files"):
        add(bundle_store, zipped(CLEAN | links | {"9/z": b""}))


def test_hard_links_in_a_tar_give_the_same_bundle_as_the_folder(bundle_store):
    folder = folder_of(CLEAN | {".git/first": b"shared"})
    for name in ("second", "third"):
        os.link(folder / ".git/first", folder / name)
    with tarfile.open("bot.tgz", "w:gz") as archive:
        archive.add(folder, "mine")
        assert archive.getmember("mine/third").islnk()
    assert store_bot("bot.tgz", bundle_store, Limits()).hash == (
        bundle_store.add(folder, Limits()).hash
    )


@pytest.mark.parametrize("commands", ["cli.js", {"tool": "./cli.js"}])
def test_a_command_that_zip_copied_is_the_same_as_its_link(take, commands):
    package = json.dumps({"bin": commands}).encode()
    files = BUILDS | {"node_modules/tool/package.json": package, "node_modules/tool/cli.js": b"1"}
    linked = take(files | {"node_modules/.bin/tool": Link("../tool/cli.js")})
    assert take(files | {"node_modules/.bin/tool": b"1"}) == linked


def test_a_runnable_jar_is_a_bot(bundle_store):
    Path("owl.jar").write_bytes(zipped(JAR))
    bundle = bundle_store.add(Path("owl.jar"), Limits())
    assert bundle.name == "owl"
    with zipfile.ZipFile(bundle_store.zip_of(bundle.hash)) as archive:
        assert archive.read("bot.jar") == zipped(JAR)
        assert b'["java", "-jar", "bot.jar"]' in archive.read("bot.toml")


def test_a_jar_that_cannot_run_is_refused(bundle_store):
    with pytest.raises(UserError, match="no Main-Class"):
        add(bundle_store, zipped(JAR | {"META-INF/MANIFEST.MF": b""}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_dosignore_leaves_files_out_before_they_are_judged(take, encoding):
    rules = "runs/\r\n# Mine\r\n*.log\r\n!kept.log\r\n/é\r\n".encode(encoding)
    kept = CLEAN | {".dosignore": rules} | empty("a/kept.log a/é")
    ignored = empty("a/b.log runs/kept.log e\u0301") | {"runs/z": Link("/nowhere")}
    assert take(kept | ignored, files=len(kept)) == kept


def test_dosignore_counts_beside_the_bots_folder_too(bundle_store):
    files = empty("mine/bot.py mine/a.log notes.txt") | {".dosignore": b"*.log\n*.txt"}
    assert paths_in(bundle_store, add(bundle_store, zipped(files))) == {"bot.py"}


@pytest.mark.parametrize(
    "rules",
    [
        "* !*/ !*.py !*.c",
        "/* !/bot.py !/a",
        "a/** !a/x.c",
        "a/* !a/b",
        "a/ !a/x.c",
        "b !/b",
        "b/ !a/b/",
        "**/b/*.c ?.txt [x-y].c",
        "*.txt !a",
        "a/**/y.txt",
    ],
)
def test_dosignore_leaves_out_what_git_would(bundle_store, rules):
    if not shutil.which("git"):
        unavailable("git is not installed")
    files = empty("bot.py x.c y.txt a/x.c a/y.txt a/b/x.c a/b/y.txt b/x.c b/z c/b")
    files[".dosignore"] = rules.replace(" ", "\n").encode()
    folder = folder_of(files)
    subprocess.run(["git", "init", "-q", folder], check=True)
    ask = ["git", "ls-files", "--others", "--exclude-per-directory=.dosignore"]
    kept = set(subprocess.check_output(ask, cwd=folder, text=True).split())
    assert paths_in(bundle_store, bundle_store.add(folder, Limits())) == kept
    assert paths_in(bundle_store, add(bundle_store, zipped(files))) == kept


def test_a_pattern_with_many_stars_is_matched_at_once(take):
    files = CLEAN | {".dosignore": b"*a" * 30 + b"b", "a" * 200: b""}
    assert take(files) == files


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (b"*.py", "leaves out bot.py. Add the line !bot.py"),
        (b"a\ndata\\runs", "Line 2 of .dosignore has a backslash"),
        (b"!", "pattern that cannot be used"),
        (b"a\n" * 20_000, "larger than"),
    ],
    ids=range(4),
)
def test_a_mistake_in_dosignore_is_named(bundle_store, rules, words):
    with pytest.raises(UserError, match=words):
        add(bundle_store, zipped(CLEAN | {".dosignore": rules}))


@pytest.mark.parametrize(
    ("extra", "limits", "words"),
    [
        ({"a/big": bytes(2 * MIB)}, {"unpacked_mib": 1}, r"largest: 'a/big' \(2.0 MiB\)"),
        ({"a/big": os.urandom(2 * MIB)}, {"packed_mib": 1}, r"largest: 'a/big' \(2.0 MiB\)"),
        ({f"a/{n}": bytes(MIB // 4) for n in range(8)}, {"unpacked_mib": 1}, "'a' takes 2.0 MiB"),
        ({f"runs/{n}/z": b"" for n in range(9)}, {"files": 5}, r"most files: 'runs/' \(9\)"),
    ],
)
def test_a_bundle_over_a_limit_names_the_cause_and_the_cure(bundle_store, extra, limits, words):
    with pytest.raises(UserError, match=rf"{words}.*\.dosignore"):
        bundle_store.add(folder_of(CLEAN | extra), Limits(**limits))


@pytest.mark.slow
def test_check_lists_what_would_be_sent_and_runs_nothing():
    bot = folder_of({"bot.py": "1 / 0", ".dosignore": "*.log", "a.log": ""})
    files = dos_json("check", bot, "--list")["files"]
    assert files == [{"path": ".dosignore", "bytes": 5}, {"path": "bot.py", "bytes": 5}]


def test_vendored_files_arrive_unchanged_and_a_crate_arrives_whole(take):
    scripts = dict.fromkeys(["vendor/a/run.sh", "node_modules/b/cli.js"], b"#!/bin/sh\r\n")
    crate = empty(".cargo-checksum.json .idea/a .DS_Store venv/pyvenv.cfg x/CMakeCache.txt")
    crate["src/lib.rs"] = b"\xef\xbb\xbf#![no_std]\r\n"
    kept = BUILDS | scripts | {f"crates/cards/{name}": data for name, data in crate.items()}
    assert take(kept | empty("crates/cards/.git/config crates/.idea/a")) == kept


def test_a_crate_in_clutter_or_in_a_build_folder_is_left_out_with_it(take):
    kept = BUILDS | empty("Cargo.toml")
    crates = [f"{top}/c/{name}" for top in (".venv", "target") for name in (CRATE_CHECKSUMS, "a")]
    assert take(kept | dict.fromkeys(crates, b"")) == kept


def test_visual_studios_folder_is_left_out_but_a_stored_bundle_keeps_its_hash(take, bundle_store):
    files = BUILDS | empty(".vs/Owl/v17/Browse.VC.db")
    assert take(files) == BUILDS
    Path("stored.zip").write_bytes(zipped(files))
    stored = bundle_store.add(Path("stored.zip"), Limits(), is_new=False)
    assert paths_in(bundle_store, stored) == set(files)


def test_a_bot_that_was_made_from_a_crate_is_no_library(take):
    kept = BUILDS | empty(CRATE_CHECKSUMS)
    assert take({f"owl/{name}": data for name, data in (kept | empty(".venv/a")).items()}) == kept
