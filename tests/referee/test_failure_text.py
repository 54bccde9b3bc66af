from dos_referee.failure_text import before_first_fault, hint_in

TRACEBACK = 'Traceback (most recent call last):\n  File "bot.py", line 1\nKeyError: {}'


def test_of_many_faults_and_many_tables_one_traceback_is_shown():
    at_two_tables = f"{TRACEBACK.format(1)}\n\nHint: One.\n{TRACEBACK.format(2)}\n\nHint: Two.\n"
    log = f"{at_two_tables}\n[referee] It raised.\n{TRACEBACK.format(3)}\nHint: Three.\n"
    assert (before_first_fault(log), hint_in(log)) == (TRACEBACK.format(2), "Two.")


def test_an_error_is_shown_with_its_cause():
    joint = "\n\nThe above exception was the direct cause of the following exception:\n\n"
    chain = TRACEBACK.format(1) + joint + TRACEBACK.format(2)
    assert before_first_fault(f"{chain}\n\n[referee] It raised.\n") == chain


def test_a_long_log_is_cut_to_its_end():
    shown = before_first_fault("\n".join(str(n) * 600 for n in range(100))).splitlines()
    assert (len(shown), shown[-1]) == (25, "9" * 500)
