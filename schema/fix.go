package schema

import "slices"

// Edits is the fixer's answer.
type Edits struct {
	Need    []string      `json:"need" jsonschema_description:"What to look up before you answer. Empty in a final reply."`
	Edits   []Edit        `json:"edits"`
	Skipped []SkippedEdit `json:"skipped"`
}

func (Edits) SchemaName() string { return "edits" }

// Needs lists what the model asked to see.
func (e Edits) Needs() []string { return e.Need }

// Edit replaces one piece of one file.
type Edit struct {
	ID      string `json:"id" jsonschema_description:"The finding that it corrects. A finding may take several edits."`
	Path    string `json:"path"`
	Find    string `json:"find" jsonschema_description:"Text that occurs exactly once in the file, without the gutter. Empty to create a file."`
	Replace string `json:"replace"`
}

// SkippedEdit is a finding that the fixer will not touch.
type SkippedEdit struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// FixState is how far the fix loop has got. The journal holds one after every step.
type FixState struct {
	Origin   string    `json:"origin" jsonschema_description:"The head that is being fixed."`
	Branch   string    `json:"branch"`
	Head     string    `json:"head" jsonschema_description:"The last fix, or the origin."`
	Attempts []Attempt `json:"attempts"`

	Iteration int      `json:"iteration" jsonschema_description:"How many have begun."`
	From      string   `json:"from" jsonschema_description:"The head at which the iteration under way began, or empty."`
	Loop      LoopInfo `json:"loop_info"`
	Goals     []string `json:"goals" jsonschema_description:"The findings of which this window must clear one."`
	Shadowed  string   `json:"shadowed" jsonschema_description:"The head of the last shadow pass."`
	Stop      FixStop  `json:"stop" jsonschema:"enum=,enum=CONVERGED,enum=RECOVERY_CHECKPOINT,enum=ITERATION_CAP,enum=PARKED,enum=INCOMPLETE,enum=CHOSEN_DONE"`
	Rewrites  int      `json:"rewrites,omitempty" jsonschema_description:"How often the user has rewritten or deleted the branch."`
}

// FixStop is why the loop ended.
type FixStop string

const (
	Converged      FixStop = "CONVERGED"
	AtCheckpoint   FixStop = "RECOVERY_CHECKPOINT"
	AtIterationCap FixStop = "ITERATION_CAP"
	AllParked      FixStop = "PARKED"
	ReviewFailed   FixStop = "INCOMPLETE"
	ChosenDone     FixStop = "CHOSEN_DONE"
)

// Attempt is one try at one finding.
type Attempt struct {
	Iteration int        `json:"iteration"`
	Finding   string     `json:"finding"`
	Chunk     string     `json:"chunk"`
	Path      string     `json:"path"`
	Claim     string     `json:"claim"`
	Outcome   FixOutcome `json:"outcome" jsonschema:"enum=committed,enum=refused,enum=rolled_back,enum=parked"`
	Reason    string     `json:"reason"`
	Commit    string     `json:"commit"`
	Verified  bool       `json:"verified" jsonschema_description:"The check command passed with it."`
	Tested    bool       `json:"tested,omitempty" jsonschema_description:"The finding's test passed with it."`
	Weakens   []string   `json:"weakens" jsonschema_description:"Test files from which it removes or disables something."`
}

// FixOutcome is what became of an attempt.
type FixOutcome string

const (
	Committed  FixOutcome = "committed"
	Refused    FixOutcome = "refused"
	RolledBack FixOutcome = "rolled_back"
	Parked     FixOutcome = "parked"
)

// Parked reports whether the loop has given a finding up.
func (s FixState) Parked(id string) bool {
	return slices.ContainsFunc(s.Attempts, func(a Attempt) bool { return a.Finding == id && a.Outcome == Parked })
}

// FixReport is the loop's part of a review of the fix branch.
type FixReport struct {
	FixState
	Worktree string `json:"worktree"`
	Next     string `json:"next" jsonschema_description:"The command that takes the fixes, or empty."`
	Resume   string `json:"resume" jsonschema_description:"The command that goes on after a stop, or empty."`
}
