package review

import (
	"slices"

	"gh-review/phases/internal/compose"
	"gh-review/phases/internal/filetype"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Panel is who reviews.
type Panel struct {
	llm.Roles
	Quick bool
}

// assignment is some files for one reviewer to read.
type assignment struct {
	chunk    string // empty for the sweep
	role     compose.Role
	model    llm.Model
	files    []work.File
	material compose.Material
}

func (a assignment) call() llm.Call {
	if a.chunk == "" {
		return llm.Call{Phase: schema.SweepReviewer, Model: a.model, Prompt: a.material.For(a.role)}
	}
	return llm.Call{Phase: "review", Chunk: a.chunk, Reviewer: a.role.Reviewer, Model: a.model, Prompt: a.material.For(a.role)}
}

// narrowedTo is the same job on other files.
func (a assignment) narrowedTo(d work.Dossier, files []work.File) assignment {
	a.files, a.material = files, compose.ReviewMaterial(d, files)
	return a
}

// Calls lists the calls that Run makes if all goes well.
func Calls(d work.Dossier, panel Panel) []llm.Call {
	var calls []llm.Call
	for _, a := range panel.assign(d) {
		calls = append(calls, a.call())
	}
	return calls
}

func (p Panel) assign(d work.Dossier) []assignment {
	var assignments []assignment
	for _, chunk := range d.Chunks {
		job := assignment{chunk: chunk.ID}.narrowedTo(d, d.FilesOf(chunk))
		add := func(reviewer string, model llm.Model) {
			job.model = p.For(reviewer, model)
			job.role = compose.Role{Reviewer: reviewer, Alone: p.Quick, Seams: reviewer == schema.IntegrationReviewer && len(d.Chunks) == 1}
			if reviewer == schema.QualityReviewer {
				job.role.Hints = hints(d, chunk)
			}
			assignments = append(assignments, job)
		}
		add(schema.LogicReviewer, p.First)
		if p.Quick {
			continue
		}
		add(schema.SecondLogicReviewer, p.Second)
		add(schema.QualityReviewer, p.First)
		add(schema.DocsReviewer, p.Second)
		add(schema.IntegrationReviewer, p.First)
		if slices.ContainsFunc(job.files, needsTests) {
			add(schema.TestsReviewer, p.Second)
		}
		if slices.ContainsFunc(job.files, addsType) {
			add(schema.TypesReviewer, p.First)
		}
	}
	if len(d.Chunks) > 1 && !p.Quick {
		model := p.For(schema.SweepReviewer, p.Second)
		assignments = append(assignments, assignment{
			role: compose.Role{Reviewer: schema.SweepReviewer, Seams: true}, model: model,
			material: compose.SweepMaterial(d, model.PromptBytes()),
		})
	}
	return assignments
}

func needsTests(file work.File) bool {
	changesBehaviour := file.Class != schema.StyleClass && file.Class != schema.RefactorClass
	return len(file.Hunks) > 0 && (filetype.IsTest(file.Path) || filetype.IsCode(file.Path) && changesBehaviour)
}

func addsType(file work.File) bool {
	return !filetype.IsTest(file.Path) && slices.ContainsFunc(file.NewOutline, func(d work.Declaration) bool {
		return d.Kind == work.TypeDeclaration && !slices.ContainsFunc(file.OldOutline, func(old work.Declaration) bool { return old.Name == d.Name })
	})
}

func hints(d work.Dossier, chunk schema.Chunk) []string {
	var claims []string
	for _, hint := range d.Hints {
		if slices.Contains(chunk.Files, hint.Path) {
			claims = append(claims, hint.Path+": "+hint.Claim)
		}
	}
	return claims
}
