"""The server's certificate: the host's own, or one that we make and invitations pin."""

import datetime
import logging
import threading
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


def server_credentials(certificate: Certificate) -> grpc.ServerCredentials:
    """Credentials that read the host's files for each connection, so renewals need no restart."""
    if not (files := certificate.files):
        return grpc.ssl_server_credentials([(certificate.key, certificate.chain)])
    served, complaint, lock = certificate, "", threading.Lock()

    def renewed() -> grpc.ServerCertificateConfiguration | None:
        nonlocal served, complaint
        with lock:
            try:
                if [file.read_bytes() for file in files] == [served.chain, served.key]:
                    return None
                served, complaint = hosts_certificate(*files), ""
            except (UserError, OSError) as error:  # Perhaps the renewal is half done.
                if str(error) != complaint:
                    log.warning("The earlier certificate is still served. %s", error)
                complaint = str(error)
                return None
            log.info("The new certificate in %s is now served.", files[0])
            return _configuration(served)

    # None means that nothing has changed, which grpc's type stubs leave out.
    return grpc.dynamic_ssl_server_credentials(_configuration(certificate), renewed)  # type: ignore[arg-type]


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
