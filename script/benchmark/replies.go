//go:build unix

package main

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

const (
	claim   = "This line misjudges its input."
	summary = "Adds a command that prints one template, the query behind it and tests for both, and adjusts the commands that list templates."
)

var (
	none      = []string{}
	item      = regexp.MustCompile(`<item id="(\w+)"`)
	candidate = regexp.MustCompile(`<candidate id="(\w+)"`)
	peerFile  = regexp.MustCompile(`(?m)^\[(\d+)\] `)
)

// answerUs gives a brief with three claims, one finding from the logic reviewer, passing checks and a confirmation.
func (f fault) answerUs(call, body string) object {
	switch phase, _, _ := strings.Cut(call, "/"); {
	case phase == "brief":
		return f.brief()
	case phase == "adjudicate":
		return object{"need": none, "rulings": eachID(candidate, body, func(id string) object {
			return object{
				"id": id, "reason": "Nothing guards the line.", "ruling": "confirmed", "severity": "critical", "confidence": "high",
				"fix": "", "bad_patch": false, "duplicate_of": "", "prose": "none", "criterion": 0, "return_to": "implementation",
			}
		})}
	case phase != "review" && phase != "sweep":
		return object{"need": none, "checks": eachID(item, body, func(id string) object {
			return object{
				"id": id, "evidence": f.path + " does so.", "result": "pass", "severity": "suggestion",
				"problem": "", "path": "", "quote": "", "readings": none,
			}
		})}
	case strings.HasSuffix(call, "/logic") && strings.Contains(question(body), f.quote+"\n"):
		return object{"need": none, "summary": summary, "unread": none, "findings": []object{{
			"path": f.path, "line": 1, "end_line": 1, "side": "new", "quote": f.quote, "kind": "logic", "claim": claim,
			"why": "Another input takes the same branch.", "evidence": f.path + " has no other check.",
			"severity": "critical", "confidence": "high", "fix": "Test the value itself.", "replacement": "",
		}}}
	}
	return object{"need": none, "summary": summary, "unread": none, "findings": none}
}

// askForFile has a reviewer or the adjudicator read the same file as the peer does.
func (f fault) askForFile(call string) object {
	need := []string{f.path}
	if strings.HasPrefix(call, "adjudicate") {
		return object{"need": need, "rulings": none}
	}
	return object{"need": need, "summary": "", "unread": none, "findings": none}
}

func (f fault) brief() object {
	var checklist []object
	for _, c := range [][2]string{
		{"dependency", "The callee reports failure in the form that this line expects."},
		{"test_alignment", "A test reaches both branches."},
		{"api_contract", "Existing callers get the same results as before."},
	} {
		checklist = append(checklist, object{"kind": c[0], "claim": c[1], "path": f.path, "quote": f.quote, "probe": "none", "text": ""})
	}
	return object{
		"summary": summary,
		"risk":    "The listing commands share the changed code.", "changes": []object{{"text": "Adds a command.", "category": "feature"}},
		"files": none, "premises": none, "vague_criteria": none, "checklist": checklist,
	}
}

// answerPeer puts all files in one group, reads one, comments once, and finds nothing more in the second round.
func (f fault) answerPeer(body string) object {
	tools, asked := gjson.Get(body, "tools.#.function.name").Raw, question(body)
	switch {
	case strings.HasPrefix(asked, "Group the following"):
		return says([]object{{"label": "templates", "files": eachID(peerFile, body, func(id string) json.Number { return json.Number(id) })}})
	case strings.Contains(tools, "approve_all_comments"):
		return callsTool("approve_all_comments", object{})
	case !strings.Contains(tools, "task_done"):
		return says(object{"change_summary": "Adds a command.", "issues": none})
	case turn(body) > 1 || strings.Contains(asked, "<confirmed_findings>"):
		return callsTool("task_done", object{"state": "DONE"})
	case turn(body) == 0:
		return callsTool("file_read", object{"file_path": f.path})
	}
	return callsTool("code_comment", object{"comments": []object{
		{"path": f.path, "existing_code": f.quote, "content": claim, "category": "bug", "severity": "critical"},
	}})
}

// turn counts the replies that a conversation has had.
func turn(body string) int {
	return len(gjson.Get(body, `messages.#(role=="assistant")#`).Array())
}

// question is the text of the first user message.
func question(body string) string {
	content := gjson.Get(body, `messages.#(role=="user").content`)
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Array() {
		text.WriteString(part.Get("text").Str)
	}
	return text.String()
}

func eachID[T any](pattern *regexp.Regexp, body string, answer func(id string) T) []T {
	answers := []T{}
	for _, match := range pattern.FindAllStringSubmatch(question(body), -1) {
		answers = append(answers, answer(match[1]))
	}
	return answers
}

func says(reply any) object { return object{"role": "assistant", "content": encode(reply)} }

func callsTool(name string, arguments object) object {
	call := object{"id": name, "type": "function", "function": object{"name": name, "arguments": encode(arguments)}}
	return object{"role": "assistant", "content": "", "tool_calls": []object{call}}
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // the replies are literals
	}
	return string(data)
}
