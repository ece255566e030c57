package prompts

import (
	"fmt"
	"slices"
	"strings"

	"gh-review/schema"
)

const (
	longestDescription = 6000
	usualLineBytes     = 50
	mostOtherFiles     = 40
)

// Role says what one reviewer is asked to do.
type Role struct {
	Reviewer string
	Alone    bool     // no other reviewer reads these files
	Seams    bool     // there is no sweep, so its concerns are this reviewer's
	Again    bool     // the files came back unread
	Hints    []string // what a tool measured
}

// Material is what the reviewers of some files have in common. It is rendered once for all of them.
type Material struct {
	shared string
}

// ReviewMaterial shows some files of a change, with the code around them.
func ReviewMaterial(d schema.Dossier, files []schema.File) Material {
	var p page
	p.introduction(d)
	p.section("Summary by another model", d.Summary)
	p.tickets(d.Request.Tickets, false)
	p.reviewerRules(d, files)
	p.list("Also changed, and not yours to review", otherFiles(d.Change, files))
	p.heading("Files to review")
	changed := 0
	for _, file := range files {
		p.changedFile(file, file.Context)
		changed += file.Size()
	}
	p.premises(d.Trace.Premises, files)
	p.related(d.Trace, files, changed*usualLineBytes)
	return Material{p.String()}
}

// SweepMaterial shows the whole change by chunk, shortened to fit.
func SweepMaterial(d schema.Dossier, budget int) Material {
	var p page
	p.introduction(d)
	p.section("Summary by another model", d.Summary)
	for _, chunk := range d.Chunks {
		p.heading("Chunk " + chunk.ID)
		p.digest(d.FilesOf(chunk), digestBudget(budget)/len(d.Chunks))
	}
	return Material{p.String()}
}

// For addresses the material to one reviewer.
func (m Material) For(role Role) schema.Prompt {
	var p page
	p.heading("Your task")
	if role.Alone {
		p.WriteString(text("roles/quick"))
	} else {
		p.WriteString(text("roles/" + role.Reviewer))
	}
	if role.Seams {
		p.WriteString(text("roles/seams"))
	}
	p.list("Measured by a tool, and already in the report. Add a finding only if you see harm that comes of it", role.Hints)
	if role.Again {
		p.line("On a first pass these files came back unread. They are all that you have now: judge them as far as the code shown allows.")
	}
	return schema.Prompt{System: text("reviewer"), Shared: m.shared, Task: p.String()}
}

// Brief asks for the summary of a change, within a budget of bytes.
func Brief(d schema.Dossier, budget int) schema.Prompt {
	var p page
	p.introduction(d)
	p.tickets(d.Request.Tickets, true)
	p.heading("The diff")
	p.digest(d.Reviewed(), digestBudget(budget))
	p.premises(d.Trace.Premises, d.Reviewed())
	return schema.Prompt{System: text("brief"), Shared: p.String(), Task: "\nWrite the brief.\n", Images: ticketImages(d.Request.Tickets)}
}

// digestBudget leaves a third of the prompt for instructions and the author's text.
func digestBudget(promptBytes int) int { return min(maxDigestBytes, promptBytes*2/3) }

func (p *page) introduction(d schema.Dossier) {
	p.list("The maintainer asks for extra attention to this, on top of the usual review", d.Focus)
	p.list("The maintainer's exceptions. Each silences only what it names, never a fault of correctness, authorisation, security or data loss", d.Exceptions)
	p.section("What the author says", clip(strings.TrimSpace(d.Change.Title+"\n\n"+d.Change.Description), longestDescription))
	p.request(d.Request)
}

func otherFiles(change schema.Change, shown []schema.File) []string {
	var others []string
	for _, file := range change.Files {
		if !slices.ContainsFunc(shown, func(f schema.File) bool { return f.Path == file.Path }) {
			others = append(others, fmt.Sprintf("%s (%s)", name(file.Path), file.Status))
		}
	}
	return firstOf(others, mostOtherFiles)
}
