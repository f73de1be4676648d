"""Start the service, and stop it with no request dropped and no process left."""

import asyncio
import errno
import logging
import os
import signal
import socket
from collections.abc import Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager
from importlib.util import find_spec

import uvicorn

from plainpage.access.payment.settings import payment_settings
from plainpage.errors import InvalidSetting, missing_extra, needing_extra
from plainpage.service.app import create_app
from plainpage.service.settings import ServiceSettings
from plainpage.service.state import Service
from plainpage.settings import Settings


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again, before our workers have stopped."""
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self.handle_exit, number, None)
        yield


def serve(
    settings: Settings, own: ServiceSettings, environ: Mapping[str, str] = os.environ
) -> None:
    if settings.headers:
        raise InvalidSetting("MARKDOWN_HEADERS: would lend your login to every caller; unset it")
    if settings.rendering and find_spec("playwright") is None:
        raise missing_extra("browser", "MARKDOWN_RENDERING")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("plainpage").setLevel(logging.INFO)
    loop_factory = uvicorn.Config("", log_config=None).get_loop_factory()
    with asyncio.Runner(loop_factory=loop_factory) as runner:
        runner.run(_run(Service(settings, own), environ))


async def _run(service: Service, environ: Mapping[str, str]) -> None:
    own, settings = service.settings, service.reader.settings
    payment = payment_settings(environ)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_bind(own))
        port = listener.getsockname()[1]
        if payment:
            public_url = own.public_url or f"http://localhost:{port}"
            with needing_extra(
                "pay", "Z402_FACILITATOR_URL" if payment.zcash else "X402_FACILITATOR_URL"
            ):
                from plainpage.access.payment.rails import open_rails
                from plainpage.access.payment.till import Till

                rails = await stack.enter_async_context(open_rails(payment, public_url))
            service.till = Till(rails, settings, service.reader.shared, service.rate)
        await stack.enter_async_context(service.reader)
        await stack.enter_async_context(service.jobs)
        app = create_app(service)
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            proxy_headers=False,  # uvicorn would believe any loopback peer.
            access_log=False,
            server_header=False,
            log_config=None,
            timeout_graceful_shutdown=(2 * settings.timeout_ms + settings.convert_timeout_ms)
            // 1000
            + 125 * bool(payment),
        )
        listener.listen(config.backlog)
        service.ready = True
        host = f"[{own.host}]" if ":" in own.host else own.host
        networks = (
            "".join(f" network={name}" for name in service.till.networks) if service.till else ""
        )
        server = _Server(config)
        with server.capture_signals():
            print(f"markdown listening on http://{host}:{port}{networks}", flush=True)
        await server.serve([listener])


def _bind(own: ServiceSettings) -> socket.socket:
    """Bound but not listening, so that a taken port fails early and no caller waits on our start."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            own.host, own.port, type=socket.SOCK_STREAM
        )[0]
    except (OSError, UnicodeError):
        raise InvalidSetting("HOST: must be an address or a name of this machine") from None
    listener = socket.socket(family, kind, protocol)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(address)
    except OSError as error:
        listener.close()
        variable = "HOST" if error.errno == errno.EADDRNOTAVAIL else "PORT"
        raise InvalidSetting(
            f"{variable}: cannot listen on {own.host}:{own.port}: {error.strerror}"
        ) from None
    return listener
