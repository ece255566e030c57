package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
)

type traceCounts struct {
	Cases   int `json:"cases"`
	Seen    int `json:"seen"`
	Flagged int `json:"flagged"`
	Blocked int `json:"blocked"`
}

// trace breaks one definition at a time, and counts how often the callers that were left behind are noticed.
func trace(binary string, args []string) error {
	flags := flag.NewFlagSet("trace", flag.ExitOnError)
	count := flags.Int("cases", 24, "cases for each repository")
	seed := flags.Uint64("seed", 1, "seed of the choice of cases")
	var total traceCounts
	err := eachRepository(binary, flags, args, func(c *clone) error {
		language, definitions, err := truth(c)
		if err != nil {
			return err
		}
		byEdit := map[edit]traceCounts{}
		for _, b := range choose(definitions, language.edits, *count, *seed) {
			result, err := measure(c, b)
			if err != nil {
				return fmt.Errorf("%s: %w", b, err)
			}
			if result.Seen == 0 || result.Flagged == 0 {
				fmt.Printf("miss %s %s: seen %d, flagged %d, called at %v\n", c.name, b, result.Seen, result.Flagged, b.Callers[0])
			}
			byEdit[b.edit], total = byEdit[b.edit].plus(result), total.plus(result)
		}
		rows := []string{c.name + " (" + language.name + ")\tcases\tseen\tflagged\tblocked"}
		for _, e := range language.edits {
			n := byEdit[e]
			rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%d\t%d", e, n.Cases, n.Seen, n.Flagged, n.Blocked))
		}
		printTable(append(rows, "")...)
		return nil
	})
	if err != nil {
		return err
	}
	return printSummary(total)
}

func (t traceCounts) plus(other traceCounts) traceCounts {
	return traceCounts{t.Cases + other.Cases, t.Seen + other.Seen, t.Flagged + other.Flagged, t.Blocked + other.Blocked}
}

func measure(c *clone, b breakage) (traceCounts, error) {
	result := traceCounts{Cases: 1}
	lines, err := c.lines(b.Path)
	if err != nil {
		return result, err
	}
	commit, err := c.commit(b.Path, b.apply(lines))
	if err != nil {
		return result, err
	}
	findings, err := c.mechanical(commit)
	if err != nil {
		return result, err
	}
	for _, f := range findings {
		// A size hint can name the symbol too, but it is only a suggestion.
		if slices.Contains(f.Reviewers, "mechanical") && f.Severity != "suggestion" && wholeWord(b.Name).MatchString(f.Claim) {
			result.Flagged = 1
			if f.Blocking {
				result.Blocked = 1
			}
		}
	}
	prompt, own := logicPrompt(c, commit), strings.Join(lines[b.First-1:b.Last], "\n")
	for _, caller := range b.Callers {
		callerLines, err := c.lines(caller.Path)
		if err != nil {
			return result, err
		}
		if text := strings.TrimSpace(callerLines[caller.Line-1]); strings.Contains(prompt, text) && !strings.Contains(own, text) {
			result.Seen = 1
			break
		}
	}
	return result, nil
}

// logicPrompt returns what the first chunk's logic reviewer is sent, or nothing if it is never asked.
// The endpoint refuses every call, since only the question matters.
func logicPrompt(c *clone, commit string) string {
	prompts := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content any } }
		if r.Header.Get("X-Review-Call") == "review/T1/logic" && json.NewDecoder(r.Body).Decode(&request) == nil {
			select {
			case prompts <- fmt.Sprint(request.Messages):
			default:
			}
		}
		http.Error(w, `{"error":{"message":"this endpoint only listens"}}`, http.StatusBadRequest)
	}))
	cmd := c.command(c.binary, "--commit", commit, "--model", "listener", "--yes")
	cmd.Env = append(cmd.Env, "GH_REVIEW_BASE_URL="+server.URL+"/v1")
	_ = cmd.Run() // with no answers the review is incomplete
	server.Close()
	close(prompts)
	return <-prompts
}

func wholeWord(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\w$])(` + regexp.QuoteMeta(name) + `)(?:$|[^\w$])`)
}
