package compose

import (
	"fmt"
	"strings"

	"gh-review/phases/internal/work"
	"gh-review/prompts"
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
func ReviewMaterial(d work.Dossier, files []work.File) Material {
	var p page
	p.backdrop(d)
	p.tickets(d.Request.Tickets, false)
	p.reviewerRules(d, files)
	p.Passing(func() { p.List("Also changed, and not yours to review", otherFiles(d.Change, files)) })
	p.discussion(about(d.Discussion, files), longestDiscussion)
	p.memory(d, files)
	p.Heading("Files to review")
	changed := 0
	for _, file := range files {
		p.changedFile(file, file.Context)
		changed += file.Size()
	}
	p.Passing(func() { p.premises(d.Trace.Premises, files) })
	p.related(d.Trace, files, changed*usualLineBytes)
	return Material{p.String(), p.IdentityOfCode()}
}

// SweepMaterial shows the whole change by chunk, shortened to fit.
func SweepMaterial(d work.Dossier, budget int) Material {
	var p page
	p.backdrop(d)
	for _, chunk := range d.Chunks {
		p.Heading("Chunk " + chunk.ID)
		p.digest(d.FilesOf(chunk), digestBudget(budget)/len(d.Chunks))
	}
	return Material{p.String(), p.IdentityOfCode()}
}

// For addresses the material to one reviewer.
func (m Material) For(role Role) work.Prompt {
	var p page
	p.Heading("Your task")
	if role.Alone {
		p.WriteString(prompts.Text("roles/quick"))
	} else {
		p.WriteString(prompts.Text("roles/" + role.Reviewer))
	}
	if role.Seams {
		p.WriteString(prompts.Text("roles/seams"))
	}
	p.List("Measured by a tool, and already in the report. Add a finding only if you see harm that comes of it", role.Hints)
	if role.Again {
		p.Line("On a first pass these files came back unread. They are all that you have now: judge them as far as the code shown allows.")
	}
	return work.Prompt{System: prompts.Text("reviewer"), Shared: m.shared, Task: p.String()}.KnownAs(m.identity)
}

// Brief asks for the summary of a change, within a budget of bytes.
func Brief(d work.Dossier, budget int) work.Prompt {
	var p page
	p.introduction(d)
	p.tickets(d.Request.Tickets, true)
	p.Heading("The diff")
	p.digest(d.Reviewed(), digestBudget(budget))
	p.premises(d.Trace.Premises, d.Reviewed())
	return work.Prompt{System: prompts.Text("brief"), Shared: p.String(), Task: "\nWrite the brief.\n", Images: ticketImages(d.Request.Tickets)}
}

// digestBudget leaves a third of the prompt for instructions and the author's text.
func digestBudget(promptBytes int) int { return min(maxDigestBytes, promptBytes*2/3) }

func (p *page) introduction(d work.Dossier) {
	p.instructions(d)
	p.description(d.Change)
}

// backdrop is the introduction for a reviewer, whose reply outlives a reworded description or summary.
func (p *page) backdrop(d work.Dossier) {
	p.instructions(d)
	p.Passing(func() {
		p.description(d.Change)
		p.Section("Summary by another model", d.Summary)
	})
}

func (p *page) instructions(d work.Dossier) {
	p.List("The maintainer asks for extra attention to this, on top of the usual review", d.Focus)
	p.List("The maintainer's exceptions. Each silences only what it names, never a fault of correctness, authorisation, security or data loss", d.Exceptions)
	p.request(d.Request)
}

func (p *page) description(change work.Change) {
	p.Section("What the author says", prompts.Clip(strings.TrimSpace(change.Title+"\n\n"+change.Description), longestDescription))
}

func otherFiles(change work.Change, shown []work.File) []string {
	var others []string
	for _, file := range change.Files {
		if len(others) == mostOtherFiles {
			if rest := len(change.Files) - len(shown) - len(others); rest > 0 {
				others = append(others, fmt.Sprintf("and %d more", rest))
			}
			break
		}
		if !hasFile(shown, file.Path) {
			others = append(others, fmt.Sprintf("%s (%s)", prompts.Name(file.Path), file.Status))
		}
	}
	return others
}
