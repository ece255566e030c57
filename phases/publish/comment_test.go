package publish

import (
	"strings"
	"testing"

	"gh-review/phases/internal/github"
	"gh-review/schema"
)

func TestACommentCanBecomeAVerdictButNeverUndoesOne(t *testing.T) {
	f := start(t)
	asComment, bug := f, finding(10, 10, blocks)
	asComment.options.Comment = true
	if first, again := asComment.post(schema.Reject, bug), asComment.post(schema.Reject, bug); first.Event != github.Comment || len(first.Notes) > 0 || !again.Adopted {
		t.Errorf("got %+v, then %+v", first, again)
	}
	f.post(schema.Reject, bug)
	if outcome := asComment.post(schema.Reject, bug); !outcome.Adopted || len(outcome.Notes) != 1 {
		t.Errorf("got %+v", outcome)
	}
	f.want("writes: 2\n", "review 1 COMMENTED", "review 3 CHANGES_REQUESTED", "threads: 1\n")

	asComment.next().post(schema.Reject, bug)
	f.want("review 3 CHANGES_REQUESTED")
	asComment.next(bug).post(schema.Approve)
	if state := f.want("review 3 DISMISSED"); strings.Contains(state, "APPROVED") {
		t.Errorf("a comment approved:\n%s", state)
	}
}

func TestACommentLeavesNoApprovalOfAnEarlierCommit(t *testing.T) {
	f := start(t)
	f.post(schema.Approve)
	f.options.Comment = true
	f.next().post(schema.Approve)
	f.want("review 1 DISMISSED", "review 2 COMMENTED")
}

func TestALaterReviewIsComparedWithTheLastPost(t *testing.T) {
	f := start(t)
	first, second, note := finding(10, 10, blocks), finding(40, 40, blocks), finding(11, 11, nit)
	note.History = schema.StillOpen // since a review that was never posted
	f.fixed = []schema.Finding{finding(41, 41)}
	f.post(schema.Reject, first, note)
	if state := f.want("Claim 11"); strings.Contains(state, "Since") || strings.Contains(state, "Claim 41") {
		t.Errorf("the first post refers to what nobody saw:\n%s", state)
	}
	f.next(first).post(schema.Reject, second, note)
	if state := f.want("Since the review of "+f.head[:7]+": 1 fixed, 1 new", "### These earlier problems are fixed\n\n- `a.txt`: Claim 10"); strings.Count(state, "Claim 11") != 1 {
		t.Errorf("the minor note is repeated:\n%s", state)
	}
}
