"""The station as an OPC UA server, through asyncua. The PLC is its client."""

import asyncio
import errno
import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from asyncua import Server, ua
from asyncua.common.callback import CallbackType
from asyncua.crypto.permission_rules import User, UserRole
from asyncua.crypto.uacrypto import x509_from_der
from asyncua.server.subscription_service import SubscriptionService
from asyncua.server.user_managers import UserManager
from cryptography.x509 import ExtensionNotFound

from edge_app.messages.message import Message
from edge_app.plc import opcua_nodes as nodes
from edge_app.plc.certificates import TrustList, own_identity
from edge_app.plc.registers import PlcBlock
from edge_app.plc.request_ages import RequestAges
from edge_app.plc.transport import LinkError, Offer, PortBusy, PortLost, Report, Unfit
from edge_app.settings.plc_config import PlcConfig

_WAIT_S = 0.5
_LONGEST_MESSAGE_BYTES = 2**20
_LEAST_INTERVAL_MS = 10
_POLICIES = [
    ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt,
    ua.SecurityPolicyType.Aes128Sha256RsaOaep_SignAndEncrypt,
    ua.SecurityPolicyType.Aes256Sha256RsaPss_SignAndEncrypt,
]


class _Gate(UserManager):  # type: ignore[misc]
    """Admits a session by the certificate of its secure channel, whose key it has proved to hold.

    asyncua's own validator checks only the certificate that a client says that it has.
    """

    def __init__(self) -> None:
        self.trusted: TrustList | None = None
        self.objection: str | None = None

    def get_user(
        self, iserver: Any, username: Any = None, password: Any = None, certificate: Any = None
    ) -> User | None:
        objection = None
        if self.trusted is not None:
            objection = "a client came without security: set the PLC to Sign & Encrypt"
            if certificate and (presented := x509_from_der(certificate)):
                objection = self.trusted.objection_to(presented)
        self.objection = objection
        return None if objection else User(role=UserRole.User)


class _WholeChanges(SubscriptionService):  # type: ignore[misc]
    """Publishes each change in one notification, whatever a client asks for.

    With an interval of 0, asyncua sends every value at once: a verdict without its carton's ID.
    """

    async def create_subscription(self, params: Any, *args: Any, **options: Any) -> Any:
        return await super().create_subscription(_revised(params), *args, **options)

    def modify_subscription(self, params: Any) -> Any:
        return super().modify_subscription(_revised(params))


def _revised(params: Any) -> Any:
    params.RequestedPublishingInterval = max(_LEAST_INTERVAL_MS, params.RequestedPublishingInterval)
    params.MaxNotificationsPerPublish = 0
    return params


class OpcUaServer:
    """Its event loop runs only inside these methods, on whichever thread calls them."""

    def __init__(self, config: PlcConfig) -> None:
        logging.getLogger("asyncua").setLevel(logging.CRITICAL)
        self._config, self._url = config, "opc.tcp://{}:{}".format(*config.address)
        self._gate, self._ages = _Gate(), RequestAges(config.timeout_ms / 1000)
        self._blank = nodes.plc_nodes(config, PlcBlock(), None, {})
        self._written = dict(self._blank)
        self._shown = nodes.station_nodes(config, Offer())
        self._current: Callable[[], Offer] = Offer
        self._offer, self._acknowledged_id = Offer(), 0
        self._reports: deque[Report] = deque()
        self._news = asyncio.Event()
        self._bad_write: str | None = None
        self._loop = asyncio.new_event_loop()
        try:
            self._loop.run_until_complete(self._start())
        except BaseException:
            self._close_loop()
            raise

    async def _start(self) -> None:
        self._server = server = Server(user_manager=self._gate)
        server.set_endpoint(self._url)
        server.set_server_name("Labelgate")
        server.set_identity_tokens([ua.AnonymousIdentityToken])
        server.limits.max_message_size = _LONGEST_MESSAGE_BYTES
        server.limits.max_chunk_count = _LONGEST_MESSAGE_BYTES // server.limits.max_recv_buffer
        await server.init()
        server.iserver.subscription_service = _WholeChanges(server.iserver.aspace, server.iserver)
        if self._config.security == "none":
            server.set_security_policy([ua.SecurityPolicyType.NoSecurity])
        else:
            await self._secure()
        await self._add_nodes()
        server.subscribe_server_callback(CallbackType.PreRead, self._on_read)
        server.subscribe_server_callback(CallbackType.PostWrite, self._on_write)
        try:
            await server.start()
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                raise PortBusy("another program or station is using {}", self._url) from error
            raise PortLost(
                "the station cannot listen at {}: for opcua, plc.host is the station's own IPv4 "
                "address, and plc.tcp_port is above 1023",
                self._url,
            ) from error

    async def _secure(self) -> None:
        server, folder = self._server, self._config.certificates
        try:
            self._gate.trusted = TrustList(folder)
            identity = own_identity(folder, "labelgate", self._config.host)
            await server.load_certificate(identity.certificate)
            await server.load_private_key(identity.key)
        except (OSError, ValueError, TypeError, ExtensionNotFound) as error:
            raise PortLost(
                "the station's certificate or key in {} cannot be used ({}): delete "
                "certificate.der to have both created again",
                folder,
                error,
            ) from error
        await server.set_application_uri(identity.uri)
        server.set_security_policy(_POLICIES)

    async def _add_nodes(self) -> None:
        await self._server.register_namespace(nodes.NAMESPACE)
        folders = {"": self._server.nodes.objects}
        for name, value in (self._written | self._shown).items():
            parent, _, leaf = name.rpartition(".")
            if parent not in folders:
                above, _, last = parent.rpartition(".")
                browse_name = f"{nodes.NAMESPACE_INDEX}:{last}"
                folders[parent] = await folders[above].add_object(
                    nodes.node_id(parent), browse_name
                )
            browse_name = f"{nodes.NAMESPACE_INDEX}:{leaf}"
            node = await folders[parent].add_variable(nodes.node_id(name), browse_name, value)
            await node.set_writable(name in self._written)

    def exchange(self, current: Callable[[], Offer]) -> Report:
        self._current = current
        self._loop.run_until_complete(self._serve())
        if self._reports:
            return self._reports.popleft()
        if objection := self._gate.objection or self._bad_write:
            raise Unfit(objection)
        advice = "check the address in the PLC, and plc.host"
        if self._gate.trusted is not None:
            certificate = self._config.certificates / "certificate.der"
            advice = Message(
                "{}; the PLC must use Sign & Encrypt, and trust {}", advice, certificate
            )
        raise LinkError("it does not poll {}: {}", self._url, advice)

    async def _serve(self) -> None:
        give_up = time.monotonic() + _WAIT_S
        while not self._reports and time.monotonic() < give_up:
            await self._show()  # For clients that subscribe.
            self._news.clear()
            timer = self._loop.call_later(self._config.poll_ms / 1000, self._news.set)
            await self._news.wait()
            timer.cancel()

    async def _show(self) -> None:
        """Nothing here waits, so no request or notification sees half of a change."""
        if (offer := self._current()) == self._offer:
            return
        before, self._offer = self._shown, offer
        self._shown = nodes.station_nodes(self._config, offer)
        for name, value in self._shown.items():
            if value != before[name]:
                await self._server.write_attribute_value(nodes.node_id(name), ua.DataValue(value))

    async def _on_read(self, event: Any, _: object) -> None:
        if not event.is_external:
            return
        await self._show()
        wanted = {item.NodeId for item in event.request_params.NodesToRead}
        if nodes.node_id("station.result_id") in wanted:
            self._report(Report(None, self._offer.block, time.monotonic()))

    async def _on_write(self, event: Any, _: object) -> None:
        if not event.is_external:
            return
        self._bad_write = None
        for item, status in zip(
            event.request_params.NodesToWrite, event.response_params, strict=True
        ):
            name, value = str(item.NodeId.Identifier), item.Value.Value
            blank = self._blank.get(name)
            if blank:
                # After a write that failed, the old value must not pass for the new one.
                is_sound = status.is_good() and type(value.Value) is type(blank.Value)
                self._written[name] = value if is_sound else blank
            if not status.is_good():
                why = Message("it must be {}", blank.VariantType.name) if blank else status.name
                self._bad_write = Message("its write to {!r} is refused: {}", name[:80], why)
        if self._bad_write is None:
            self._gate.objection = None
            self._report_block()

    def _report_block(self) -> None:
        values = {name: value.Value for name, value in self._written.items()}
        as_of = self._ages.sent_after(time.monotonic() - self._config.poll_ms / 1000)
        # A PLC that subscribes never reads, and shows by its answer what it has received.
        taken_id, before = values["plc.acknowledged_id"], self._acknowledged_id
        if before != taken_id == self._offer.block.result_id:
            self._report(Report(None, self._offer.block, as_of))
        self._acknowledged_id = taken_id
        self._report(nodes.report_from(self._config, values, as_of))

    def _report(self, report: Report) -> None:
        self._reports.append(report)
        self._news.set()

    def close(self) -> None:
        with suppress(asyncio.TimeoutError):
            self._loop.run_until_complete(asyncio.wait_for(self._server.stop(), 2))
        self._close_loop()

    def _close_loop(self) -> None:
        if tasks := asyncio.all_tasks(self._loop):
            for task in tasks:
                task.cancel()
            self._loop.run_until_complete(asyncio.wait(tasks, timeout=1))
        self._loop.close()
