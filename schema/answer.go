package schema

// Answer is a model's reply to a person's question.
type Answer struct {
	Need   []string `json:"need" jsonschema_description:"What to look up before you answer. Empty in a final reply."`
	Answer string   `json:"answer" jsonschema_description:"The answer, in plain text."`
}

func (Answer) SchemaName() string { return "answer" }

// Needs lists what the model asked to see.
func (a Answer) Needs() []string { return a.Need }

func (Answer) dispensable() []string { return []string{"need"} }

// AskVersion is the version of what `gh review ask --json` prints.
const AskVersion = 1

// Asked is a question about a change, with its answer. It is never a verdict.
type Asked struct {
	Version  int      `json:"version"`
	Subject  Subject  `json:"subject"`
	Question string   `json:"question"`
	Finding  string   `json:"finding" jsonschema_description:"The id of the finding that was asked about, or empty."`
	Answer   string   `json:"answer"`
	Model    string   `json:"model"`
	LookUps  []LookUp `json:"look_ups" jsonschema_description:"What the model asked to see."`
	Usage    Usage    `json:"usage"`
}
