package work

import "gh-review/schema"

// Request is what a change was asked to do.
type Request struct {
	Tickets    []Ticket
	Criteria   []schema.Criterion // numbered from 1, in this order
	Departures []schema.Departure
	Bar        schema.QualityBar
}

// Image is a picture for a model to look at.
type Image struct {
	MediaType string
	Data      []byte
}

// Ticket is an issue with the text that only models get: it may be more private than the pull request.
type Ticket struct {
	schema.Ticket
	Description string
	Comments    []string
	Attachments []string
	Images      []Image
}

// Rule is a rule with its text.
type Rule struct {
	schema.Rule
	Text string
}

// PublicTickets is what a review may say of the tickets.
func (r Request) PublicTickets() []schema.Ticket {
	var tickets []schema.Ticket
	for _, ticket := range r.Tickets {
		tickets = append(tickets, ticket.Ticket)
	}
	return tickets
}
