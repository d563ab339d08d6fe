"""An OPC UA application's own certificate, and the list of those that it trusts."""

import ipaddress
import os
import socket
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

import psutil
from asyncua.crypto import cert_gen
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from edge_app.messages.message import Message

# It is trusted by name, and its expiry would stop a line.
_VALID = timedelta(days=20 * 365)
_BACKDATED = timedelta(days=365)
"""A PLC's clock may be far behind."""
_MOST_REJECTED = 20
# As OPC 10000-6 asks of a self-signed application certificate.
_KEY_USES = x509.KeyUsage(
    digital_signature=True,
    content_commitment=True,
    key_encipherment=True,
    data_encipherment=True,
    key_agreement=False,
    key_cert_sign=True,
    crl_sign=False,
    encipher_only=False,
    decipher_only=False,
)


@dataclass(frozen=True)
class Identity:
    certificate: Path
    key: Path
    uri: str


def own_identity(folder: Path, name: str, host: str) -> Identity:
    """The station's certificate. It is created once, as the other end trusts this very one."""
    certificate, key = folder / "certificate.der", folder / "key.pem"
    if not certificate.exists():
        _create(certificate, key, name, host)
    names = _load(certificate).extensions.get_extension_for_class(x509.SubjectAlternativeName)
    uri, *_ = names.value.get_values_for_type(x509.UniformResourceIdentifier)
    return Identity(certificate, key, uri)


def _create(certificate: Path, key: Path, name: str, host: str) -> None:
    machine, private = socket.gethostname(), cert_gen.generate_private_key()
    names = [x509.UniformResourceIdentifier(f"urn:{machine}:{name}"), x509.DNSName(machine)]
    names += map(x509.IPAddress, _addresses(host))
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"{name}@{machine}"[:64])])
    public, now = private.public_key(), datetime.now(timezone.utc)
    uses = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
    # asyncua's own maker would make it a certificate authority, valid only from this second.
    draft = x509.CertificateBuilder(
        subject, subject, public, x509.random_serial_number(), now - _BACKDATED, now + _VALID
    )
    for extension in (
        x509.SubjectKeyIdentifier.from_public_key(public),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(public),
        x509.SubjectAlternativeName(names),
        x509.BasicConstraints(ca=False, path_length=None),
        _KEY_USES,
        x509.ExtendedKeyUsage(uses),
    ):
        draft = draft.add_extension(extension, critical=False)
    made = draft.sign(private, hashes.SHA256())
    certificate.parent.mkdir(parents=True, exist_ok=True)
    _save(key, cert_gen.dump_private_key_as_pem(private), 0o600)
    _save(certificate, made.public_bytes(Encoding.DER), 0o644)


def _addresses(host: str) -> list[ipaddress.IPv4Address]:
    """Those at which a client finds a server that listens at `host`."""
    if host == "0.0.0.0":
        own = (each for port in psutil.net_if_addrs().values() for each in port)
        return [ipaddress.IPv4Address(e.address) for e in own if e.family == socket.AF_INET]
    with suppress(ValueError):
        return [ipaddress.IPv4Address(host)]
    return []


def _save(path: Path, content: bytes, mode: int) -> None:
    draft = path.with_suffix(".part")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _load(path: Path) -> x509.Certificate:
    content = path.read_bytes()
    is_pem = b"-----BEGIN" in content
    return (x509.load_pem_x509_certificate if is_pem else x509.load_der_x509_certificate)(content)


class TrustList:
    """The files in `trusted/`, read at each connection. Strangers are kept in `rejected/`."""

    def __init__(self, folder: Path) -> None:
        self._trusted, self._rejected = folder / "trusted", folder / "rejected"
        for each in (self._trusted, self._rejected):
            each.mkdir(parents=True, exist_ok=True)

    def objection_to(self, certificate: x509.Certificate) -> str | None:
        """A clause, or None if it is trusted."""
        thumbprint = certificate.fingerprint(hashes.SHA1()).hex()
        if not self._holds(certificate):
            copy = self._rejected / f"{thumbprint}.der"
            with suppress(OSError):
                by_age = sorted(self._rejected.glob("*.der"), key=lambda p: p.stat().st_mtime)
                for old in by_age[: 1 - _MOST_REJECTED]:
                    old.unlink()
                copy.write_bytes(certificate.public_bytes(Encoding.DER))
            return Message(
                "a client's certificate is not trusted: if {} is the thumbprint of the PLC's, "
                "move {} into {}",
                thumbprint,
                copy,
                self._trusted,
            )
        first, last = certificate.not_valid_before_utc, certificate.not_valid_after_utc
        if not first <= datetime.now(timezone.utc) <= last:
            return Message(
                "the PLC's certificate is valid only from {:%Y-%m-%d} to {:%Y-%m-%d}: renew "
                "it, or set the station's clock",
                first,
                last,
            )
        return None

    def _holds(self, certificate: x509.Certificate) -> bool:
        for path in self._trusted.glob("*"):
            with suppress(OSError, ValueError):
                if _load(path) == certificate:
                    return True
        return False
