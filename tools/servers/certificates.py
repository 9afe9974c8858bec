"""Throw-away certificate authorities, for TLS on loopback."""

import ipaddress
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

Key = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey
Extensions = list[tuple[x509.ExtensionType, bool]]  # each with whether it is critical
PEM = serialization.Encoding.PEM
# A strict verifier, as Python's is from 3.13 on, wants this of an authority, and key identifiers of all.
_SIGNS = x509.KeyUsage(
    digital_signature=True,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    key_cert_sign=True,
    crl_sign=True,
    encipher_only=False,
    decipher_only=False,
)


@dataclass(frozen=True)
class Identity:
    """PEM files: a certificate followed by those of its intermediate authorities, and its key."""

    cert_file: Path
    key_file: Path


class Authority:
    """A root, or with a `parent` an intermediate authority. `file` holds its certificate."""

    def __init__(
        self,
        folder: Path,
        parent: "Authority | None" = None,
        *,
        permitted: Sequence[str] = (),
        excluded: Sequence[str] = (),
        critical: bool = False,
    ) -> None:
        """`permitted` and `excluded` are name constraints: domains, networks, or subjects as `CN=name`."""
        self.folder = folder
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = _subject(f"Test authority {uuid.uuid4().hex[:8]}")
        extensions: Extensions = [(x509.BasicConstraints(ca=True, path_length=None), True), (_SIGNS, True)]
        if permitted or excluded:
            subtrees = ([_subtree(name) for name in names] or None for names in (permitted, excluded))
            extensions.append((x509.NameConstraints(*subtrees), critical))
        own = (parent or self)._sign(self._name, self._key, (-1, 30), extensions)
        self.file = self._write("pem", own)
        self._chain: bytes = own + parent._chain if parent else b""

    def issue(
        self,
        *names: str,
        days: tuple[int, int] = (-1, 30),
        use_rsa: bool = False,
        for_client: bool = False,
        password: str = "",
    ) -> Identity:
        """A certificate for host names and IP addresses, valid between two `days` from now."""
        key = rsa.generate_private_key(65537, 2048) if use_rsa else ec.generate_private_key(ec.SECP256R1())
        usage = ExtendedKeyUsageOID.CLIENT_AUTH if for_client else ExtendedKeyUsageOID.SERVER_AUTH
        extensions: Extensions = [
            (x509.SubjectAlternativeName(map(_alternative_name, names)), False),
            (x509.ExtendedKeyUsage([usage]), False),
        ]
        certificate = self._sign(_subject(names[0]), key, days, extensions)
        encryption = (
            serialization.BestAvailableEncryption(password.encode())
            if password
            else serialization.NoEncryption()
        )
        key_text = key.private_bytes(PEM, serialization.PrivateFormat.TraditionalOpenSSL, encryption)
        return Identity(self._write("pem", certificate + self._chain), self._write("key", key_text))

    def _sign(self, subject: x509.Name, key: Key, days: tuple[int, int], extensions: Extensions) -> bytes:
        start, end = (datetime.now(UTC) + timedelta(days=count) for count in days)
        builder = x509.CertificateBuilder(
            self._name, subject, key.public_key(), x509.random_serial_number(), start, end
        )
        identifiers: Extensions = [
            (x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False),
            (x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False),
        ]
        for extension, critical in extensions + identifiers:
            builder = builder.add_extension(extension, critical)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(PEM)

    def _write(self, suffix: str, content: bytes) -> Path:
        path = self.folder / f"{uuid.uuid4().hex[:12]}.{suffix}"
        path.touch(0o600)
        path.write_bytes(content)
        return path


def _subject(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _alternative_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)


def _subtree(name: str) -> x509.GeneralName:
    if name.startswith("CN="):
        return x509.DirectoryName(_subject(name.removeprefix("CN=")))
    return x509.IPAddress(ipaddress.ip_network(name)) if "/" in name else x509.DNSName(name)
