package render

import (
	"fmt"
	"slices"

	"gh-review/schema"
)

// fewCriteria is the most that are listed when met. Past it, only the others are.
const fewCriteria = 8

func (r report) tickets() paragraph {
	return linesOf(r.Tickets, func(t schema.Ticket) line {
		return join(" ", name(t.Source), prose(t.Title), prose(t.State).faded())
	})
}

// alignment answers "does it do what was asked?".
func (r report) alignment() []block {
	if len(r.Criteria) == 0 {
		return nil
	}
	var shown list
	met := 0
	for i, c := range r.Criteria {
		if c.Status == schema.Met {
			met++
		}
		if c.Status != schema.Met || len(r.Criteria) <= fewCriteria {
			shown = append(shown, r.criterion(i+1))
		}
	}
	total := paragraph{plain(fmt.Sprintf("%d of %d criteria met.", met, len(r.Criteria)))}
	return section("Ticket alignment", append(r.tickets(), total...), shown.shortened())
}

func (r report) criterion(number int) line {
	c := r.Criteria[number-1]
	status := map[schema.Alignment]line{schema.Met: toned(good, "Met"), schema.Unmet: toned(bad, "Unmet"), schema.Unclear: toned(caution, "Unclear")}[c.Status]
	evidence := prose(c.Evidence).faded()
	if at := slices.IndexFunc(r.Findings, func(f schema.Finding) bool {
		return f.Kind == schema.UnmetCriterion && f.Criterion == number && f.Serious()
	}); at >= 0 && c.Status == schema.Unmet {
		evidence = join(" ", plain("See the finding"), place(r.Findings[at])).faded()
	}
	return join(" · ", join(": ", join(" ", status, plain(fmt.Sprintf("(%d)", number))), prose(c.Text)), evidence)
}

// plannedCriteria is what a dry run would hold the change to.
func (r report) plannedCriteria() []block {
	var criteria list
	for i, c := range r.Criteria {
		criteria = append(criteria, join(" ", plain(fmt.Sprintf("(%d)", i+1)), prose(c.Text), name(c.Source).faded()))
	}
	return section("Criteria", r.tickets(), criteria)
}

// unsettledItems is the items that keep an approval from being clean and appear nowhere else.
func (r report) unsettledItems() []line {
	var lines []line
	for _, item := range r.Checklist {
		unsettled := item.Result == schema.Inconclusive && item.Evidence != "" || item.Result == schema.Fail && item.Kind == schema.StricterItem
		if unsettled && item.Kind != schema.CriterionItem && item.Kind != schema.RecheckItem {
			lines = append(lines, join(" ", labelled("Not verified", prose(item.Claim)), prose(item.Evidence).faded()))
		}
	}
	return lines
}

func (r report) checklist() []block {
	t := header("Item", "Result", "Claim", "Evidence")
	for _, item := range r.Checklist {
		t = append(t, []line{prose(item.ID), plain(words(item.Result)), prose(item.Claim), prose(item.Evidence)})
	}
	return collapse(fmt.Sprintf("Checklist (%d)", len(r.Checklist)), t)
}
