"""The messages of bot.proto, to and from the rules and to and from bytes. No I/O."""
