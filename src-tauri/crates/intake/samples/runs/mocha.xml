<testsuite name="Mocha Tests" tests="3" failures="0" errors="2" skipped="0" timestamp="Sat, 26 Dec 2026 06:50:32 GMT" time="0.032">
<testcase classname="loans" name="counts" file="/ci/library/m/a.js" time="0.017"><failure>Expected values to be strictly equal:

1 !== 2


      + expected - actual

      -1
      +2
      
AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:

1 !== 2

    at Context.&#x3C;anonymous&#x3E; (m/a.js:3:31)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="loans" name="is due" file="/ci/library/m/a.js" time="0"><failure>Cannot read properties of undefined (reading &#x27;day&#x27;)
TypeError: Cannot read properties of undefined (reading &#x27;day&#x27;)
    at exports.due (src/loans.js:1:35)
    at Context.&#x3C;anonymous&#x3E; (m/a.js:4:24)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="loans" name="passes" file="/ci/library/m/a.js" time="0"/>
</testsuite>
