<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="/project/sum.test.mjs" time="0.159102" classname="test"/>
	<!-- tests 1 -->
	<!-- suites 0 -->
	<!-- pass 1 -->
	<!-- fail 0 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 0 -->
	<!-- duration_ms 168.274088 -->
</testsuites>
