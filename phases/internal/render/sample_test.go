package render

import "gh-review/schema"

func cleanReview() schema.Review {
	return schema.Review{
		Status: schema.Complete, Verdict: schema.Approve, Reason: "no finding stands",
		Subject: schema.Subject{Mode: schema.PullRequestMode, Repo: "acme/shop", Number: 12, Name: "12", Head: "4f2a9c1e7b", MergeBase: "90be113d0a"},
		Title:   "Page through orders",
		Overview: schema.Overview{
			Summary: "Adds paging to `ListOrders`, so that the orders page no longer loads a customer's whole history.",
			Risk:    "Callers that expect every order now get only the first page.",
			Changes: []schema.ChangeNote{{Category: "feature", Text: "Orders come in pages of 50."}},
		},
		Files: []schema.FileEntry{
			{Path: "orders/list.go", Class: schema.LogicClass, Chunk: "T1", Added: 24, Removed: 6, Summary: "Slices the result by page and size, and reports whether more follow"},
			{Path: "go.sum", Skipped: schema.SkipLock, Added: 2},
		},
		Chunks:     []schema.Chunk{{ID: "T1", Files: []string{"orders/list.go"}, Lines: 30}},
		Confidence: schema.Confidence{Score: 85},
		Usage:      schema.Usage{Calls: 7, InputTokens: 48200, CachedTokens: 21000, OutputTokens: 3100, CostUSD: new(0.184)},
		Run:        schema.Run{Threshold: schema.Critical, Models: schema.Models{First: "anthropic:claude-sonnet-4-6", Second: "openai:gpt-5.4", Adjudicator: "anthropic:claude-opus-4-6"}},
		Artifacts:  "/home/maintainer/.local/state/gh/gh-review/acme/shop/12",
	}
}

func blocker() schema.Finding {
	return schema.Finding{
		ID: "a1", Path: "orders/list.go", Line: 42, EndLine: 42, Side: schema.NewSide, Kind: schema.Logic,
		Severity: schema.Critical, Ruling: schema.Confirmed, Blocking: true, Applies: true,
		Claim:       "The last page slices past the end of `orders` and panics.",
		Why:         "With 120 orders and a size of 50, page 3 takes `orders[100:150]`, which is out of range.",
		Fix:         "Clamp the end to the length.",
		Replacement: "\tend := min(start+size, len(orders))",
		Excerpt:     schema.Excerpt{First: 41, Lines: []string{"\tstart := (page - 1) * size", "\tend := start + size", "\treturn orders[start:end], nil"}},
		Reviewers:   []string{"logic", "logic-2"},
		Wordings:    []schema.Wording{{Reviewer: "logic-2", Severity: schema.Important, Claim: "`end` is not bounded.", Why: "A short page panics."}},
	}
}

func rejectedReview() schema.Review {
	finding := func(line int, severity schema.Severity, ruling schema.Decision, reviewer, claim, reason string) schema.Finding {
		return schema.Finding{Path: "orders/list.go", Line: line, Kind: schema.Compatibility, Severity: severity, Ruling: ruling, Reviewers: []string{reviewer}, Claim: claim, Reason: reason}
	}
	r := cleanReview()
	r.Verdict, r.Reason, r.Confidence.Score = schema.Reject, "1 confirmed critical finding", 75
	r.Findings = []schema.Finding{
		blocker(),
		finding(30, schema.Important, schema.Uncertain, "integration", "The export job may rely on getting every order.", "Its source is in another repository."),
		finding(12, schema.Important, schema.Confirmed, "sweep", "The handler counts pages from 0, the store from 1.", ""),
		finding(18, schema.Suggestion, schema.Unchecked, "quality", "The page size deserves a name.", ""),
		finding(9, schema.Suggestion, schema.Unchecked, "docs", "The comment does not mention paging.", ""),
		finding(38, schema.Important, schema.Rejected, "logic", "A negative page is accepted.", "The handler refuses it first."),
	}
	r.Findings[3].Replacement = "const pageSize = 50"
	return r
}

func samples() map[string]schema.Review {
	variant := func(status schema.Status, reason string) schema.Review {
		r := cleanReview()
		r.Status, r.Verdict, r.Reason = status, schema.NoVerdict, reason
		return r
	}
	incomplete := variant(schema.Incomplete, "chunk T1 has no logic review")
	incomplete.Usage.CostUSD, incomplete.Run.Models.OneFamily = nil, true
	incomplete.Coverage.Gaps = []schema.Gap{
		{Kind: schema.ReviewerFailed, Effect: schema.AddsCaveat, Detail: "review/T1/logic failed: the reply was cut off."},
		{Kind: schema.ReviewerFailed, Effect: schema.AddsCaveat, Detail: "review/T1/logic-2 failed: no answer in 5m."},
		{Kind: schema.NoLogicReview, Effect: schema.PreventsVerdict, Detail: "No logic reviewer answered for T1."},
	}
	empty := variant(schema.Empty, "every changed file was skipped")
	empty.Files = empty.Files[1:]
	planned := variant(schema.Planned, "no model was called")
	planned.Run.Planned = []schema.Call{{Name: "brief", Model: "openai:gpt-5.4", InputTokens: 900}, {Name: "review/T1/logic", Model: "anthropic:claude-sonnet-4-6", InputTokens: 4200}}
	planned.Run.Estimate = schema.Usage{Calls: 2, InputTokens: 5100, OutputTokens: 2000, CostUSD: new(0.05)}
	mechanical := variant(schema.Mechanical, "no blocker")
	mechanical.Overview, mechanical.Usage, mechanical.Run.Models = schema.Overview{}, schema.Usage{}, schema.Models{}
	return map[string]schema.Review{
		"clean": cleanReview(), "reject": rejectedReview(), "incomplete": incomplete, "empty": empty, "planned": planned,
		"mechanical": mechanical, "stale": variant(schema.Stale, "the head moved to 77c01de during the review"),
	}
}
