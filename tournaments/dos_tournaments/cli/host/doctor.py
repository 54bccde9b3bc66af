"""dos doctor."""

import sys
from dataclasses import asdict

import click

from dos_referee.compiled import is_compiled
from dos_referee.sandbox.opening import NoSandboxHere, open_sandbox
from dos_referee.text import harmless
from dos_tournaments.cli import options
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.output import print_json
from dos_tournaments.hosting.doctor import Check, try_limits, try_walls

_STARTED = "Python running in the sandbox"
_COMPILED = "The rules are compiled."
_PLAIN = "The rules run as plain Python. `pip install .` compiles them where there is a C compiler."


@click.command(epilog="Example: dos doctor")
@options.as_json
def doctor(as_json: bool) -> None:
    """Try the sandbox, and say how to mend what fails."""
    checks: list[Check] = []

    def report(check: Check) -> None:
        checks.append(check)
        if not as_json:
            print(f"{'ok' if check.holds else 'FAILED':<7} {check.guard}", flush=True)
            if not check.holds:
                print(harmless(f"        Expected {check.expected}.\n        Got {check.got}"))

    async def examine() -> str:
        try:
            sandbox = await open_sandbox()
        except NoSandboxHere as reason:
            cause = str(reason).partition("\n")[0]
            report(Check("The sandbox starts", False, _STARTED, f"this: {cause}"))
            return str(reason)
        report(Check("The sandbox starts", True, _STARTED, _STARTED))
        for attempts in (try_walls, try_limits):
            async for check in attempts(sandbox):
                report(check)
        if all(check.holds for check in checks):
            return "Every guard holds."
        return "Do not run strangers' bots here. The manual's security page explains each guard."

    advice = run_until_interrupted(examine)
    healthy = all(check.holds for check in checks)
    if as_json:
        verdict = {"ok": healthy, "checks": list(map(asdict, checks)), "advice": advice}
        print_json(verdict | {"compiled": is_compiled()})
    else:
        print(f"\n{_COMPILED if is_compiled() else _PLAIN}\n{advice}")
    sys.exit(0 if healthy else 1)
