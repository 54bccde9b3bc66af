import json

import pytest
import trio

from dos_referee.limits import MIB, Limits
from dos_referee.sandbox.plain import NoSandbox
from dos_referee.sandbox.process import close
from tests.support.bots import folder_of, forfeits, play


def printed(launcher, *command):
    """Its standard output and its standard error, under a limit of 200 MiB."""
    folder = folder_of({})
    folder.chmod(0o755)

    async def run():
        process = await launcher.start(command, folder, Limits(memory_mib=200))
        try:
            streams = (process.stdout, process.stderr)
            return [b"".join([data async for data in each]).decode() for each in streams]
        finally:
            await close(process)

    return trio.run(run)


@pytest.mark.needs("node")
def test_a_node_bot_that_holds_a_third_of_its_memory_is_not_killed(sandbox, bundle_store):
    # It keeps the newest 80 MiB of 800.
    script = """
        const ring = new Array(80 * 128);
        for (let i = 0; i < 800 * 128; i++) ring[i % ring.length] = new Array(1024).fill(i);
        require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
          const { request } = JSON.parse(line);
          const answers = request?.decisions.map(({ table }) => ({ table, index: 0 }));
          const message = request ? { reply: { id: request.id, answers } } : { ready: {} };
          console.log(JSON.stringify(message));
        });
    """
    manifest = f'run = {json.dumps(["sh", "-c", "exec node bot.js"])}\nencoding = "json"'
    bot = folder_of({"bot.js": script, "bot.toml": manifest})
    result = play(sandbox, bundle_store, bot, memory_mib=300)
    assert not forfeits(result), result.seats[0].log


@pytest.mark.needs("java")
def test_java_is_told_the_limit(sandbox):
    _, flags = printed(sandbox, "java", "-XX:+PrintCommandLineFlags", "-version")
    assert f"-XX:MaxHeapSize={140 * MIB} " in flags


@pytest.mark.parametrize("walls", [True, False])
@pytest.mark.needs("java")
def test_the_warnings_of_the_jvm_stay_out_of_the_protocol(sandbox, walls):
    odd = ["-XX:+UseSerialGC", "-Xmx64m", "-XX:NewSize=128m"]
    output, log = printed(sandbox if walls else NoSandbox(), "java", *odd, "-version")
    assert output == ""
    assert "[warning]" in log
