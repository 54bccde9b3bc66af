import json
from itertools import product

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from hypothesis import example, given
from hypothesis import strategies as st

from dos_proto.v1.bot_pb2 import Answer, BotMessage, Ready, Reply
from dos_referee.protocol.codec import EventQueue, varint
from dos_referee.protocol.framing import FRAMINGS
from dos_referee.rules.deal import Deal
from dos_referee.rules.game import Game
from dos_referee.rules.settings import Rules
from dos_referee.verdicts import BotFault, Verdict

both_encodings = pytest.mark.parametrize("encoding", ["protobuf", "json"])
LARGEST = 1 << 20
numbers = st.integers(0, 200) | st.integers(0, 2**32 - 1)
answers = st.lists(st.builds(Answer, table=numbers, index=numbers), max_size=20)
messages = st.builds(BotMessage, ready=st.builds(Ready, tables=numbers)) | st.builds(
    BotMessage, reply=st.builds(Reply, id=numbers, answers=answers)
)
chunkings = st.lists(st.integers(1, 50), max_size=30)
odd_text = st.text(st.characters(exclude_categories=()), max_size=3)
odd = st.sampled_from(["\ud800", "[a.b]", "1e999", "RESIGN_CAUSE_ERROR", 10**400])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | odd_text | odd,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(odd.map(str), inner, max_size=2),
    max_leaves=3,
)
PLACES = [
    "?",
    '{"ready": ?}',
    '{"ready": {"tables": ?}}',
    '{"reply": {"answers": ?}}',
    '{"reply": {"answers": [?]}}',
    '{"reply": {"answers": [{"index": ?}]}}',
    '{"reply": {"answers": [{"resign": {"cause": ?}}]}}',
]


def written(encoding, message):
    if encoding != "protobuf":
        return json.dumps(MessageToDict(message)).encode() + b"\n"
    return varint.with_length(message.SerializeToString())


def read(encoding, data, sizes=(), largest=LARGEST):
    """The messages, and the fault that ended them, if any."""
    framing, taken = FRAMINGS[encoding](largest), []
    try:
        for size in [*sizes, len(data)]:
            framing.feed(data[:size])
            data = data[size:]
            while (message := framing.take()) is not None:
                assert isinstance(message, BotMessage)
                taken.append(message)
            assert len(framing.pending) <= largest + varint.LONGEST_LENGTH
    except BotFault as fault:
        assert fault.verdict is Verdict.BAD_MESSAGE  # noqa: PT017
        return taken, fault
    return taken, framing.unfinished()


@both_encodings
@given(st.lists(messages, max_size=3), chunkings)
def test_any_chunking_gives_the_messages_that_were_sent(encoding, sent, sizes):
    assert read(encoding, b"".join(written(encoding, each) for each in sent), sizes) == (sent, None)


@both_encodings
@given(messages, st.integers(0, 60), st.binary(max_size=60), chunkings)
def test_any_bytes_give_messages_or_a_fault_however_they_come(encoding, real, cut, junk, sizes):
    data = written(encoding, real)
    data = data[:cut] + junk + data[cut + len(junk) :]
    whole, fault = read(encoding, data, largest=50)
    chunked, chunked_fault = read(encoding, data, sizes, largest=50)
    assert (chunked, bool(chunked_fault)) == (whole, bool(fault))


@pytest.mark.parametrize("place", PLACES)
@given(values)
@example("\ud800")
@example({"\ud800": 1})
@example(float("inf"))
def test_any_json_gives_one_message_or_a_fault(place, value):
    taken, fault = read("json", place.replace("?", json.dumps(value)).encode() + b"\n")
    assert len(taken) + bool(fault) == 1


@given(values, st.sampled_from(["id", "table", "index", "resign", "unknown"]))
@example(True, "index")
@example(1.0, "index")
@example("1", "table")
@example(-1, "index")
@example(2**32, "id")
@example({}, "resign")
def test_the_quick_reader_of_replies_agrees_with_protobufs_own(value, field):
    answer = {"table": 1, "index": 2, "note": "why"}
    content = {"reply": {"id": 3, "answers": [answer]}}
    (content["reply"] if field == "id" else answer)[field] = value
    try:
        expected = [ParseDict(content, BotMessage(), ignore_unknown_fields=True)]
    except Exception:
        expected = []
    assert read("json", json.dumps(content).encode() + b"\n")[0] == expected


@pytest.mark.parametrize("choice", [b'"index":0', b'"resign":{}'])
@pytest.mark.parametrize(
    ("note", "text"), [(b"0.5", "0.5"), (b"null", ""), (rb'"\ud83d"', "?"), (b'"\xc3"', "\ufffd")]
)
def test_an_odd_note_is_no_fault(choice, note, text):
    line = b'{"reply":{"id":1,"answers":[{"table":0,%b,"note":%b}]}}\n' % (choice, note)
    assert read("json", line)[0][0].reply.answers[0].note == text


@pytest.mark.parametrize("encoding", FRAMINGS)
def test_a_request_of_first_decisions_alone_is_told_from_the_rest(encoding):
    framing = FRAMINGS[encoding](LARGEST)
    request, queues = framing.new_request(), [EventQueue(2) for _ in range(2)]
    games = [Game.start(Rules.of(), Deal(b""), queue) for queue in queues]
    said = []
    for tables in ([], [0], [0, 1]):
        for table in tables:
            request.add_decision(table, 7, games[table], queues[table])
        said.append(framing.asks_only_new_games(request.take(1, 0)))
    assert said == [False, True, False]


def test_deeply_nested_json_is_a_fault():
    assert "not valid JSON" in str(read("json", b'{"ready":' * 50_000 + b"\n")[1])


@pytest.mark.parametrize(
    ("encoding", "start"),
    [("json", b'{"a": "'), ("json", b" "), ("protobuf", b"\x80\x80\x80\x08\x12")],
)
def test_an_endless_message_is_stopped_at_the_limit(encoding, start):
    _, fault = read(encoding, start + b" " * 999, [10] * 100, largest=100)
    assert "more than 100 bytes" in str(fault)


@both_encodings
@pytest.mark.parametrize(
    "text",
    [
        *("Hello\n", "thinking...", "7\n", "ok\r\n", "\nLoading\n", "[INFO] up\n", "привет\n"),
        *("思考中\n", "é\n", "🙂🙂\n", "\x1b[32mok\x1b[0m\n", " " * 50 + "indented\n"),
    ],
)
def test_stray_text_is_called_stray_text(encoding, text):
    for after in (b"", written(encoding, BotMessage(ready=Ready(tables=1)))):
        for sizes in ([], [1] * 20):
            assert "stray text" in str(read(encoding, text.encode() + after, sizes)[1])


@both_encodings
@given(messages)
def test_part_of_a_real_message_is_not_called_stray_text(encoding, message):
    data = written(encoding, message)
    for cut in range(1, min(len(data), 50)):
        assert "only part of a message" in str(read(encoding, data[:cut])[1])


def bare_replies(encoding, request, table, index):
    reply = {"id": request, "answers": [{"table": table, "index": index}]}
    if encoding == "protobuf":
        return [written(encoding, BotMessage(reply=reply))]
    styles = [(",", ":"), (", ", ": ")]
    return [json.dumps({"reply": reply}, separators=each).encode() + b"\n" for each in styles]


@both_encodings
@given(st.integers(1, 10**8), st.integers(0, 255), st.integers(0, 127))
def test_a_bare_move_is_known_at_a_glance(encoding, request, table, index):
    framing = FRAMINGS[encoding](LARGEST)
    for data in bare_replies(encoding, request, table, index):
        assert framing.bare_move(data, request, table) == index
        assert framing.bare_move(data, request + 1, table) == -1
        assert framing.bare_move(data, request, table + 1) == -1
        assert framing.bare_move(data + data, request, table) == -1
        assert FRAMINGS[encoding](len(data) - 2).bare_move(data, request, table) == -1
    framing.feed(b"{")
    assert framing.bare_move(data, request, table) == -1


@both_encodings
def test_whatever_passes_for_a_bare_move_is_one_to_the_full_reader_too(encoding):
    framing, passed = FRAMINGS[encoding](LARGEST), 0
    for usual in bare_replies(encoding, 10, 1, 20):
        for place, byte, replaced in product(range(len(usual) + 1), range(256), (0, 1)):
            data = usual[:place] + bytes([byte]) + usual[place + replaced :]
            if (index := framing.bare_move(data, 10, 1)) >= 0:
                passed += 1
                meant = BotMessage(reply={"id": 10, "answers": [{"table": 1, "index": index}]})
                assert read(encoding, data) == ([meant], None)
        assert all(framing.bare_move(usual[:end], 10, 1) == -1 for end in range(len(usual)))
    assert passed > 100
