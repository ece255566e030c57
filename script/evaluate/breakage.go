package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
)

type edit string

const (
	rename       edit = "rename"
	remove       edit = "delete"
	addParameter edit = "signature"
)

// breakage is an edit to a definition that leaves its callers as they were.
type breakage struct {
	definition
	edit edit
}

func (b breakage) String() string {
	return fmt.Sprintf("%s of %s %s at %v", b.edit, b.Kind, b.Name, b.place)
}

// choose draws definitions at random, taking the kinds in turn and, for each kind, the edits in turn.
func choose(definitions []definition, edits []edit, count int, seed uint64) []breakage {
	slices.SortFunc(definitions, func(a, b definition) int { return cmp.Or(a.compare(b.place), cmp.Compare(a.Column, b.Column)) })
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(definitions), func(i, j int) {
		definitions[i], definitions[j] = definitions[j], definitions[i]
	})
	kinds := []string{"function", "method", "type"}
	var chosen []breakage
	for turn := 0; len(chosen) < count && turn < count*len(kinds)*len(edits); turn++ {
		kind, e := kinds[turn%len(kinds)], edits[turn/len(kinds)%len(edits)]
		i := slices.IndexFunc(definitions, func(d definition) bool {
			return d.Kind == kind && (e != addParameter || d.Parameters > 0)
		})
		if i >= 0 {
			chosen = append(chosen, breakage{definitions[i], e})
			definitions = slices.Delete(definitions, i, i+1)
		}
	}
	return chosen
}

func (b breakage) apply(lines []string) []string {
	lines = slices.Clone(lines)
	switch line := lines[b.Line-1]; b.edit {
	case remove:
		return slices.Delete(lines, b.First-1, b.Last)
	case addParameter:
		lines[b.Line-1] = line[:b.Parameters] + "extra int, " + line[b.Parameters:]
	case rename:
		end := b.Column + wholeWord(b.Name).FindStringSubmatchIndex(line[b.Column:])[3]
		lines[b.Line-1] = line[:end] + "Next" + line[end:]
	}
	return lines
}
