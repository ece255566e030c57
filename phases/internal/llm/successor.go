package llm

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// successor names a model to use in place of one that its provider does not know, or is empty.
// The provider's own list comes first, since the catalogue is as old as the default that was retired.
func (m Model) successor(ctx context.Context) string {
	var offered []string
	if m.provider.isVendor() {
		offered = listModels(ctx, m)
	}
	if len(offered) == 0 {
		for _, l := range catalog() {
			if l.Provider == m.provider.name {
				offered = append(offered, l.ID)
			}
		}
	}
	offered = slices.DeleteFunc(offered, func(id string) bool { return plainID(id) == plainID(m.name) || familyOf(id) != m.family() })
	if len(offered) == 0 {
		return ""
	}
	if sameLine := slices.DeleteFunc(slices.Clone(offered), func(id string) bool { return lineOf(id) != lineOf(m.name) }); len(sameLine) > 0 {
		offered = sameLine
	}
	newest := slices.MaxFunc(offered, func(a, b string) int { return slices.Compare(versionOf(a), versionOf(b)) })
	return m.provider.name + ":" + m.quote(strings.TrimPrefix(newest, "models/"))
}

var versionPart = regexp.MustCompile(`-\d\d?\b`)

// lineOf is a name without its version, such as claude-sonnet.
func lineOf(name string) string { return versionPart.ReplaceAllString(plainID(name), "") }

func versionOf(name string) []int {
	var version []int
	for _, written := range versionPart.FindAllString(plainID(name), -1) {
		n, _ := strconv.Atoi(written[1:])
		version = append(version, n)
	}
	return version
}
