package prompts

import (
	"fmt"
	"slices"
	"strings"

	"gh-review/schema"
)

// itemFraming tells the checker what an item's text is, and what passing means.
var itemFraming = map[schema.ItemKind]string{
	schema.CriterionItem:   "An acceptance criterion. It passes if the code meets it.",
	schema.StricterItem:    "The author's account of being stricter than a criterion. It passes only if the code does that, and gives every other case that the criterion names its required outcome.",
	schema.MustHaveItem:    "A quality-bar entry. It passes if the change has this.",
	schema.MustNotHaveItem: "A quality-bar entry. It passes if the change is free of this.",
	schema.RedFlagItem:     "A quality-bar red flag. It passes if the change shows no sign of this.",
	schema.RecheckItem:     "A finding of the previous review. It passes only if you can show, in a sentence of evidence, that its failing case no longer occurs. Code that merely moved or was reworded fails.",
}

// Checks asks for a result for each item, given the change within a budget of bytes.
func Checks(d schema.Dossier, items []schema.Item, code []Passage, budget int) schema.Prompt {
	var p page
	files := d.Reviewed()
	p.introduction(d)
	p.heading("The change")
	var whole page
	if len(d.Chunks) == 1 {
		for _, file := range files {
			whole.changedFile(file, file.Context)
		}
	}
	if whole.Len() > 0 && whole.Len() <= digestBudget(budget) {
		p.WriteString(whole.String())
	} else {
		p.digest(files, digestBudget(budget))
	}
	p.passages(code)
	p.related(d.Trace, files, 0)

	var task page
	task.heading("Items")
	for _, item := range items {
		task.line(`<item id="%s" kind="%s">`, item.ID, item.Kind)
		if item.Kind.Generated() {
			task.line("A generated claim about %s.", name(item.Path))
		} else {
			task.line("%s", itemFraming[item.Kind])
		}
		claim := clip(item.Claim, 2*longestRemark)
		if at := slices.IndexFunc(d.Earlier.Standing, func(f schema.Finding) bool { return f.ID == item.Finding }); at >= 0 {
			claim = describeFinding(d.Earlier.Standing[at])
		}
		task.data(claim)
		task.line("</item>")
	}
	return schema.Prompt{System: text("checker"), Shared: p.String(), Task: task.String()}
}

// request writes what the change was asked to do.
func (p *page) request(request schema.Request) {
	var criteria strings.Builder
	for i, criterion := range request.Criteria {
		fmt.Fprintf(&criteria, "%d. %s\n", i+1, clip(criterion.Text, longestRemark))
	}
	p.section("Acceptance criteria", criteria.String())
}

// tickets writes the story behind the criteria. Only the brief needs all of it.
func (p *page) tickets(tickets []schema.Ticket, inFull bool) {
	const longestTicket, longestComments = 2500, 8000
	for _, ticket := range tickets {
		title := "Ticket " + name(ticket.Source)
		if !inFull {
			p.section(title, clip(ticket.Title+"\n\n"+ticket.Description, longestTicket))
			continue
		}
		p.section(title, clip(ticket.Title+"\n\n"+ticket.Description, longestDescription))
		p.section("Its comments. They may be private: never quote them", clip(strings.Join(ticket.Comments, "\n---\n"), longestComments))
		p.list("Its attachments", firstOf(ticket.Attachments, 10))
	}
}

func ticketImages(tickets []schema.Ticket) []schema.Image {
	var images []schema.Image
	for _, ticket := range tickets {
		images = append(images, ticket.Images...)
	}
	return images
}
