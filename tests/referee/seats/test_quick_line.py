"""The loop without trio. It must change no game, and leave all judging to the seat."""

import os
import select
import sys

import pytest

from dos_referee.limits import Limits
from dos_referee.protocol.framing import JsonFraming
from dos_referee.rules.settings import Rules
from dos_referee.sandbox.log import BoundedLog
from dos_referee.sandbox.plain import NoSandbox
from dos_referee.sandbox.process import Descriptors
from dos_referee.seats.clock import Clock
from dos_referee.seats.quick_line import QuickLine
from dos_referee.seats.seat import Seat
from dos_referee.seats.totals import SeatTotals
from tests.support.bots import forfeits, json_bot, play, python_bot

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only the sandbox has a line.")

MOVE = b'{"reply":{"id":1,"answers":[{"table":0,"index":2}]}}\n'


class Bench:
    """A line whose bot has already written `answer`, and has used `cpu` seconds."""

    def __init__(self, answer, cpu=0.25):
        self.requests, stdin = os.pipe2(os.O_NONBLOCK)
        stdout, answers = os.pipe2(os.O_NONBLOCK)
        self.pipes = (self.requests, stdin, stdout, answers)
        os.write(answers, answer)
        poll = select.poll()
        poll.register(stdout, select.POLLIN)
        self.framing, self.totals = JsonFraming(1000), SeatTotals(BoundedLog(100))
        self.clock = Clock(Limits(bank_ms=1000, increment_ms=100))
        self.clock.answered()
        descriptors, request = Descriptors(stdin, stdout, poll.poll), self.framing.new_request()
        self.line = QuickLine(
            descriptors, lambda: cpu, self.framing, request, self.clock, self.totals
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pipe in self.pipes:
            os.close(pipe)


def test_a_prompt_legal_move_is_taken_and_charged():
    with Bench(MOVE) as bench:
        assert (bench.line.ask(0, 3), bench.line.begun) == (2, None)
        assert b'"id":1,"time_left_ms":1100' in os.read(bench.requests, 1000)
        assert bench.clock.left == pytest.approx(0.85)
        totals = bench.totals
        assert (totals.decisions, totals.seconds, totals.slowest_answer) == (1, 0.25, 0.25)


@pytest.mark.parametrize(
    ("answer", "cpu", "moves"),
    [(b"", 0.25, 3), (MOVE[:9], 0.25, 3), (MOVE, 0.25, 2), (MOVE, 1.2, 3), (MOVE + b"x", 0.25, 3)],
    ids=["none yet", "a part", "illegal", "too late", "more follows"],
)
def test_any_other_answer_is_left_as_it_came_and_the_request_is_sent_once(answer, cpu, moves):
    with Bench(answer, cpu) as bench:
        assert bench.line.ask(0, moves) == -1
        request = bench.line.begun
        assert bench.line.send(request) == b""
        assert os.read(bench.requests, 1000) == request
        assert bench.framing.pending == answer
        assert (bench.clock.left, bench.clock.charged_until, bench.totals.decisions) == (1.1, 0, 0)


def test_a_closed_line_touches_no_descriptor():
    with Bench(MOVE) as bench:
        bench.line.is_open = False
        assert bench.line.ask(0, 3) == -1
        assert bench.line.send(bench.line.begun).startswith(b'{"request"')
        assert not select.select([bench.requests], [], [], 0)[0]


def test_what_a_full_pipe_does_not_take_is_given_back():
    data = bytes(range(256)) * 1000
    with Bench(b"") as bench:
        unsent = bench.line.send(data)
        assert unsent
        assert os.read(bench.requests, len(data)) + unsent == data


@pytest.mark.parametrize("edition", ["first", "second"])
def test_games_are_the_same_with_the_line_and_without(sandbox, bundle_store, monkeypatch, edition):
    uneven = """\
if self.rng.random() < 0.05: self.note("a remark")
if self.rng.random() < 0.05: time.sleep(0.003)
return self.rng.choice(view.legal)"""
    bots = python_bot(uneven), json_bot(), python_bot("return self.rng.choice(view.legal)")
    options = {"rules": Rules.of(edition, 3, 1), "deals": 4}
    ask, asked = Seat.ask, []

    def counted(seat, legal_counts):
        asked.append(legal_counts)
        return ask(seat, legal_counts)

    plain = play(NoSandbox(), bundle_store, *bots, **options)
    monkeypatch.setattr(Seat, "ask", counted)
    quick = play(sandbox, bundle_store, *bots, **options)
    assert not forfeits(quick)
    assert quick.games == plain.games
    for one, other in zip(quick.seats, plain.seats, strict=True):
        assert (one.decisions, one.notes, one.style) == (other.decisions, other.notes, other.style)
    assert 0 < len(asked) < sum(seat.decisions for seat in quick.seats)
