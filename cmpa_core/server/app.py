"""Putting the server together, and running it."""

import os
import ssl

import streamlit as st
import uvicorn
from starlette.responses import JSONResponse
from streamlit.web import bootstrap

from cmpa_core.core.errors import InputError
from cmpa_core.launch import Launch
from cmpa_core.resources import app_root
from cmpa_core.server import api, pages, play
from cmpa_core.server.address import Address
from cmpa_core.server.gate import PERSON_HEADER, UPLOAD_MEGABYTES, Gate
from cmpa_core.server.routes import Route, Server

ROUTES: tuple[Route, ...] = (
    *pages.ROUTES,
    *api.ROUTES,
    *play.ROUTES,
    Route("GET", "/api/openapi.json", "signed in", lambda _: JSONResponse(api.description(ROUTES))),
)
"""Every route besides the dashboard's. Only those whose access is "open" serve strangers."""

_SOCKET_BYTES = 2**22


def application(server: Server) -> Gate:
    """The whole server. A process can have only one, since Streamlit's settings are global."""
    os.environ.update(Launch(server.team.folder, team=True).to_environment())
    dashboard = st.App(app_root() / "app.py")
    bootstrap.load_config_options(
        {
            "server_allowedHosts": server.address.hosts,
            "server_corsAllowedOrigins": [server.address.url],
            "server_trustedUserHeaders": {PERSON_HEADER: "person"},
            "server_maxUploadSize": UPLOAD_MEGABYTES,
            "server_baseUrlPath": "",
            "server_headless": True,
            "runner_postScriptGC": False,  # a tenth of each click; `Refits` collects instead
            "browser_gatherUsageStats": False,
            "client_showErrorDetails": "none",
        }
    )
    return Gate(server, ROUTES, dashboard)


def check_certificate(address: Address) -> None:
    if address.certificate:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
                address.certificate, address.key
            )
        except OSError as error:
            cause = f"The certificate or its key cannot be used ({error.strerror or error})."
            raise InputError(cause, "Give two PEM files that belong together.") from error


def run(server: Server) -> None:
    """Serve until the process is stopped. No request is logged, since a link's path is a secret."""
    address = server.address
    uvicorn.run(
        application(server),
        host=address.host,
        port=address.port,
        ssl_certfile=address.certificate,
        ssl_keyfile=address.key,
        proxy_headers=address.proxy is not None,
        forwarded_allow_ips=address.proxy or [],
        ws_max_size=_SOCKET_BYTES,
        ws_per_message_deflate=False,
        access_log=False,
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=5,
    )
