"""Where a server listens, and where people reach it. Off loopback, it needs TLS."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from cmpa_core.core.errors import InputError

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Address:
    """The options of `cmpa serve`, checked.

    Attributes:
        public: The address that people type, if it is not the host and port.
        proxy: The IP address of a proxy that does the TLS. Only its forwarded headers count.
    """

    host: str = "127.0.0.1"
    port: int = 8501
    public: str | None = None
    certificate: Path | None = None
    key: Path | None = None
    proxy: str | None = None

    def __post_init__(self) -> None:
        if (self.certificate is None) != (self.key is None):
            raise InputError(
                "TLS needs a certificate and its key.", "Give --tls-cert and --tls-key."
            )
        local = self.host == "localhost" or _is(self.host, "is_loopback")
        if not (local or self.secure):
            raise InputError(
                f"On {self.host}, passwords would cross the network unencrypted.",
                "Give --tls-cert and --tls-key; or for a proxy that does TLS, --proxy and --url.",
            )
        if self.proxy is not None and (
            not _is(self.proxy, "version") or _is(self.proxy, "is_unspecified")
        ):
            raise InputError(f"{self.proxy!r} is no proxy's address.", "Give its IP address.")
        if self.public is None and (
            self.proxy or not self.host or _is(self.host, "is_unspecified")
        ):
            remedy = "Give it, as in --url https://labels.example.org"
            raise InputError("The address that people will type is not known.", remedy)
        try:
            parts = urlsplit(self.url)
            bare = (
                parts.hostname
                and parts.port != 0
                and self.url == f"{parts.scheme}://{parts.netloc}"
            )
        except ValueError:
            bare = False
        if not bare or parts.scheme != ("https" if self.secure else "http"):
            remedy = "Give a scheme and a host, with no path. It is https with TLS or a proxy."
            raise InputError(f"{self.url!r} cannot be the server's address.", remedy)
        if not self.secure and parts.hostname not in (*_LOOPBACK, self.host):
            raise InputError("A public address needs TLS.", "Name the proxy that does it: --proxy.")

    @property
    def secure(self) -> bool:
        return bool(self.certificate or self.proxy)

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        own = f"{'https' if self.secure else 'http'}://{host}:{self.port}"
        return (self.public or own).rstrip("/").lower()

    @property
    def hosts(self) -> list[str]:
        """The names that a request's Host header may have."""
        return [str(urlsplit(self.url).hostname), *_LOOPBACK]


def _is(host: str, quality: str) -> bool:
    try:
        return bool(getattr(ip_address(host), quality))
    except ValueError:
        return False
