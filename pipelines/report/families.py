"""What each feature family measures, in words for the report's reader."""

DESCRIPTIONS = {
    "parse": "Whether Python compiles the program and, if not, the compiler's message.",
    "shape": "Counts of the parts of the syntax tree, such as loops and calls, and how deeply they nest.",
    "tokens": "Counts of short runs of token types, which can be read even if the program does not compile.",
    "code": "TF-IDF over the program's own words and punctuation.",
    "difference": "How far the program is from the reference solution and from the starter code.",
    "flow": "Follows the program without running it, to foresee unset names, wrong types, bad indexes and the like.",
    "neighbours": "Likeness to other students' labelled answers to the same problem; blank for an unseen problem.",
    "dry run": "Runs the program on examples and made-up inputs, and compares its output with the reference's.",
    "learnt tests": "Runs the program on inputs chosen to reproduce the labels of a problem seen in training.",
    "judge": "TF-IDF over the judge's output, from which the labels were derived.",
    "compatibility": "Checks for code that works only in another version of Python.",
    "security": "Checks for dangerous calls, such as eval on input, and for secrets in the code.",
    "runtime": "Checks for code that will raise an exception.",
    "logic": "Checks for code that runs but cannot do what was meant, such as a condition that always holds.",
    "performance": "Checks for needlessly slow code.",
    "snippet run": "Runs the snippet, and notes any exception.",
}


def described(family: str) -> str:
    return DESCRIPTIONS.get(family, "Your own extractor.")
