<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="1" tests="4" time="0.038" timestamp="2027-01-02T09:12:55.349314+00:00" hostname="host"><testcase classname="test_sum" name="test_adds" time="0.000" /><testcase classname="test_sum" name="test_adds_negatives" time="0.001"><failure message="assert -3 == 3">def test_adds_negatives():
        total = -1 + -2
&gt;       assert total == 3
E       assert -3 == 3

test_sum.py:5: AssertionError</failure></testcase><testcase classname="test_sum" name="test_later" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/project/test_sum.py:6: unconditional skip</skipped></testcase><testcase classname="test_sum" name="test_zero" time="0.000" /></testsuite></testsuites>