<?xml version="1.0" encoding="UTF-8"?>
<quiz>
<!-- question: 0  -->
  <question type="category"><category><text>$course$/top/Week 1</text></category></question>
<!-- question: 41  -->
  <question type="coderunner">
    <name><text>Double it</text></name>
    <questiontext format="html"><text><![CDATA[<p>Print twice the number.</p>]]></text></questiontext>
    <prototypetype>0</prototypetype>
    <answerpreload>n = int(input())</answerpreload>
    <answer><![CDATA[n = int(input())
print(n * 2)]]></answer>
    <testcases>
      <testcase testtype="0" useasexample="1" mark="1.0000000">
        <testcode><text></text></testcode>
        <stdin><text>3</text></stdin>
        <expected><text>6</text></expected>
      </testcase>
      <testcase testtype="0" useasexample="0" mark="1.0000000">
        <testcode><text>print(n)</text></testcode>
        <stdin><text>4</text></stdin>
        <expected><text>8
4</text></expected>
      </testcase>
    </testcases>
  </question>
<!-- question: 42  -->
  <question type="multichoice"><name><text>Pick one</text></name></question>
<!-- question: 43  -->
  <question type="coderunner">
    <name><text>PROTOTYPE_course</text></name>
    <prototypetype>2</prototypetype>
  </question>
</quiz>
