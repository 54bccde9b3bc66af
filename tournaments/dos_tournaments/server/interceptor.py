"""What stands before every call: the token and the limits. It also ends calls that must end."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import chain
from typing import Any

import grpc
import trio

from dos_referee.errors import HostFault, UserError
from dos_sdk.connection import REASON_KEY
from dos_tournaments.hosting.access import Caller, TokenHolder, Tokens
from dos_tournaments.server.call_limits import CallLimits
from dos_tournaments.server.open_call import STALL_SECONDS, OpenCall
from dos_tournaments.server.proxy import Network, callers_address
from dos_tournaments.server.refusals import refusal_for
from dos_tournaments.store.database import Changes, Database

# Of the call that this thread is serving.
caller: ContextVar[Caller] = ContextVar("caller")
address: ContextVar[str] = ContextVar("address")
this_call: ContextVar[OpenCall] = ContextVar("this_call")

_PUBLIC = ("/grpc.health.", "/grpc.reflection.")


class Interceptor(grpc.ServerInterceptor):
    """Admits each call, and serves it as a two-way stream, which is the same on the wire.

    Otherwise grpc would wait for the request before any check, and a stranger who never sent one
    could hold a thread for ever.
    """

    def __init__(self, database: Database, stall_seconds: float = STALL_SECONDS) -> None:
        self._database = database
        self.stall_seconds = stall_seconds
        self.limits = CallLimits()
        self._tokens = Tokens(database)
        self._proxy: Network | None = None
        self._open: dict[OpenCall, TokenHolder | None] = {}

    async def watch_calls(
        self, proxy: Network | None, *, task_status: trio.TaskStatus[None]
    ) -> None:
        """Ends the calls that stall or lose their token. It must run while calls are served."""
        self._proxy = proxy
        with self._database.announcing(self._on_changes):
            task_status.started()
            while True:
                await trio.sleep(self.stall_seconds / 10)
                for call in self._open.copy():
                    if call.overdue:
                        call.end()

    def end_all_calls(self) -> None:
        for call in self._open.copy():
            call.end()

    def intercept_service(self, continuation: Callable[[Any], Any], details: Any) -> Any:
        handler = continuation(details)
        return handler and grpc.stream_stream_rpc_method_handler(
            lambda requests, context: self._serve(details.method, handler, requests, context),
            handler.request_deserializer,
            handler.response_serializer,
        )

    def _on_changes(self, changes: Changes) -> None:
        if not self._tokens.outdate(changes):
            return
        with suppress(HostFault):  # The change is stored, so its call must not fail now.
            for call, holder in self._open.copy().items():
                if holder and self._tokens.is_revoked(holder):
                    call.end()

    def _serve(
        self, path: str, handler: Any, requests: Iterator[Any], context: grpc.ServicerContext
    ) -> Iterator[Any]:
        call = OpenCall(path.rpartition("/")[2], context, self.stall_seconds)
        behaviour = (
            handler.unary_unary
            or handler.unary_stream
            or handler.stream_unary
            or handler.stream_stream
        )
        holder, token = None, ""
        try:
            if not path.startswith(_PUBLIC):
                sent = _headers(context, "authorization")
                token = sent[-1].removeprefix("Bearer ") if sent else ""
                holder = self._tokens.holder_of(token)
            forwarded = _headers(context, "x-forwarded-for")
            address.set(callers_address(context.peer(), forwarded, self._proxy))
            with self._admitted(call, holder, handler):
                request: Any = call.receive(requests)
                if holder and holder.caller.others and (first := next(request, None)) is not None:
                    holder = self._tokens.holder_of(token, _competition_in(first))
                    self._serve_as(call, holder)
                    request = chain([first], request)
                if not handler.request_streaming and (request := next(request, None)) is None:
                    raise UserError("The call has no request.")
                answer = behaviour(request, context)
                for response in answer if handler.response_streaming else [answer]:
                    yield from call.send(response)
        except grpc.RpcError:
            return  # The caller has gone.
        except Exception as error:
            who, is_host = (holder.name, holder.caller.is_host) if holder else ("a caller", False)
            refusal = refusal_for(error, call.method, who, is_host)
            context.set_trailing_metadata(((REASON_KEY, refusal.reason.value),))
            context.abort(refusal.code, refusal.sentence[:1500])  # It travels in a header.
        finally:
            call.release()

    @contextmanager
    def _admitted(self, call: OpenCall, holder: TokenHolder | None, handler: Any) -> Iterator[None]:
        with ExitStack() as stack:
            if holder is None:
                stack.enter_context(self.limits.admit(address.get(), "public"))
            elif not holder.caller.is_host:
                streams = handler.request_streaming or handler.response_streaming
                kind = "upload" if call.method == "Submit" else "stream" if streams else "call"
                stack.enter_context(self.limits.admit(holder.caller, kind))
            self._open[call] = holder
            stack.callback(self._open.pop, call)
            this_call.set(call)
            if holder:
                self._serve_as(call, holder)
            yield

    def _serve_as(self, call: OpenCall, holder: TokenHolder) -> None:
        self._open[call] = holder
        caller.set(holder.caller)
        if self._tokens.is_revoked(holder):  # Just now, before the call was in `_open`.
            call.end()


def _competition_in(request: Any) -> str:
    """The competition that a call's first request names."""
    return str(getattr(getattr(request, "table", request), "competition", ""))


def _headers(context: grpc.ServicerContext, name: str) -> list[str]:
    return [str(value) for key, value in context.invocation_metadata() if key == name]
