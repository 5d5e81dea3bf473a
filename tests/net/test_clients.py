import anyio

from researchpack.net import clients
from researchpack.net.guard import Guard


async def test_an_expired_connection_is_closed_though_its_host_is_not_asked_again(web, monkeypatch):
    monkeypatch.setattr(clients, "KEEP_ALIVE", 0.01)
    hung_up = anyio.Event()

    async def serve(stream):
        async with stream:
            async for _ in stream:
                await stream.send(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
        hung_up.set()

    listener = await anyio.create_tcp_listener(local_host="127.0.0.1")
    port = listener.extra(anyio.abc.SocketAttribute.local_port)
    pages = clients.Clients(Guard(["127.0.0.0/8"]))
    async with listener, anyio.create_task_group() as serving:
        serving.start_soon(listener.serve, serve)
        await pages.fetch(f"http://127.0.0.1:{port}/", {})
        await anyio.sleep(0.02)
        await pages.fetch(web.site.add("Another host."), {})
        with anyio.fail_after(5):
            await hung_up.wait()
        await pages.aclose()
        serving.cancel_scope.cancel()
