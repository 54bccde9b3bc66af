"""The files in docker/ agree with the product, and grant no more than the manual says."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
import yaml

from dos_referee.sandbox.setup_hints import cure
from dos_tournaments.cli import dos as commands
from tests.support.certificates import make_certificate
from tests.support.system import ROOT, serving

pytestmark = pytest.mark.slow

DOCKER = ROOT / "docker"
DOCKERFILE = (DOCKER / "Dockerfile").read_text().replace("\\\n", "")
COMPOSE = (DOCKER / "compose.yaml").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]
UNIT = dict(re.findall(r"(?m)^(\w+)=(.*)$", (DOCKER / "dos-arena.service").read_text()))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
GRANTS = {"seccomp=seccomp.json", "apparmor=unconfined", "systempaths=unconfined"}


def instructions(name):
    return re.findall(rf"(?m)^{name} (.*)$", DOCKERFILE)


def test_every_flag_and_variable_given_to_the_server_exists():
    options = commands.commands["serve"].params
    manual = (ROOT / "docs/operating.md").read_text()
    lines = [*instructions("CMD"), SERVICES["server"]["command"], UNIT["ExecStart"]]
    lines += re.findall(r"DOS_OPTIONS=.*", manual)
    flags = set(re.findall(r"--[a-z][\w-]+", " ".join(lines)))
    assert {"--listen", "--cluster"} <= flags <= {flag for each in options for flag in each.opts}
    assert set(SERVICES["server"]["environment"]) - {"PGPASSWORD"} <= {o.envvar for o in options}
    assert all(name in manual for name in re.findall(r"\$\{(\w+)", COMPOSE))


def test_the_image_is_built_from_files_and_extras_that_exist():
    (extras,) = re.findall(r"'\.\[(.*)\]'", DOCKERFILE)
    assert set(extras.split(",")) <= set(PROJECT["project"]["optional-dependencies"])
    admitted = re.findall(r"(?m)^!(.*)$", (ROOT / ".dockerignore").read_text())
    assert all((ROOT / path).exists() for path in admitted)
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {package.partition("/")[0] for package in packages} | {PROJECT["project"]["readme"]}
    needed |= set(re.findall(r"docker/\S+", " ".join(instructions("COPY"))))
    assert needed <= set(admitted)


def test_the_image_has_each_starters_toolchain():
    packages = {"java": "default-jdk-headless", "javac": "default-jdk-headless", "node": "nodejs"}
    manifests = (ROOT / "sdk/dos_sdk/starters").glob("*/bot.toml")
    programs = {name for m in manifests for name in re.findall(r'= \["(\w.*?)"', m.read_text())}
    assert programs
    assert {packages.get(name, name) for name in programs} <= set(instructions("RUN")[0].split())


def test_the_image_has_all_that_the_manual_has_a_host_install():
    named = re.search("apt install (.*g\\+\\+.*)", (ROOT / "docs/operating.md").read_text())[
        1
    ].split()
    assert {"cmake", "golang-go", "maven", "npm"} < set(named) <= set(DOCKERFILE.split())


def test_the_image_and_the_unit_have_a_user_of_their_own():
    assert instructions("USER") == ["7433:7433"]
    assert UNIT["User"] == "dos"


@pytest.mark.parametrize("name", SERVICES)
def test_only_what_runs_bots_is_granted_anything(name):
    service = SERVICES[name]
    assert not service.keys() & {"privileged", "cap_add", "devices", "pid", "ipc", "userns_mode"}
    assert service.get("user") == (None if "build" in service else "postgres")
    assert service["cap_drop"] == ["ALL"]
    granted = GRANTS if name in ("server", "worker") else set()
    assert set(service["security_opt"]) == granted | {"no-new-privileges"}
    assert ("ports" in service) == (name == "server")


def test_the_database_has_no_default_password():
    password = SERVICES["database"]["environment"]["POSTGRES_PASSWORD"]
    assert re.fullmatch(r"\$\{\w+:\?.*\}", password)
    assert SERVICES["server"]["environment"]["PGPASSWORD"] == password


def test_the_sandbox_starts_under_the_containers_seccomp_profile(sandbox):
    import pyseccomp as seccomp

    profile = json.loads((DOCKER / "seccomp.json").read_text())
    assert profile["defaultAction"] == "SCMP_ACT_ALLOW"
    refused = [
        (rule.get("errnoRet", 1), name)
        for rule in profile["syscalls"]
        for name in rule["names"]
        if "args" not in rule and seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1
    ]
    code = f"""
import pyseccomp as seccomp, trio
from dos_referee.sandbox.opening import open_sandbox

rules = seccomp.SyscallFilter(seccomp.ALLOW)
for error, name in {refused}:
    rules.add_rule(seccomp.ERRNO(error), name)
rules.load()
trio.run(open_sandbox)
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


def test_the_doctor_names_the_same_grants_and_the_hosts_own_obstacle(sandbox, tmp_path):
    (tmp_path / ".dockerenv").touch()
    (tmp_path / "proc/sys/kernel").mkdir(parents=True)
    (tmp_path / "proc/sys/kernel/apparmor_restrict_unprivileged_userns").write_text("1\n")
    advice = cure("Operation not permitted", tmp_path)
    assert set(re.findall(r"--security-opt ([^\s,]+)", advice.replace("docker/", ""))) == GRANTS
    assert "On the container's host: AppArmor restricts" in advice


def test_the_unit_has_no_setting_that_the_doctor_blames_for_a_hidden_proc(sandbox, tmp_path):
    advice = cure("bwrap: Can't mount proc on /newroot/proc: Operation not permitted", tmp_path)
    blamed = set(re.findall(r"Pro[a-z]+[A-Z]\w+", advice))
    assert "ProtectKernelTunables" in blamed
    assert not blamed & UNIT.keys()


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGTERM to handle.")
@pytest.mark.parametrize("has_its_own", [False, True])
def test_the_health_check_and_the_unit_know_a_running_server_from_a_stopped_one(
    tmp_path, has_its_own
):
    flags = ["--tls", "--no-sandbox", "--workers", 1]
    if has_its_own:
        chain, key = make_certificate(tmp_path)
        flags += ["--tls-cert", chain, "--tls-key", key]
    with serving(tmp_path / "data", *flags) as server:
        check = [sys.executable, DOCKER / "dos-healthy", server.address.rpartition(":")[2]]
        assert subprocess.run(check).returncode == 0
    assert server.returncode in (0, int(UNIT["SuccessExitStatus"]))
    stopped = subprocess.run(check, capture_output=True, text=True)
    assert (stopped.returncode, stopped.stderr.partition(":")[0]) == (
        1,
        "The server does not answer",
    )
