package work

import "gh-review/schema"

// outcomeWords follow "the test".
var outcomeWords = map[schema.TestOutcome]string{
	schema.TestPassed:   "passes",
	schema.TestFailed:   "fails",
	schema.TestBroken:   "does not compile or start",
	schema.TestLacking:  "needs something that is not installed",
	schema.TestSkipped:  "was skipped or never found",
	schema.TestTimedOut: "ran out of time",
}

// Did says what a test did, as words that follow "the test".
func Did(run schema.TestRun) string { return outcomeWords[run.Outcome] }

// Concluded gives a test the result of its runs, and of the adjudicator's word on why it fails.
func Concluded(r schema.Reproduction, showsIt bool) *schema.Reproduction {
	r.ShowsIt = showsIt && r.Head.Outcome == schema.TestFailed
	switch base := r.Base.Outcome; {
	case r.Head.Outcome == schema.TestPassed:
		r.Result, r.Reason = schema.NotReproduced, "The test passes with this change."
	case r.Head.Outcome != schema.TestFailed:
		r.Result, r.Reason = schema.NotRun, "The test "+Did(r.Head)+"."
	case base == schema.TestPassed && r.ShowsIt:
		r.Result, r.Reason = schema.Reproduced, "The test passes before this change and fails with it."
	case base == schema.TestPassed:
		r.Result, r.Reason = schema.NotReproduced, "The test fails with this change, but was not found to fail for this reason."
	case base == schema.TestSkipped || base == schema.TestTimedOut:
		r.Result, r.Reason = schema.NotRun, "Before this change, the test "+Did(r.Base)+"."
	case base == schema.TestFailed:
		r.Result, r.Reason = schema.FailsOnBoth, "The test fails with this change, and before it too."
	default:
		r.Result, r.Reason = schema.FailsOnBoth, "The test fails with this change. Before it, the test "+Did(r.Base)+"."
	}
	return &r
}
