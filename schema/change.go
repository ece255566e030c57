package schema

// Change is the pinned diff together with what its author says about it.
type Change struct {
	Subject     Subject
	Title       string
	Description string
	Files       []File
}

// File returns the changed file that has, or had, this path.
func (c Change) File(path string) (File, bool) {
	for i := range c.Files {
		if c.Files[i].Path == path {
			return c.Files[i], true
		}
	}
	for i := range c.Files {
		if c.Files[i].OldPath == path {
			return c.Files[i], true
		}
	}
	return File{}, false
}

// FileStatus is what happened to a file.
type FileStatus string

const (
	Added    FileStatus = "added"
	Deleted  FileStatus = "deleted"
	Modified FileStatus = "modified"
	Renamed  FileStatus = "renamed"
)

// The file modes that git records.
const (
	RegularMode    = "100644"
	ExecutableMode = "100755"
	SymlinkMode    = "120000"
	SubmoduleMode  = "160000"
)

// Skip is the reason why no reviewer reads a file.
type Skip string

const (
	SkipBinary     Skip = "binary"
	SkipNowBinary  Skip = "binary, but was text"
	SkipExecutable Skip = "executable binary"
	SkipSubmodule  Skip = "submodule"
	SkipLFS        Skip = "Git LFS pointer"
	SkipTooLarge   Skip = "larger than 1 MiB"
	SkipLongLine   Skip = "a line longer than 20 KB"
	SkipLock       Skip = "lock file"
	SkipVendored   Skip = "vendored"
	SkipGenerated  Skip = "generated"
	SkipIgnored    Skip = "ignored"
	SkipOutOfScope Skip = "outside --scope"
)

// TooMuchText reports whether the file is text that was skipped for its size.
func (s Skip) TooMuchText() bool { return s == SkipTooLarge || s == SkipLongLine }

// File is one changed file.
type File struct {
	Path    string
	OldPath string // differs from Path only for a rename
	Status  FileStatus
	OldMode string // empty where the file does not exist
	NewMode string
	Old     []string // lines as UTF-8, without their endings and with secrets masked
	New     []string
	Hunks   []Hunk
	// Opaque means that GitHub shows no diff for the file, so no line of it can take a comment.
	Opaque bool
	// Remarks are facts that the lines cannot show, such as changed line endings.
	Remarks []string
	Skipped Skip
	Class   Class
	// The outlines are empty for a language that has none.
	OldOutline, NewOutline Outline
	// Context lists the lines of New that reviewers see besides the hunks.
	Context []Span
	// Secrets are the masked values of New that Old does not hold.
	Secrets []Secret
}

// Secret is the place of a masked value.
type Secret struct {
	Line int
	Kind string
}

// Lines returns one version of the file.
func (f File) Lines(side Side) []string {
	if side == OldSide {
		return f.Old
	}
	return f.New
}

// Outline returns the declarations of one version of the file.
func (f File) Outline(side Side) Outline {
	if side == OldSide {
		return f.OldOutline
	}
	return f.NewOutline
}

// Counts returns the number of added and removed lines.
func (f File) Counts() (added, removed int) {
	for line := range f.ChangedLines() {
		if line.Op == Add {
			added++
		} else {
			removed++
		}
	}
	return added, removed
}

// Size is the number of changed lines.
func (f File) Size() int {
	added, removed := f.Counts()
	return added + removed
}

// Hunk is a run of changed lines with git's three lines of context.
type Hunk struct {
	Lines []Line
}

// Op is the diff marker of a line.
type Op byte

const (
	Keep   Op = ' '
	Add    Op = '+'
	Remove Op = '-'
)

// Line is one line of a diff. On the side where it does not exist, its number
// is that of the next line that does.
type Line struct {
	Op       Op
	Old, New int
	Text     string
}

// On returns the line's number on a side, and whether it exists there.
func (l Line) On(side Side) (int, bool) {
	if side == OldSide {
		return l.Old, l.Op != Add
	}
	return l.New, l.Op != Remove
}

// Span is an inclusive range of line numbers, counted from 1.
type Span struct {
	First, Last int
}

// Contains reports whether the line is in the span.
func (s Span) Contains(line int) bool { return s.First <= line && line <= s.Last }

// Overlaps reports whether the spans share a line.
func (s Span) Overlaps(other Span) bool { return s.First <= other.Last && other.First <= s.Last }

// Chunk is a group of changed files that one set of reviewers reads together.
type Chunk struct {
	ID    string   `json:"id"`
	Files []string `json:"files"`
	Lines int      `json:"lines"`
}
