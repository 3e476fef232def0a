"""A certificate authority of the test's own, and the one certificate that all its servers show."""

import base64
import hashlib
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

_NAMES = [
    x509.DNSName("localhost"),
    x509.DNSName("*.preview.localhost"),
    x509.IPAddress(ip_address("127.0.0.1")),
]
_OTHER_USES = (
    "content_commitment",
    "key_encipherment",
    "data_encipherment",
    "key_agreement",
    "encipher_only",
    "decipher_only",
)


class Authority:
    def __init__(self, folder):
        self.file, self.certificate, self.key = (folder / f"{name}.pem" for name in ("ca", "server", "key"))
        self._name, self._key = folder.name, ec.generate_private_key(ec.SECP256R1())
        signing = x509.KeyUsage(
            digital_signature=True, key_cert_sign=True, crl_sign=True, **dict.fromkeys(_OTHER_USES, False)
        )
        self.file.write_bytes(self._issue(self._name, self._key, x509.BasicConstraints(True, None), signing))
        key = ec.generate_private_key(ec.SECP256R1())
        self.certificate.write_bytes(self._issue("server", key, x509.SubjectAlternativeName(_NAMES)))
        self.key.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        public = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        self.key_hash = base64.b64encode(hashlib.sha256(public).digest()).decode()

    @property
    def context(self):
        return ssl.create_default_context(cafile=self.file)

    def _issue(self, name, key, *extensions):
        now, named = datetime.now(UTC), x509.Name.from_rfc4514_string
        draft = x509.CertificateBuilder(
            named(f"CN={self._name}"),
            named(f"CN={name}"),
            key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=1),
            now + timedelta(days=1),
        )
        for extension in (
            *extensions,
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ):
            draft = draft.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        return draft.sign(self._key, hashes.SHA256()).public_bytes(Encoding.PEM)
