"""The site's server alone, on loopback. Where time matters, the clock is trio's mock."""

import gzip

import pytest
import trio
import trio.testing

from dos_tournaments.server.web import serve_site

LARGE = 24 << 20  # More than the kernel's buffers hold.


@pytest.fixture
async def visit(nursery, tmp_path):
    address = await nursery.start(serve_site, tmp_path / "site", "127.0.0.1:0", 5, 30)

    async def connect(path=None, header=""):
        stream = await trio.open_tcp_stream("127.0.0.1", int(address.rpartition(":")[2]))
        if path:
            request = f"GET {path} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n{header}\r\n"
            await stream.send_all(request.encode())
        return stream

    return connect


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("standings")
    with (tmp_path / "site/large").open("wb") as file:
        file.truncate(LARGE)


async def rest_of(stream):
    async with stream:
        return b"".join([chunk async for chunk in stream]).decode()


async def test_a_site_that_is_not_written_yet_says_so(visit, request):
    early = await rest_of(await visit("/"))
    assert early.startswith("HTTP/1.1 503")
    assert "retry-after" in early
    assert "being written" in early
    request.getfixturevalue("site")
    assert (await rest_of(await visit("/"))).endswith("standings")


async def test_browsers_must_ask_before_showing_any_answer_again(site, visit):
    page = await rest_of(await visit("/"))
    tag = page.partition("etag: ")[2].split()[0]
    same = await rest_of(await visit("/", f"If-None-Match: {tag}\r\n"))
    missing = await rest_of(await visit("/later.html"))
    assert [answer.split()[1] for answer in (page, same, missing)] == ["200", "304", "404"]
    assert all("cache-control: no-cache" in answer for answer in (page, same, missing))


async def test_a_missing_page_says_so_and_leads_to_the_front_page(site, visit):
    for folder in ("tournament-2", "x" * 300, "a%00"):
        gone = await rest_of(await visit(f"/{folder}/game-17.html"))
        assert gone.startswith("HTTP/1.1 404")
        assert 'withdrawn it. <a href="../index.html">' in gone


async def test_a_download_may_take_minutes(mock_clock, site, visit):
    received = 0
    async with await visit("/large") as stream:
        async for chunk in stream:
            received += len(chunk)
            mock_clock.jump(len(chunk) / LARGE * 120)
    assert received > LARGE


async def test_a_visitor_who_stops_reading_is_dropped(mock_clock, site, visit):
    stream = await visit("/large")
    await stream.receive_some(1)
    await trio.testing.wait_all_tasks_blocked(0.05)
    mock_clock.jump(31)
    assert len(await rest_of(stream)) < LARGE / 2


async def test_idle_connections_make_room_for_a_visitor_and_spare_a_download(
    mock_clock, site, visit
):
    download = await visit("/large")
    await download.receive_some(1)
    await trio.testing.wait_all_tasks_blocked(0.05)
    idle = [await visit() for _ in range(20)]
    assert (await rest_of(await visit("/"))).endswith("standings")
    assert len(await rest_of(download)) > LARGE
    await trio.testing.wait_all_tasks_blocked(0.05)
    assert sum(not stream.socket.is_readable() for stream in idle) == 3
    mock_clock.jump(11)
    assert [await rest_of(stream) for stream in idle] == [""] * 20


async def test_a_stalled_download_does_not_hold_up_stopping(mock_clock, site, tmp_path):
    async with trio.open_nursery() as tasks:
        address = await tasks.start(serve_site, tmp_path / "site", "127.0.0.1:0", 5, 30)
        stream = await trio.open_tcp_stream("127.0.0.1", int(address.rpartition(":")[2]))
        await stream.send_all(b"GET /large HTTP/1.1\r\nHost: a\r\n\r\n")
        await stream.receive_some(1)
        await trio.testing.wait_all_tasks_blocked(0.05)
        tasks.cancel_scope.cancel()
    assert len(await rest_of(stream)) < LARGE / 2


async def test_text_is_compressed_for_those_who_ask_and_what_is_packed_is_left(site, visit):
    text = b"standings " * 5000
    for name in ("long.html", "games.jsonl.gz"):
        await trio.Path("site", name).write_bytes(text)

    async def ask(path, headers="Accept-Encoding: gzip\r\n"):
        async with await visit(path, headers) as stream:
            return b"".join([chunk async for chunk in stream]).split(b"\r\n\r\n", 1)

    head, body = await ask("/long.html")
    assert b"content-encoding: gzip" in head
    assert gzip.decompress(body) == text
    assert (await ask("/long.html", ""))[1] == (await ask("/games.jsonl.gz"))[1] == text


async def test_every_answer_has_the_policy_and_the_writers_own_files_are_not_served(site, visit):
    await trio.Path("site/.dos-site").write_text("stamps")
    page, hidden = [await rest_of(await visit(path)) for path in ("/", "/%2Edos-site")]
    assert hidden.startswith("HTTP/1.1 404")
    assert all("content-security-policy: default-src 'self';" in each for each in (page, hidden))
