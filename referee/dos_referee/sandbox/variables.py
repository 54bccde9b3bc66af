"""The environment variables that fit runtimes to a bot's limits, and keep build tools offline."""

from pathlib import Path

_HEAP_SHARE = 0.7  # The rest is for the runtime's own code, stacks and young objects.
# The JVM prints its warnings on standard output, where they would break the protocol.
# Java 8 has no -Xlog, and is told to pass over it.
JAVA_WARNINGS = (
    "-XX:+IgnoreUnrecognizedVMOptions -XX:+DisplayVMOutputToStderr "
    "-Xlog:disable -Xlog:all=warning:stderr"
)


def runtime_variables(memory_mib: int) -> dict[str, str]:
    """Sizes runtimes by the bot's limit, not by the machine. Its command line overrides these."""
    heap = max(int(memory_mib * _HEAP_SHARE), 8)
    return {
        "JAVA_TOOL_OPTIONS": (
            f"-Xmx{heap}m -XX:ActiveProcessorCount=1 -XX:-UsePerfData {JAVA_WARNINGS}"
        ),
        "NODE_OPTIONS": f"--max-old-space-size={heap}",
        "GOMEMLIMIT": f"{heap}MiB",
        "GOMAXPROCS": "1",
        "DOTNET_GCHeapHardLimit": f"{heap << 20:x}",
        "DOTNET_PROCESSOR_COUNT": "1",
        # These would need shared memory, a socket, and a library that a server may lack.
        "DOTNET_EnableWriteXorExecute": "0",
        "DOTNET_EnableDiagnostics": "0",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }


def build_variables(maven_configuration: Path) -> dict[str, str]:
    """Lets Cargo, Go, Maven and npm work with no network and no home folder.

    A tool that is told it is offline names the missing package, where it would else retry.
    """
    maven = [
        f"-Dmaven.conf={maven_configuration}",
        f"-Duser.home={maven_configuration}",  # Only a user's settings can make Maven offline.
        "-Djansi.mode=strip",
        "-Daether.offline.protocols=file",
        # Or Maven refuses a vendored file that came from another mirror than it would use now.
        "-Daether.enhancedLocalRepository.trackingFilename=unused",
        "-XX:TieredStopAtLevel=1",  # A build is too short to gain from the optimising compiler.
    ]
    return {
        "CARGO_NET_OFFLINE": "true",
        "CARGO_BUILD_JOBS": "2",  # One for each core of a large host would pass the memory limit.
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "MAVEN_OPTS": " ".join(maven),
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
    }
