<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.009505436">
    <testsuite name="sum.test.mjs" timestamp="2027-01-02T09:12:43.907Z" hostname="host" tests="4" failures="1" errors="0" skipped="1" time="0.009505436">
        <testcase classname="sum.test.mjs" name="sum &gt; adds" time="0.002290534">
        </testcase>
        <testcase classname="sum.test.mjs" name="sum &gt; adds negatives" time="0.005337362">
            <failure message="expected -3 to be 3 // Object.is equality" type="AssertionError">
AssertionError: expected -3 to be 3 // Object.is equality

- Expected
+ Received

- 3
+ -3

 ❯ sum.test.mjs:4:48
            </failure>
        </testcase>
        <testcase classname="sum.test.mjs" name="sum &gt; later" time="0">
            <skipped/>
        </testcase>
        <testcase classname="sum.test.mjs" name="zero" time="0.000331984">
        </testcase>
    </testsuite>
</testsuites>
