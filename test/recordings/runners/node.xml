<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="sum" time="0.003001" disabled="0" errors="0" tests="3" failures="1" skipped="1" hostname="host">
		<testcase name="adds" time="0.000657" classname="test"/>
		<testcase name="adds negatives" time="0.001045" classname="test" failure="Expected values to be strictly equal:-3 !== 3">
			<failure type="testCodeFailure" message="Expected values to be strictly equal:-3 !== 3">
Error [ERR_TEST_FAILURE]: Expected values to be strictly equal:

-3 !== 3

    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
  
  -3 !== 3
  
      at TestContext.&lt;anonymous> (file:///project/sum.test.mjs:4:39)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: -3,
    expected: 3,
    operator: 'strictEqual'
  }
}
			</failure>
		</testcase>
		<testcase name="later" time="0.000170" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="zero" time="0.000118" classname="test"/>
	<!-- tests 4 -->
	<!-- suites 1 -->
	<!-- pass 2 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 0 -->
	<!-- duration_ms 114.982594 -->
</testsuites>
