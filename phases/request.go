package phases

import (
	"context"
	"errors"
	"os"
	"strings"

	"gh-review/phases/gather"
	"gh-review/phases/internal/ticket"
	"gh-review/schema"
)

// gatherRequest learns what the change was asked to do, once however often the plan is narrowed.
func (r *run) gatherRequest(ctx context.Context) error {
	if r.asked != nil {
		return nil
	}
	leads, err := r.leads(ctx)
	if err != nil {
		return err
	}
	r.asked = new(gather.Request(ctx, leads))
	return ctx.Err()
}

func (r *run) leads(ctx context.Context) (leads gather.Leads, err error) {
	leads = gather.Leads{
		Issues: r.Issues, Title: r.pinned.Title, Description: r.pinned.Description, GitHub: r.pinned.GitHub,
		Linear: ticket.Linear{Key: strings.TrimSpace(os.Getenv(ticket.KeyVariable)), Warn: r.console.Warn},
	}
	if leads.Criteria, err = gather.ReadCriteria(r.Criteria); err != nil {
		return leads, err
	}
	if pr := r.pinned.PullRequest; pr != nil {
		leads.Branch, leads.Repository, leads.PullRequest = pr.HeadBranch, pr.Repository, pr.Number
		return leads, nil
	}
	if r.pinned.Subject.Mode != schema.CommitMode {
		leads.Branch = r.pinned.Subject.Name
	}
	if len(r.Issues) > 0 || ticket.IssueOfBranch(leads.Branch) != 0 {
		leads.Repository, err = r.pinned.Home(ctx, r.Scope)
	}
	if err == nil && len(r.Issues) > 0 && leads.Repository.Name == "" {
		err = errors.New("--issue needs a repository on GitHub, and no remote of this clone is one: add one, or use --criteria FILE")
	}
	return leads, err
}

// takeRequest puts the request into a new dossier.
func (r *run) takeRequest() {
	r.dossier.Request = r.asked.Request
	r.dossier.Request.Bar = r.settings.QualityBar
	r.notes = union(r.notes, r.asked.Notes)
}
