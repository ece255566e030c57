package schema

// TestReply is a model's test of one finding.
type TestReply struct {
	Need    []string `json:"need" jsonschema_description:"What to look up before you answer. Empty in a final reply."`
	Path    string   `json:"path" jsonschema_description:"A new test file, from the repository's root. Empty if no test can show the defect."`
	Name    string   `json:"name" jsonschema_description:"The name of the one test in it: letters, digits and underscores."`
	Content string   `json:"content" jsonschema_description:"The whole file."`
}

func (TestReply) SchemaName() string { return "reproduction" }

// Needs lists what the model asked to see.
func (t TestReply) Needs() []string { return t.Need }

func (TestReply) dispensable() []string { return []string{"need"} }

// Reproduction is a test of a finding, and what running it showed.
type Reproduction struct {
	Result  TestResult `json:"result" jsonschema:"enum=reproduced,enum=fails_on_both,enum=not_reproduced,enum=not_run"`
	Reason  string     `json:"reason" jsonschema_description:"The result, in a sentence."`
	Path    string     `json:"path,omitempty"`
	Name    string     `json:"name,omitempty"`
	Content string     `json:"content,omitempty"`
	Head    TestRun    `json:"head,omitzero"`
	Base    TestRun    `json:"base,omitzero" jsonschema_description:"At the merge base."`
	ShowsIt bool       `json:"test_shows_it,omitempty" jsonschema_description:"The adjudicator found that it fails at the head for the reason claimed."`
}

// TestResult is what a test says about a finding.
type TestResult string

const (
	Reproduced    TestResult = "reproduced"
	FailsOnBoth   TestResult = "fails_on_both"
	NotReproduced TestResult = "not_reproduced"
	NotRun        TestResult = "not_run"
)

// TestRun is one run of a test.
type TestRun struct {
	Outcome TestOutcome `json:"outcome" jsonschema:"enum=passed,enum=failed,enum=broken,enum=missing_dependency,enum=skipped,enum=timed_out"`
	Output  string      `json:"output" jsonschema_description:"Masked, and without its middle if it was long."`
}

// TestOutcome is how a run of a test ended.
type TestOutcome string

const (
	TestPassed   TestOutcome = "passed"
	TestFailed   TestOutcome = "failed"
	TestBroken   TestOutcome = "broken"
	TestLacking  TestOutcome = "missing_dependency"
	TestSkipped  TestOutcome = "skipped"
	TestTimedOut TestOutcome = "timed_out"
)

// Ran reports whether there is a test, and it passed or failed at the head.
func (r *Reproduction) Ran() bool {
	return r != nil && (r.Head.Outcome == TestPassed || r.Head.Outcome == TestFailed)
}

// Shows reports whether there is a test, and its failure is the defect.
func (r *Reproduction) Shows() bool { return r != nil && r.ShowsIt && r.Result != NotRun }
