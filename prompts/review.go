package prompts

import (
	"fmt"
	"strings"

	"gh-review/schema"
)

const (
	longestDescription = 6000
	longestDiscussion  = 2000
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
	shared, identity string
}

// ReviewMaterial shows some files of a change, with the code around them.
func ReviewMaterial(d schema.Dossier, files []schema.File) Material {
	var p page
	p.backdrop(d)
	p.tickets(d.Request.Tickets, false)
	p.reviewerRules(d, files)
	p.passing(func() { p.list("Also changed, and not yours to review", otherFiles(d.Change, files)) })
	p.discussion(about(d.Discussion, files), longestDiscussion)
	p.memory(d, files)
	p.heading("Files to review")
	changed := 0
	for _, file := range files {
		p.changedFile(file, file.Context)
		changed += file.Size()
	}
	p.passing(func() { p.premises(d.Trace.Premises, files) })
	p.related(d.Trace, files, changed*usualLineBytes)
	return Material{p.String(), p.identityOfCode()}
}

// SweepMaterial shows the whole change by chunk, shortened to fit.
func SweepMaterial(d schema.Dossier, budget int) Material {
	var p page
	p.backdrop(d)
	for _, chunk := range d.Chunks {
		p.heading("Chunk " + chunk.ID)
		p.digest(d.FilesOf(chunk), digestBudget(budget)/len(d.Chunks))
	}
	return Material{p.String(), p.identityOfCode()}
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
	return schema.Prompt{System: text("reviewer"), Shared: m.shared, Task: p.String()}.KnownAs(m.identity)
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
	p.instructions(d)
	p.description(d.Change)
}

// backdrop is the introduction for a reviewer, whose reply outlives a reworded description or summary.
func (p *page) backdrop(d schema.Dossier) {
	p.instructions(d)
	p.passing(func() {
		p.description(d.Change)
		p.section("Summary by another model", d.Summary)
	})
}

func (p *page) instructions(d schema.Dossier) {
	p.list("The maintainer asks for extra attention to this, on top of the usual review", d.Focus)
	p.list("The maintainer's exceptions. Each silences only what it names, never a fault of correctness, authorisation, security or data loss", d.Exceptions)
	p.request(d.Request)
}

func (p *page) description(change schema.Change) {
	p.section("What the author says", clip(strings.TrimSpace(change.Title+"\n\n"+change.Description), longestDescription))
}

func otherFiles(change schema.Change, shown []schema.File) []string {
	var others []string
	for _, file := range change.Files {
		if len(others) == mostOtherFiles {
			if rest := len(change.Files) - len(shown) - len(others); rest > 0 {
				others = append(others, fmt.Sprintf("and %d more", rest))
			}
			break
		}
		if !hasFile(shown, file.Path) {
			others = append(others, fmt.Sprintf("%s (%s)", name(file.Path), file.Status))
		}
	}
	return others
}
