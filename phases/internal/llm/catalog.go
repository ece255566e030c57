package llm

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:generate go run ../../../script/catalog catalog.json
//go:embed catalog.json
var catalogJSON []byte

// listing is what the catalogue knows of one model at one provider.
type listing struct {
	Provider, ID string
	Context      int
	Price        *price
	Images       bool
	Dense        bool     // it makes about 30% more tokens of a text
	Efforts      []string // that it takes
}

var catalog = sync.OnceValue(func() []listing {
	var file struct{ Models []listing }
	if err := json.Unmarshal(catalogJSON, &file); err != nil {
		panic(err) // the build is broken
	}
	return file.Models
})

var dated = regexp.MustCompile(`-\d{4}-?\d\d-?\d\d$`)

// plainID is one spelling of a model's name, whatever its vendor's prefix, its date, and its dots or dashes.
func plainID(name string) string {
	return dated.ReplaceAllString(strings.ReplaceAll(bareName(name), ".", "-"), "")
}

// listingsOf returns every provider's listing of a model, the vendor's first.
func listingsOf(name string) []listing {
	id := plainID(name)
	word, _, _ := strings.Cut(id, "-") // rules most out cheaply
	return slices.DeleteFunc(slices.Clone(catalog()), func(l listing) bool { return !strings.Contains(l.ID, word) || plainID(l.ID) != id })
}

// familySeesImages reports whether most listed models of a family do.
func familySeesImages(family string) bool {
	votes := 0
	for _, l := range catalog() {
		switch {
		case familyOf(l.ID) != family:
		case l.Images:
			votes++
		default:
			votes--
		}
	}
	return votes > 0
}

// dearest is the highest price that a vendor lists.
var dearest = sync.OnceValue(func() price {
	var most price
	for _, l := range catalog() {
		if l.Price != nil && l.Provider != openRouter && l.Price.Output > most.Output {
			most = *l.Price
		}
	}
	return most
})
