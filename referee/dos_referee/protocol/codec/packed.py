"""Twins of the referee's messages, in which every card, move and event is ready-made bytes.

On the wire, a nested message and a `bytes` field are the same thing. The same few cards, moves
and events come up again and again, so each is encoded or decoded once and then looked up, which
is quicker than nested messages. The twins are derived from the real schema.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from dos_proto.v1 import bot_pb2, game_pb2

_READY_MADE = {f".dos_proto.v1.{name}" for name in ("Card", "Top", "Move", "Event")}


def _twin_pool() -> descriptor_pool.DescriptorPool:
    pool = descriptor_pool.DescriptorPool()
    for module in (game_pb2, bot_pb2):
        file = descriptor_pb2.FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        for message in file.message_type:
            for field in message.field:
                if field.type_name in _READY_MADE:
                    field.type = field.TYPE_BYTES
                    field.ClearField("type_name")
        pool.Add(file)
    return pool


_POOL = _twin_pool()


def _twin(name: str) -> Any:
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"dos_proto.v1.{name}"))


Packed = Any  # A message of one of the classes below, which exist only at run time.
RefereeMessage = _twin("RefereeMessage")
Result = _twin("Result")
Decision = _twin("Decision")
Event = _twin("Event")
Move = _twin("Move")
Top = _twin("Top")
