package work

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Spellings lists the paths that a model may have meant, the literal one first.
func Spellings(path string) []string {
	spellings := []string{path}
	path = strings.TrimSpace(path)
	if unquoted, err := strconv.Unquote(path); err == nil {
		path = unquoted
	} else if unquoted, err := strconv.Unquote(`"` + path + `"`); err == nil && strings.Contains(path, `\u`) {
		path = unquoted
	}
	for _, prefix := range []string{"./", "a/", "b/", "/"} {
		spellings = append(spellings, strings.TrimPrefix(path, prefix))
	}
	return slices.Compact(spellings)
}

// placeSuffix is a line, a range or a remark that a model put after a path.
var placeSuffix = regexp.MustCompile(`(:L?\d|#L\d|:?\s+[(\[]|,?\s+lines?\s|:\s|\s[-–—]\s).*$`)

// FilesMeant returns the file that a model named, or else every file that its loose words may mean.
func FilesMeant(files []File, written string) []File {
	plain := strings.Trim(placeSuffix.ReplaceAllString(strings.TrimSpace(written), ""), "`'\"* ")
	plain = strings.ReplaceAll(plain, `\`, "/")
	spellings := slices.Concat(Spellings(written), Spellings(plain))
	exactly := func(name string) bool { return slices.Contains(spellings, name) }
	loosely := func(name string) bool {
		name, plain := "/"+strings.ToLower(name), strings.ToLower(path.Clean("/"+plain))
		return plain != "/" && (strings.HasSuffix(name, plain) || strings.HasSuffix(plain, name) || strings.Contains(name, plain+"/"))
	}
	for _, means := range []func(string) bool{exactly, loosely} {
		meant := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !means(f.Path) && !means(f.OldPath) })
		if len(meant) > 0 {
			return meant
		}
	}
	return nil
}

// Union joins lists in order, with no item twice.
func Union(lists ...[]string) []string {
	var all []string
	for _, item := range slices.Concat(lists...) {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}
