package trace

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/work"
)

const (
	mostRequests  = 8
	longestServed = 300
)

var (
	fileRequest   = regexp.MustCompile(`^(.*?)(?::(\d{1,7})(?:-\d+)?)?$`)
	symbolRequest = regexp.MustCompile(`^(\S+[.:#])?([\pL_][\pL\pN_]*)(?:\(\))?$`)
)

// Serve answers a model's request for files or symbols from the head revision
// and from nowhere else. What it cannot find is left out.
func Serve(ctx context.Context, head *diff.Snapshot, requests []string) []work.Snippet {
	var snippets []work.Snippet
	names, owners := map[string]bool{}, map[string]string{}
	for _, request := range requests[:min(len(requests), mostRequests)] {
		request = strings.Trim(request, "` \t")
		if snippet, found := serveFile(ctx, head, request); found {
			snippets = append(snippets, snippet)
		} else if m := symbolRequest.FindStringSubmatch(request); m != nil && (!strings.Contains(request, "/") || strings.Contains(request, ":")) {
			names[m[2]], owners[m[2]] = true, owners[m[2]]+" "+m[1]
		}
	}
	t := newTree(head)
	if len(names) == 0 || t.find(ctx, names, nil) != nil {
		return snippets
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		snippets = append(snippets, t.serveSymbol(ctx, name, owners[name])...)
	}
	return snippets
}

func serveFile(ctx context.Context, head *diff.Snapshot, request string) (work.Snippet, bool) {
	m := fileRequest.FindStringSubmatch(request)
	if m == nil {
		return work.Snippet{}, false
	}
	path := strings.TrimPrefix(m[1], "./")
	texts, _ := head.Read(ctx, path)
	line, _ := strconv.Atoi(m[2])
	first := max(1, line-longestServed/4)
	excerpt := work.ExcerptOf(diff.SplitLines(texts[path]), work.Span{First: first, Last: first + longestServed})
	return work.Snippet{About: path, Why: "as requested", Path: path, Line: first, Excerpt: excerpt}, len(excerpt.Lines) > 0
}

// serveSymbol shows a name's declarations, and then a few of its uses. owners is the types
// and files that the requests put before the name; declarations of those come first.
func (t *tree) serveSymbol(ctx context.Context, name, owners string) []work.Snippet {
	const mostFilesServed, mostOfEach = 20, 3
	asked := &source{text: owners}
	holders := slices.SortedStableFunc(slices.Values(t.holders[name]), func(a, b holder) int { return rankOf(a.defines) - rankOf(b.defines) })
	var definitions, uses []work.Snippet
	for _, h := range holders[:min(len(holders), mostFilesServed)] {
		if t.read(ctx, []string{h.path}) != nil || t.sources[h.path] == nil {
			continue
		}
		in := t.sources[h.path]
		declarations := in.declarations(name)
		for _, d := range declarations {
			at := len(definitions)
			if asked.mentions(d.Container) || strings.Contains(owners, h.path) {
				at = 0
			}
			definitions = slices.Insert(definitions, at, declared{d, in}.snippet(longestServed/2))
		}
		for _, line := range h.lines {
			if !slices.ContainsFunc(declarations, func(d work.Declaration) bool { return d.Span.Contains(line) }) {
				snippet := use{in: in, line: line}.snippet()
				snippet.About, snippet.Why = name, "mentions "+name
				uses = append(uses, snippet)
				break
			}
		}
	}
	return slices.Concat(definitions[:min(len(definitions), mostOfEach)], uses[:min(len(uses), mostOfEach)])
}
