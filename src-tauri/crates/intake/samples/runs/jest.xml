<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="3" failures="2" errors="0" time="2.233">
  <testsuite name="loans" errors="0" failures="2" skipped="0" timestamp="2026-12-26T06:50:03" time="1.203" tests="3">
    <testcase classname="loans counts" name="loans counts" time="0.03">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 2
Received: 1
    at Object.toBe (/ci/library/j/a.test.js:3:34)
    at Promise.finally.completed (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/ci/library/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/ci/library/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/ci/library/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="loans is due" name="loans is due" time="0.001">
      <failure>TypeError: Cannot read properties of undefined (reading &apos;day&apos;)
    at day (/ci/library/src/loans.js:1:35)
    at Object.due (/ci/library/j/a.test.js:4:24)
    at Promise.finally.completed (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/ci/library/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/ci/library/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/ci/library/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/ci/library/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="loans passes" name="loans passes" time="0.006">
    </testcase>
  </testsuite>
</testsuites>