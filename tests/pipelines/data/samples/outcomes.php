<?php
// Made-up CodeRunner outcomes, serialized by PHP itself. To refresh them: php outcomes.php > outcomes.json

#[AllowDynamicProperties]
class qtype_coderunner_test_result {}

#[AllowDynamicProperties]
class qtype_coderunner_testing_outcome {
    private $notes = 'a private name holds NULs';
}

#[AllowDynamicProperties]
class qtype_coderunner_combinator_grader_outcome {}

function result($expected, $got) {
    $result = new qtype_coderunner_test_result();
    $result->testcode = '';
    $result->stdin = "3\n";
    $result->expected = $expected;
    $result->useasexample = '1';
    $result->display = 'SHOW';
    $result->iscorrect = $expected === $got;
    $result->got = $got;
    return $result;
}

function outcome($status, $results = [], $more = [], $class = 'qtype_coderunner_testing_outcome') {
    $outcome = new $class();
    $passes = count(array_filter($results, fn($result) => $result->iscorrect));
    $fields = $more + [
        'status' => $status,
        'isprecheck' => false,
        'errorcount' => count($results) - $passes,
        'errormessage' => '',
        'maxpossmark' => (float) max(1, count($results)),
        'actualmark' => $passes,
        'numtestsexpected' => count($results),
        'testresults' => $results,
        'sandboxinfo' => ['jobeserver' => 'jobe.example.org', 'jobeapikey' => 'MADE-UP-KEY'],
    ];
    foreach ($fields as $name => $value) {
        $outcome->$name = $value;
    }
    return $outcome;
}

function crash($lastline, $printed = '') {
    return "$printed\n***Run error***\nTraceback (most recent call last):\n"
        . "  File \"__tester__.python3\", line 2, in <module>\n    print(total)\n$lastline\n";
}

function not_compiled($message) {
    return outcome(2, [], ['errormessage' => $message]);
}

function combinator($mark, $table) {
    $fields = ['actualmark' => $mark, 'testresults' => $table];
    return outcome(1, [], $fields, 'qtype_coderunner_combinator_grader_outcome');
}

$pass = fn() => result("六\n", "六\n");
$same = result('6', crash("KeyError: 'a'"));
$header = ['iscorrect', 'Test', 'Expected', 'Got'];
$outcomes = [
    'passed' => outcome(1, [$pass(), $pass()]),
    'numbers as strings' => outcome('1', [$pass()], ['errorcount' => '0', 'actualmark' => '1.0', 'isprecheck' => '0']),
    'wrong' => outcome(1, [$pass(), result('六', '七')]),
    'prints an error name' => outcome(1, [result('6', 'ValueError: try again')]),
    'prints an address' => outcome(1, [result('6', 'by ada@example.org')]),
    'crashed' => outcome(1, [result('6', crash("NameError: name 'total' is not defined", '六'))]),
    'wrong then crashed' => outcome(1, [result('6', '7'), result('8', crash('IndexError: list index out of range'))]),
    'other exception' => outcome(1, [result('6', crash('StopIteration'))]),
    'message names another' => outcome(1, [result('6', crash("ValueError: bad\nTypeError: in the message"))]),
    'chained' => outcome(1, [result('6', crash("KeyError: 1\n\nDuring handling" . crash('TypeError: no')))]),
    'timed out' => outcome(1, [result('6', "\n***Time limit exceeded***\n")]),
    'syntax' => not_compiled("  File \"__tester__.python3\", line 1\n    if x\n        ^\nSyntaxError: expected ':'\n"),
    'indentation' => not_compiled('Sorry: IndentationError: unexpected indent (__tester__.python3, line 2)'),
    'warning' => not_compiled("__tester__.python3:1: SyntaxWarning: \"is\" with a literal\n  x is 1\n"),
    'precheck' => outcome(1, [$pass()], ['isprecheck' => true]),
    'reference' => outcome(1, [$same, $same]),
    'combinator passed' => combinator(1, [$header, [true, 'f(3)', '6', '6']]),
    'combinator wrong' => combinator(0, [$header, [0, 'f(3)', '6', '7']]),
    'combinator crashed' => combinator(0, [$header, [0, 'f(3)', '6', crash('TypeError: no')]]),
    'combinator without a table' => combinator(0.5, null),
];
foreach ([3, 4, 5, 6] as $status) {
    $outcomes["status $status"] = outcome($status, [], ['errormessage' => 'The server refused MADE-UP-KEY']);
}
echo json_encode(array_map('serialize', $outcomes), JSON_PRETTY_PRINT | JSON_UNESCAPED_UNICODE), "\n";
