package render

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"gh-review/phases/internal/english"
	"gh-review/schema"
)

// BodyOptions shapes the body of a posted review.
type BodyOptions struct {
	Inline  map[string]bool   // ids of the findings posted inline, which get one line each here
	Earlier map[string]string // addresses of the comments that earlier reviews gave to findings, by id
	Waived  map[string]bool   // ids of the findings whose threads a maintainer resolved; only blockers are shown
	Notice  string            // shown under the summary, such as why a rejection is posted as a comment
	Limit   int               // in bytes; 0 for none
}

// ReviewBody is the report as it is posted. To stay within the limit it gives up
// the collapsed parts, then the least serious findings, and says so.
func ReviewBody(review schema.Review, opts BodyOptions) string {
	r := newReport(withoutLocalPaths(review))
	r.inline = opts.Inline
	top := append(r.summary(), present(prose(opts.Notice)))
	write := func(findings []schema.Finding, rest ...block) string {
		var earlier []block
		r.groups, earlier = opts.place(findings)
		return writeMarkdown(slices.Concat(top, r.sections(), section("Raised earlier", earlier...), rest, []block{r.footer()}))
	}
	r.groups, _ = opts.place(r.Findings)
	if body := write(r.Findings, r.details()...); fits(body, opts.Limit) {
		return body
	}

	standing := slices.DeleteFunc(slices.Clone(r.Findings), func(f schema.Finding) bool { return !f.Stands() })
	without := func(dropped int) string {
		kept := standing[:len(standing)-dropped]
		if dropped == 0 {
			return write(kept, leftOut("the collapsed details"))
		}
		return write(kept, leftOut(english.Count(dropped, "finding")+" and the collapsed details"))
	}
	if n := sort.Search(len(standing)+1, func(n int) bool { return fits(without(n), opts.Limit) }); n <= len(standing) {
		return without(n)
	}
	return firstToFit(opts.Limit,
		writeMarkdown(append(top, leftOut("everything but this summary"))),
		writeMarkdown([]block{paragraph{r.outcome()}, leftOut("the report")}),
		writeMarkdown([]block{paragraph{r.outcome()}}),
	)
}

// place takes out of the groups the findings that have a thread already, and gives them a line.
func (opts BodyOptions) place(findings []schema.Finding) (map[group][]schema.Finding, []block) {
	var rest []schema.Finding
	var earlier linked
	waived := 0
	for _, f := range findings {
		switch address := opts.Earlier[f.ID]; {
		case f.Stands() && opts.Waived[f.ID] && !f.Blocking:
			waived++
		case f.Stands() && address != "":
			earlier.list, earlier.addresses = append(earlier.list, join(" · ", grade(f), oneLine(f))), append(earlier.addresses, address)
		default:
			rest = append(rest, f)
		}
	}
	var blocks []block
	if len(earlier.list) > 0 {
		blocks = append(blocks, earlier)
	}
	if waived > 0 {
		blocks = append(blocks, paragraph{plain("Not repeated, because a maintainer resolved the thread: " + english.Count(waived, "finding") + ".")})
	}
	return grouped(rest), blocks
}

// linked is a list whose lines each point to a comment. The addresses are GitHub's own.
type linked struct {
	list
	addresses []string
}

func (l linked) markdown() string {
	items := make([]string, len(l.list))
	for i, item := range l.list {
		items[i] = "- " + item.markdown() + " ([earlier comment](" + l.addresses[i] + "))"
	}
	return strings.Join(items, "\n")
}

// Handoff is the comment that hands a pull request to its human reviewers, in at most limit bytes.
func Handoff(review schema.Review, limit int) string {
	opening := paragraph{join(" ", toned(bold, "Ready for review"), plain("at"), name(review.Subject.Head), plain("on"), name(review.Subject.Base))}
	gates := linesOf(review.Gates, func(g schema.GateResult) line {
		return join(" ", plain("The "+words(g.Gate)+" gate passed:"), prose(g.Reason))
	})
	return firstToFit(limit,
		writeMarkdown([]block{opening, present(prose(review.Overview.Summary)), list(gates)}),
		writeMarkdown([]block{opening}),
	)
}

// Comment is the inline comment for a finding, in at most limit bytes (0 for no limit).
func Comment(finding schema.Finding, limit int) string {
	claim := present(join(" · ", grade(finding), plain(words(finding.Kind))), prose(finding.Claim))
	explained := writeMarkdown([]block{claim, explanation(finding)})
	after := func(parts ...block) string {
		if parts = nonEmpty(parts); len(parts) == 0 {
			return ""
		}
		return "\n" + writeMarkdown(parts)
	}
	proposal := after(replacement(finding))
	if block, ok := suggestionBlock(finding); ok {
		proposal = "\n" + block + "\n"
	}
	versions := []string{explained + proposal + after(present(provenance(finding)))}
	if proposal != "" {
		versions = append(versions, explained+after(leftOut("the proposed code")))
	}
	return firstToFit(limit, append(versions,
		writeMarkdown([]block{claim, leftOut("the explanation")}),
		writeMarkdown([]block{paragraph{grade(finding)}, leftOut("the finding")}),
	)...)
}

// suggestionBlock offers the replacement for one click. It would be committed as
// it is shown, so code that must be altered to be inert is not offered.
func suggestionBlock(f schema.Finding) (string, bool) {
	if !f.Applies || f.Side != schema.NewSide || f.Replacement == "" {
		return "", false
	}
	content := strings.TrimSuffix(f.Replacement, "\n")
	for text := range strings.SplitSeq(content, "\n") {
		if inertMarkdown(visible(text)) != text {
			return "", false
		}
	}
	return fence("suggestion", content), true
}

func leftOut(what string) paragraph {
	return paragraph{prose("Left out to fit the size limit: " + what + ". `gh review show --verbose` prints it all.")}
}

func fits(text string, limit int) bool { return limit <= 0 || len(text) <= limit }

// firstToFit picks among whole versions, because cutting Markdown could undo what keeps it inert.
func firstToFit(limit int, versions ...string) string {
	for _, version := range versions {
		if fits(version, limit) {
			return version
		}
	}
	return ""
}

var absolutePath = regexp.MustCompile("(^|[\\s\"'`(=])(~?/[^\\s/]+/|[A-Za-z]:\\\\)[^\\s\"'`):,]*")

// withoutLocalPaths hides the paths that errors bring into the account of a run.
func withoutLocalPaths(review schema.Review) schema.Review {
	hide := func(s string) string {
		if review.Artifacts != "" {
			s = strings.ReplaceAll(s, review.Artifacts, "(local path)")
		}
		return absolutePath.ReplaceAllString(s, "${1}(local path)")
	}
	hideAll := func(texts []string) []string {
		texts = slices.Clone(texts)
		for i := range texts {
			texts[i] = hide(texts[i])
		}
		return texts
	}
	review.Reason = hide(review.Reason)
	review.Run.Notes, review.Run.Scope = hideAll(review.Run.Notes), hideAll(review.Run.Scope)
	models := &review.Run.Models
	for _, model := range []*string{&models.First, &models.Second, &models.Adjudicator} {
		// A local server may name a model by its file.
		if provider, file, ok := strings.Cut(*model, ":"); ok {
			*model = provider + ":" + hide(file)
		}
		*model = hide(*model)
	}
	review.Coverage.Gaps = slices.Clone(review.Coverage.Gaps)
	for i, gap := range review.Coverage.Gaps {
		review.Coverage.Gaps[i].Detail = hide(gap.Detail)
	}
	return review
}
