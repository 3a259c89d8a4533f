"""The stored forms of records that lower layers define: Facts, readings, findings and notices."""

from prove_it.output.contract import Counts, FailedTest, Reading
from prove_it.ratchet import Fact
from prove_it.rules.contract import Finding, Notice
from prove_it.state.store import Form

Form(Fact, "fact", "field expected actual")
Form(Counts, "counts", "ran skipped failed")
Form(FailedTest, "test", "path name")
Form(Reading, "reading", "facts total lines tests counts accounted unfinished obstacle doubt")
Form(Finding, "finding", "rule field expected actual path")
Form(Notice, "notice", "rule field text path")
