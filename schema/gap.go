package schema

// Gap is something that should have been read or answered and was not.
type Gap struct {
	Kind   GapKind `json:"kind"`
	Step   string  `json:"step" jsonschema_description:"The call that failed, if one did."`
	Detail string  `json:"detail" jsonschema_description:"The cause."`
	Effect Effect  `json:"effect" jsonschema:"enum=incomplete,enum=caveat,enum=note"`
}

// Failure is the gap that a failed step leaves.
func Failure(kind GapKind, step string, cause error) Gap {
	return Gap{Kind: kind, Step: step, Detail: cause.Error()}
}

// GapKind is the sort of thing that is missing. The verdict gives each kind its effect.
type GapKind string

const (
	NoModel            GapKind = "no_model"
	KeyMissing         GapKind = "key_missing"
	KeyRefused         GapKind = "key_refused"
	ModelFailed        GapKind = "model_failed"
	BudgetSpent        GapKind = "budget_spent"
	Oversize           GapKind = "oversize"
	NoLogicReview      GapKind = "no_logic_review"
	FileUnread         GapKind = "file_unread"
	AdjudicationFailed GapKind = "adjudication_failed"
	ReportUnaccounted  GapKind = "report_unaccounted"
	ReviewerFailed     GapKind = "reviewer_failed"
	BriefFailed        GapKind = "brief_failed"
	ScopeNarrowed      GapKind = "scope_narrowed"
	TicketUnread       GapKind = "ticket_unread"
	CriterionUnchecked GapKind = "criterion_unchecked"
	CheckerFailed      GapKind = "checker_failed"
	GateFailed         GapKind = "gate_failed"
	PreviousUnread     GapKind = "previous_review_unread"
	LookUpFailed       GapKind = "look_up_failed"
	TraceFailed        GapKind = "trace_failed"
	ChangedUnseen      GapKind = "changed_unseen"
)

// Effect is what a gap does to the verdict.
type Effect string

const (
	PreventsVerdict Effect = "incomplete"
	AddsCaveat      Effect = "caveat"
	OnlyNoted       Effect = "note"
)
