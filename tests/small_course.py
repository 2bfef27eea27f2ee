"""A made-up course, small enough to train on in seconds. Each label is known from the way its program was broken."""

import pandas as pd

# A statement, the lines that work out `answer` from the integer `n`, and a wrong way to do the same.
PROBLEMS = [
    ("Double it.", "answer = n * 2", "answer = n * 3 + 1"),
    ("Square, less one.", "square = n**2\nanswer = square - 1", "answer = n**2 + 1"),
    ("Sum up to n.", "answer = 0\nfor i in range(n + 1):\n    answer += i", "answer = sum(range(n)) - 1"),
    ("Count the digits.", "answer = len(str(abs(n)))", "answer = len(str(n)) + 2"),
    ("Even or odd?", "if n % 2:\n    answer = 'odd'\nelse:\n    answer = 'even'", "answer = 'Even'"),
    ("A row of stars.", "answer = '*' * n + '|'", "answer = '*' * n"),
    ("Reverse the digits.", "answer = str(n)[::-1]", "answer = str(n) + '0'"),
    ("Halve to nothing.", "answer = 0\nwhile n > 0:\n    n //= 2\n    answer += 1", "answer = -1"),
    ("The next three.", "answer = [n + i for i in (1, 2, 3)]", "answer = [n, n + 1]"),
    ("Minutes and seconds.", "m, s = divmod(n, 60)\nanswer = f'{m}:{s}'", "answer = n / 60"),
    ("Clamp to ten.", "answer = min(max(n, 0), 10)", "answer = max(n, 10) + 1"),
    ("In binary.", "text = bin(n)\nanswer = text.replace('0b', '')", "answer = bin(n)"),
]
READ = "n = int(input())\n"


def _programs(right, wrong):
    yield f"{READ}{right}\nprint(answer)\n", "No error"
    yield f"text = input()\nn = int(text)\n{right}\nprint(str(answer))\n", "No error"
    yield f"{READ}{wrong}\nprint(answer)\n", "LogicError"
    yield f"{READ}{right}\nprint(answer\n", "SyntaxError"
    yield f"{READ}{right}\nprint(answr)\n", "NameError"
    yield f"{READ}label = 'n is ' + n\n{right}\nprint(answer)\n", "TypeError"
    yield f"{READ}seen = []\nseen[0] = n\n{right}\nprint(answer)\n", "IndexError"


def course():
    rows = []
    for problem, (statement, right, wrong) in enumerate(PROBLEMS):
        for student, name in enumerate(["answer", "result", "out"]):
            for code, label in _programs(right, wrong):
                outcome = {"No error": "Passed all tests", "LogicError": "Test 1 failed"}.get(label, f"{label}: oops")
                rows.append(
                    {
                        "attemptstepid": f"s{len(rows)}",
                        "userId": f"u{student}",
                        "questionId": f"q{problem}",
                        "question": statement,
                        "exceptedAnswer": f"{READ}{right}\nprint(answer)\n",
                        "studentAnswer": code.replace("answer", name),
                        "testOutcome": outcome,
                        "all_errortype2": label,
                    }
                )
    return pd.DataFrame(rows)
