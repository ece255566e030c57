package schema

// Gate names one of the two gates.
type Gate string

const (
	Planner   Gate = "planner"
	Architect Gate = "architect"
)

// SameStage is the return of a gate that wants its own input corrected, and no earlier work.
const SameStage Stage = "same_stage"

// GateReply is a gate's answer.
type GateReply struct {
	Head     string `json:"head" jsonschema_description:"The head that you were given, exactly."`
	Base     string `json:"base" jsonschema_description:"The base that you were given, exactly."`
	Reason   string `json:"reason"`
	Decision string `json:"decision" jsonschema:"enum=pass,enum=changes"`
	ReturnTo Stage  `json:"return_to" jsonschema:"enum=same_stage" jsonschema_description:"With changes: the earliest stage at fault."`
}

func (GateReply) SchemaName() string { return "gate" }

// Passes reports whether the gate lets the change through.
func (g GateReply) Passes() bool { return g.Decision == "pass" }

// GateResult is a gate's answer as it is kept.
type GateResult struct {
	Gate Gate `json:"gate" jsonschema:"enum=planner,enum=architect"`
	GateReply
	Inputs string `json:"inputs" jsonschema_description:"A hash of the documents and criteria that it judged."`
}
