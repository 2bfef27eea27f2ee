from misstep.features.inputs.survey import Survey
from misstep.features.program.program import Program


def test_readers_prompts_and_compared_constants():
    code = (
        "n = int(input('Count: '))\nwhile sys.stdin.readline() not in ('end', ''):\n    print(f'{input()}', n > -3)\n"
        "if __name__ == '__main__': form.input('no')"
    )
    survey = Survey(Program(code))
    assert [call.lineno for call in survey.readers] == [1, 2]
    assert (survey.prompts, survey.constants.numbers, survey.constants.texts) == (["Count:"], (-3,), ("end",))
    assert survey.reads_until_told


def test_only_files_that_are_opened_to_read_are_listed():
    code = "name = 'b.txt'\nopen('a.txt')\nopen(name, mode='rb')\nopen('c.txt', 'w')\nopen(input())"
    assert Survey(Program(code)).files_read == ["a.txt", "b.txt"]
