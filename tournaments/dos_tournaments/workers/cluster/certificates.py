"""The certificates for mutual TLS, which Dask's own configuration names."""

from pathlib import Path

import dask.config
from distributed import Security

from dos_referee.errors import UserError


def client_security(needed: bool) -> Security:
    security = Security()
    try:
        context = security.get_connection_args("client")["ssl_context"]
    except OSError as error:
        raise UserError(
            f"The certificates in Dask's configuration cannot be loaded: {error}. "
            "Check ca-file, client.cert and client.key under distributed.comm.tls."
        ) from None
    if needed and not context:
        raise UserError(
            "A tls:// scheduler needs certificates. Name ca-file, client.cert and client.key under "
            "distributed.comm.tls in Dask's configuration, as in docs/operating.md."
        )
    return security


def secret_paths(security: Security) -> tuple[Path, ...]:
    """The paths that may hold a key, which include certificates and Dask's configuration."""
    roles = [security.get_tls_config_for_role(role) for role in ("client", "scheduler", "worker")]
    named = [role[part] for role in roles for part in ("key", "cert")]
    return tuple(Path(name) for name in [*named, *dask.config.paths] if name and "\n" not in name)
