package schema

// Ticket is an issue that the change answers. Its text is a stranger's.
type Ticket struct {
	Source string `json:"source" jsonschema_description:"Such as #12, OWNER/REPO#12 or ENG-123."`
	Title  string `json:"title"`
	State  string `json:"state"`
	URL    string `json:"url"`
}

// Criterion is one thing that the change must do.
type Criterion struct {
	Text     string    `json:"text"`
	Source   string    `json:"source"`
	Vague    bool      `json:"vague" jsonschema_description:"It can be read in several ways, so it decides nothing."`
	Status   Alignment `json:"status" jsonschema:"enum=met,enum=unmet,enum=unclear"`
	Evidence string    `json:"evidence" jsonschema_description:"For a vague criterion, its readings and the one that the change took."`
}

// Alignment is whether a change meets a criterion.
type Alignment string

const (
	Met     Alignment = "met"
	Unmet   Alignment = "unmet"
	Unclear Alignment = "unclear"
)

// Departure is a declared difference between a criterion and the change.
type Departure struct {
	Kind      DepartureKind `json:"kind" jsonschema:"enum=stricter,enum=out_of_scope"`
	Criterion int           `json:"criterion"`
	Text      string        `json:"text" jsonschema_description:"The case and the reason, as written."`
}

// DepartureKind is the form of a departure.
type DepartureKind string

const (
	Stricter   DepartureKind = "stricter"     // counts once the checklist confirms it
	OutOfScope DepartureKind = "out_of_scope" // recorded only if its writer has write access
)

// QualityBar is a repository's standing requirements of every change.
type QualityBar struct {
	MustHave    []string `json:"must_have,omitempty"`
	MustNotHave []string `json:"must_not_have,omitempty"`
	RedFlags    []string `json:"red_flags,omitempty"`
	SizeLimits  bool     `json:"size_limits,omitempty" jsonschema_description:"Grade the mechanical size rules important."`
}
