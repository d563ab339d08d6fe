"""Whom the station's OPC UA server lets in, and what it makes of their writes."""

import asyncio
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest
from asyncua import Client, ua
from asyncua.crypto.security_policies import SecurityPolicyBasic256Sha256
from cryptography import x509

from edge_app.plc import certificates
from edge_app.plc.certificates import TrustList, own_identity
from edge_app.plc.link import Link, open_transport
from edge_app.plc.opcua_nodes import node_id
from edge_app.plc.transport import PortBusy
from edge_app.settings.plc_config import PlcConfig
from tests.plc.network import free_port, trust
from tests.plc.test_transports import PASS
from tests.station.rig import wait_until


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opcua")
    config = PlcConfig(link="opcua", tcp_port=free_port(), certificates=folder, weights=True)
    trust(config, own_identity(folder / "plc", "plc", config.host).certificate)
    with closing(Link(config)) as link:
        link.config, link.reports = config, []
        link.start(link.reports.append)
        yield link


def as_client(station, name, work, mode=ua.MessageSecurityMode.SignAndEncrypt):
    async def session():
        client = Client("opc.tcp://{}:{}".format(*station.config.address), timeout=30)
        if name:
            own = own_identity(station.config.certificates / name, name, "127.0.0.1")
            await client.set_security(
                SecurityPolicyBasic256Sha256, own.certificate, own.key, mode=mode
            )
        async with client:
            return await work(client)

    return asyncio.run(session())


def writing(name, value, kind):
    return lambda client: client.get_node(f"ns=2;s={name}").write_value(value, kind)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "mode"), [(None, "None_"), ("plc", "Sign"), ("stranger", "SignAndEncrypt")]
)
def test_opcua_takes_no_write_that_is_not_encrypted_and_trusted(station, name, mode):
    write = writing("plc.trigger_id", 99, ua.VariantType.Int16)
    with pytest.raises(ua.UaError):
        as_client(station, name, write, ua.MessageSecurityMode[mode])
    assert not [report for report in station.reports if report.block]


@pytest.mark.slow
def test_opcua_names_a_write_of_the_wrong_type(station):
    with pytest.raises(ua.uaerrors.BadTypeMismatch):
        as_client(station, "plc", writing("plc.weight_grams", 1.5, ua.VariantType.Float))
    wait_until(
        lambda: "'plc.weight_grams' is refused: it must be Int32" in str(station.error), "why"
    )


@pytest.mark.slow
def test_opcua_serves_a_plc_that_subscribes(station):
    class Watcher:
        def datachange_notification(self, node, value, data):
            seen.put_nowait(value)

    async def subscribe(client):
        subscription = await client.create_subscription(20, Watcher())
        await subscription.subscribe_data_change(client.get_node("ns=2;s=station.result_id"))
        assert await seen.get() == 0
        station.offer(PASS, float("inf"))
        await writing("plc.acknowledged_id", await seen.get(), ua.VariantType.Int16)(client)

    seen = asyncio.Queue()
    as_client(station, "plc", subscribe)
    wait_until(lambda: [r for r in station.reports if r.delivered == PASS], "the delivery")


@pytest.mark.slow
@pytest.mark.parametrize(("interval_ms", "most"), [(0, 100), (-1, 100), (20, 1)])
def test_opcua_never_publishes_half_a_change(station, interval_ms, most):
    def note(result):
        for data in result.NotificationMessage.NotificationData:
            messages.put_nowait([item.Value.Value.Value for item in data.MonitoredItems])

    async def subscribe(client):
        asked = ua.CreateSubscriptionParameters(interval_ms, 1000, 100, most, True)
        made = await client.uaclient.create_subscription(asked, note)
        items = [
            ua.MonitoredItemCreateRequest(
                ua.ReadValueId(node_id(f"station.{name}"), ua.AttributeIds.Value),
                ua.MonitoringMode.Reporting,
                ua.MonitoringParameters(handle),
            )
            for handle, name in enumerate(("verdict", "result_id"))
        ]
        watched = ua.CreateMonitoredItemsParameters(made.SubscriptionId, ItemsToCreate=items)
        await client.uaclient.create_monitored_items(watched)
        verdict, carton = await messages.get()
        station.offer(PASS._replace(verdict=verdict + 1, result_id=carton + 1), float("inf"))
        assert await messages.get() == [verdict + 1, carton + 1]

    messages = asyncio.Queue()
    as_client(station, "plc", subscribe)


@pytest.mark.slow
def test_opcua_has_one_server_to_an_address(station):
    with pytest.raises(PortBusy):
        open_transport(station.config)


def test_an_identity_is_kept_its_key_is_private_and_trust_ends_with_it(tmp_path, monkeypatch):
    own = own_identity(tmp_path / "trusted", "plc", "127.0.0.1")
    first = own.certificate.read_bytes()
    assert own_identity(tmp_path / "trusted", "plc", "127.0.0.2").certificate.read_bytes() == first
    assert own.key.stat().st_mode & 0o077 == 0
    certificate = x509.load_der_x509_certificate(first)
    assert TrustList(tmp_path).objection_to(certificate) is None

    class Later(datetime):
        now = classmethod(lambda cls, zone: datetime(2200, 1, 1, tzinfo=timezone.utc))

    monkeypatch.setattr(certificates, "datetime", Later)
    assert "valid only from" in TrustList(tmp_path).objection_to(certificate)


def test_a_certificate_is_no_authority_names_real_addresses_and_suits_a_slow_clock(tmp_path):
    own = own_identity(tmp_path, "labelgate", "0.0.0.0")
    certificate = x509.load_der_x509_certificate(own.certificate.read_bytes())
    extension = certificate.extensions.get_extension_for_class
    named = extension(x509.SubjectAlternativeName).value.get_values_for_type(x509.IPAddress)
    assert {"0.0.0.0", "127.0.0.1"} & set(map(str, named)) == {"127.0.0.1"}
    assert not extension(x509.BasicConstraints).value.ca
    assert certificate.not_valid_before_utc < datetime.now(timezone.utc) - timedelta(days=30)
