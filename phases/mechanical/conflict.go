package mechanical

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"gh-review/phases/internal/filetype"
	"gh-review/schema"
)

// conflict holds the line numbers of one block's markers, with 0 for a missing one.
type conflict struct{ open, divider, close int }

func findConflicts(lines []string) []conflict {
	var blocks []conflict
	for i, line := range lines {
		last := len(blocks) - 1
		inside := last >= 0 && blocks[last].close == 0
		switch {
		case strings.HasPrefix(line, "<<<<<<< "):
			blocks = append(blocks, conflict{open: i + 1})
		case line == "=======" && inside:
			blocks[last].divider = i + 1
		case strings.HasPrefix(line, ">>>>>>> ") && inside:
			blocks[last].close = i + 1
		case strings.HasPrefix(line, ">>>>>>> "):
			blocks = append(blocks, conflict{close: i + 1})
		}
	}
	return blocks
}

// conflicts reports the blocks that the change added, the certain ones first.
func conflicts(file schema.File) []schema.Sighting {
	blocks := findConflicts(file.New)
	// In a file that parses as Go, markers can only be in a string or a comment.
	if len(blocks) == 0 || path.Ext(file.Path) == ".go" && parseGo(strings.Join(file.New, "\n")) == nil {
		return nil
	}
	added := addedLines(file)
	blocks = slices.DeleteFunc(blocks, func(c conflict) bool { return !added[c.open] && !added[c.close] })
	var sure, unsure []schema.Sighting
	for _, block := range blocks[:min(len(blocks), mostPerFile)] {
		line := block.open
		if !added[line] {
			line = block.close
		}
		s := doubted(certain(file, schema.NewSide, line, schema.Observation{
			Kind: schema.Logic, Severity: schema.Critical,
			Claim:    "A merge conflict marker was left in the file.",
			Why:      "Whatever reads the file gets git's markers along with the text that they set apart.",
			Evidence: fmt.Sprintf("Line %d is a conflict marker. The change adds %s to this file.", line, schema.Count(len(blocks), "conflict")),
			Fix:      "Keep the right version of these lines and delete the markers.",
		}), conflictDoubt(file, block))
		if s.Certain {
			sure = append(sure, s)
		} else {
			unsure = append(unsure, s)
		}
	}
	return append(sure, unsure...)
}

var (
	fence          = regexp.MustCompile("(?m)^\\s*(```|~~~|----$)")
	hereDocument   = regexp.MustCompile(`<<[-~<]? ?["']?([A-Z_]+)\b`)
	rawString      = regexp.MustCompile(`\br#+"|R"\w*\(|@"|/\*`)
	rawStringEnd   = regexp.MustCompile(`"#|\)\w*"|";|\*/`)
	quotesConflict = []string{".diff", ".patch", ".rej", ".snap", ".txtar", ".golden"}
)

func conflictDoubt(file schema.File, block conflict) string {
	if block.open == 0 || block.divider == 0 || block.close == 0 {
		return "The block lacks some of its markers, so the line may mean something else."
	}
	before := strings.Join(file.New[:block.open-1], "\n")
	switch extension := path.Ext(file.Path); {
	case strings.HasSuffix(file.New[block.open-1], " SEARCH") || slices.Contains(quotesConflict, extension):
		return "The block may be part of a patch or of recorded output."
	case filetype.IsProse(file.Path) && len(fence.FindAllString(before, -1))%2 == 1:
		return "The block is inside a code fence, so it may be an example."
	case extension != ".go" && filetype.IsCode(file.Path) && endsInString(before):
		return "The block seems to be inside a string or a comment, so it may be an example."
	}
	return ""
}

// endsInString guesses, for any language, whether the code stops inside text that spans lines.
func endsInString(code string) bool {
	for _, quote := range []string{`"""`, `'''`, "`", `"`} {
		if (strings.Count(code, quote)-strings.Count(code, `\`+quote)-strings.Count(code, "'"+quote+"'"))%2 == 1 {
			return true
		}
	}
	if all := hereDocument.FindAllStringSubmatchIndex(code, -1); len(all) > 0 {
		if at := all[len(all)-1]; !strings.Contains(code[at[1]:], code[at[2]:at[3]]) {
			return true
		}
	}
	all := rawString.FindAllStringIndex(code, -1)
	return len(all) > 0 && !rawStringEnd.MatchString(code[all[len(all)-1][1]:])
}
