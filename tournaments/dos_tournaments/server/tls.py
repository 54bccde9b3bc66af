"""The server's certificate: the host's own, or one that we make and invitations pin."""

import datetime
import logging
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import grpc
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from dos_referee.errors import UserError
from dos_sdk.invitation import PINNED_NAME, pin_of
from dos_tournaments.folder import CERTIFICATE
from dos_tournaments.whole_files import write_secret

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Certificate:
    key: bytes
    chain: bytes
    pin: str = ""  # Empty if clients are to check it against their authorities.
    files: tuple[Path, Path] | None = None  # Of the chain and the key, if they may be renewed.


class Renewals:
    """Reads the host's files for each connection, so that a renewal needs no restart."""

    def __init__(self, certificate: Certificate) -> None:
        self._served, self._complaint, self._lock = certificate, "", threading.Lock()

    def newer(self) -> Certificate | None:
        """The certificate in the files, if it is whole and has changed since the last call."""
        with self._lock:
            if not (files := self._served.files):
                return None
            try:
                if [file.read_bytes() for file in files] == [self._served.chain, self._served.key]:
                    return None
                self._served, self._complaint = hosts_certificate(*files), ""
            except (UserError, OSError) as error:  # Perhaps the renewal is half done.
                if str(error) != self._complaint:
                    log.warning("The earlier certificate is still served. %s", error)
                self._complaint = str(error)
                return None
            log.info("The new certificate in %s is now served.", files[0])
            return self._served


def server_credentials(certificate: Certificate) -> grpc.ServerCredentials:
    if not certificate.files:
        return grpc.ssl_server_credentials([(certificate.key, certificate.chain)])
    renewals = Renewals(certificate)

    def renewed() -> grpc.ServerCertificateConfiguration | None:
        newer = renewals.newer()
        return _configuration(newer) if newer else None

    # None means that nothing has changed, which grpc's type stubs leave out.
    return grpc.dynamic_ssl_server_credentials(_configuration(certificate), renewed)  # type: ignore[arg-type]


def site_contexts(certificate: Certificate) -> Callable[[], ssl.SSLContext]:
    """A function that gives the context for the site's next connection."""
    assert certificate.files
    files, renewals = certificate.files, Renewals(certificate)

    def loaded() -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(*files)
        return context

    try:
        context = loaded()
    except ssl.SSLError as error:
        raise UserError(f"The site cannot be served with {files[0]}: {error.reason}.") from None

    def current() -> ssl.SSLContext:
        nonlocal context
        if renewals.newer():
            context = loaded()
        return context

    return current


def _configuration(certificate: Certificate) -> grpc.ServerCertificateConfiguration:
    return grpc.ssl_server_certificate_configuration([(certificate.key, certificate.chain)])


def hosts_certificate(chain: Path, key: Path) -> Certificate:
    read = Certificate(key.read_bytes(), chain.read_bytes(), files=(chain, key))
    try:
        certificates = x509.load_pem_x509_certificates(read.chain)
        certified = certificates[0].public_key()
        # Only the public half is used here, and checking an RSA key would hold up connections.
        public = serialization.load_pem_private_key(
            read.key, None, unsafe_skip_rsa_key_validation=True
        ).public_key()
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise UserError(
            f"{chain} and {key} are not a PEM certificate and its key without a password."
        ) from None
    if read.chain.count(b"-----BEGIN CERTIFICATE") != len(certificates):
        raise UserError(f"{chain} ends in the middle of a certificate. Copy it again.")
    if public != certified:
        raise UserError(f"{key} is not the key of the first certificate in {chain}. Give that key.")
    if not _works_with_grpc(certificates[0]):
        raise UserError(
            f"gRPC cannot use the kind of key in {key}. Get a certificate for a plain RSA, P-256 "
            "or P-384 key, as with `certbot --key-type ecdsa --elliptic-curve secp256r1`."
        )
    return read


def _works_with_grpc(certificate: x509.Certificate) -> bool:
    key = certificate.public_key()
    usual_form = key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    if usual_form not in certificate.tbs_certificate_bytes:  # RSA-PSS, or a curve without a name.
        return False
    if isinstance(key, ec.EllipticCurvePublicKey):
        return isinstance(key.curve, ec.SECP256R1 | ec.SECP384R1)
    return isinstance(key, rsa.RSAPublicKey)


def own_certificate(folder: Path) -> Certificate:
    """The folder's own certificate. It is made once, as a new one voids every invitation."""
    file = folder / CERTIFICATE
    if not file.exists():
        write_secret(file, _self_signed())
    both = file.read_bytes()
    try:
        certificate = x509.load_pem_x509_certificate(both)
    except ValueError:
        raise UserError(
            f"{file} is damaged. Take it from a backup, or delete it and replace every invitation."
        ) from None
    der, pem = map(
        certificate.public_bytes, (serialization.Encoding.DER, serialization.Encoding.PEM)
    )
    return Certificate(both, pem, pin_of(der))


def _self_signed() -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, PINNED_NAME)])
    now = datetime.datetime.now(datetime.UTC)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=2))  # Laptops' clocks are often wrong.
        .not_valid_after(now + datetime.timedelta(days=20 * 365))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(PINNED_NAME)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return private + certificate.public_bytes(pem)
