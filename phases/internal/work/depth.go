package work

import "gh-review/schema"

// Depth is what a review of one depth consists of. The rest is the same at every depth.
type Depth struct {
	Name         schema.Depth
	LookUps      bool // for the reviewers; the other roles always have them
	SecondFamily bool // a model of another family reads each chunk too, as does each specialist that the user names
	Sweep        bool // with several chunks
	Panel        bool // every specialist, and logic reviewers that keep to their own concern
	Brief        bool // with its checklist and premise check
	SizeHints    bool
}

// Depths is every depth, by its name.
var Depths = map[schema.Depth]Depth{
	schema.QuickDepth:    {Name: schema.QuickDepth},
	schema.DefaultDepth:  {Name: schema.DefaultDepth, LookUps: true, SecondFamily: true, Sweep: true},
	schema.ThoroughDepth: {Name: schema.ThoroughDepth, LookUps: true, SecondFamily: true, Sweep: true, Panel: true, Brief: true, SizeHints: true},
}
