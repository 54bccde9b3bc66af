"""A UCI engine that answers at once, with the next move of the game in its arguments.

    python -m benchmarks.chess_engine e2e4 e7e5

speed.py has fastchess play two of these against each other.
"""

import sys


def main(moves: list[str]) -> None:
    played = 0
    for line in sys.stdin:
        answer = ""
        if line.startswith("position"):
            played = max(line.count(" ") - 2, 0)
        elif line.startswith("go"):
            answer = f"info depth 1 score cp 0\nbestmove {moves[played]}\n"
        elif line.startswith("isready"):
            answer = "readyok\n"
        elif line.strip() == "uci":
            answer = "id name fixed\nuciok\n"
        elif line.startswith("quit"):
            return
        if answer:
            sys.stdout.write(answer)
            sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1:])
