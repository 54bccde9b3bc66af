"""Changing a starter as an expert would, so that it plays many games at once."""

from pathlib import Path

# For each language: the file, what it has, and what takes the place of that.
_MORE_TABLES = {
    "python": ("bot.py", "    def choose(", "    tables = {}\n\n    def choose("),
    "javascript": ("bot.mjs", "playWith(choose)", "playWith(choose, {})"),
    "cpp": ("bot.cpp", "answer_referee(choose)", "answer_referee(choose, {})"),
    "java": ("Bot.java", "new Bot(), 1)", "new Bot(), {})"),
    "rust": ("src/main.rs", "ready(1)", "ready({})"),
}


def offer_tables(folder, language, tables):
    file, usual, more = _MORE_TABLES[language]
    source = Path(folder, file).read_text()
    assert source.count(usual) == 1
    Path(folder, file).write_text(source.replace(usual, more.format(tables)))
