"""Pages over HTTP/2, from a server that minds its flow control."""

import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import anyio
import pytest
from anyio.streams.tls import TLSListener
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import RequestReceived

from researchpack.flow.errors import TooLarge
from researchpack.net.clients import Clients
from researchpack.net.guard import Guard


@pytest.fixture
def tls(tmp_path, monkeypatch):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.now(UTC), timedelta(1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem, path = serialization.Encoding.PEM, tmp_path / "site.pem"
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(certificate.public_bytes(pem) + private)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    context.set_alpn_protocols(["h2"])
    return context


async def test_a_connection_is_reused_unless_its_download_was_abandoned(tls):
    connections = []

    async def serve(stream):
        connections.append(paths := [])
        h2 = H2Connection(H2Configuration(client_side=False, header_encoding="ascii"))
        h2.initiate_connection()
        with suppress(anyio.BrokenResourceError):
            async with stream:
                async for data in stream:
                    for event in h2.receive_data(data):
                        if isinstance(event, RequestReceived):
                            paths.append(dict(event.headers)[":path"])
                            answer(h2, event.stream_id, huge=paths[-1] == "/huge")
                    await stream.send(h2.data_to_send())

    def answer(h2, stream_id, huge):
        length = str(2**30 if huge else 2)
        h2.send_headers(stream_id, [(":status", "200"), ("content-length", length)])
        h2.send_data(stream_id, b"ok", end_stream=not huge)

    tcp = await anyio.create_tcp_listener(local_host="127.0.0.1")
    site = f"https://127.0.0.1:{tcp.extra(anyio.abc.SocketAttribute.local_port)}"
    clients = Clients(Guard(["127.0.0.1"]))
    listener = TLSListener(tcp, tls, standard_compatible=False)
    async with listener, anyio.create_task_group() as serving:
        serving.start_soon(listener.serve, serve)
        assert (await clients.fetch(f"{site}/first", {})).content == b"ok"
        with pytest.raises(TooLarge):
            await clients.fetch(f"{site}/huge", {})
        assert (await clients.fetch(f"{site}/next", {})).content == b"ok"
        await clients.aclose()
        serving.cancel_scope.cancel()
    assert connections == [["/first", "/huge"], ["/next"]]
