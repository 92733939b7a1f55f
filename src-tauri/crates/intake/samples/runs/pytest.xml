<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="3" skipped="0" tests="5" time="0.355" timestamp="2026-12-26T06:49:24.311365+00:00"><testcase classname="tests.test_loans" name="test_fee[2]" time="0.002" /><testcase classname="tests.test_loans" name="test_fee[3]" time="0.007"><failure message="AssertionError: assert 2 == 3&#10; +  where 2 = fee('book')">due = 3

    @pytest.mark.parametrize("due", [2, 3])
    def test_fee(due):
&gt;       assert fee("book") == due
E       AssertionError: assert 2 == 3
E        +  where 2 = fee('book')

tests/test_loans.py:12: AssertionError</failure></testcase><testcase classname="tests.test_loans.TestCharge" name="test_film" time="0.001"><failure message="ValueError: no fee">kind = 'film'

    def charge(kind):
        try:
&gt;           return fee(kind)
                   ^^^^^^^^^

shop/loans.py:10: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

kind = 'film'

    def fee(kind):
&gt;       return FEES[kind]
               ^^^^^^^^^^
E       KeyError: 'film'

shop/loans.py:5: KeyError

The above exception was the direct cause of the following exception:

self = &lt;tests.test_loans.TestCharge object at 0x7f432bf6cdd0&gt;

    def test_film(self):
&gt;       charge("film")

tests/test_loans.py:17: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

kind = 'film'

    def charge(kind):
        try:
            return fee(kind)
        except KeyError as error:
&gt;           raise ValueError("no fee") from error
E           ValueError: no fee

shop/loans.py:12: ValueError</failure></testcase><testcase classname="tests.test_loans" name="test_desk" time="0.001"><error message="failed on setup with &quot;OSError: closed&quot;">@pytest.fixture
    def desk():
&gt;       raise OSError("closed")
E       OSError: closed

tests/test_loans.py:7: OSError</error></testcase><testcase classname="tests.test_loans" name="test_raises" time="0.005"><failure message="Failed: DID NOT RAISE KeyError">def test_raises():
&gt;       with pytest.raises(KeyError):
E       Failed: DID NOT RAISE KeyError

tests/test_loans.py:25: Failed</failure></testcase></testsuite></testsuites>