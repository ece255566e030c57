package schema

// FileStatus is what happened to a file.
type FileStatus string

const (
	Added    FileStatus = "added"
	Deleted  FileStatus = "deleted"
	Modified FileStatus = "modified"
	Renamed  FileStatus = "renamed"
)

// Skip is the reason why no reviewer reads a file.
type Skip string

const (
	SkipBinary     Skip = "binary"
	SkipNowBinary  Skip = "binary, but was text"
	SkipExecutable Skip = "executable binary"
	SkipSubmodule  Skip = "submodule"
	SkipLFS        Skip = "Git LFS pointer"
	SkipFiltered   Skip = "under a git filter"
	SkipEncrypted  Skip = "encrypted"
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

// DataLeftOut is the gap of a file that was read without its pictures or outputs. It is only noted.
const DataLeftOut GapKind = "data_left_out"

// Chunk is a group of changed files that one set of reviewers reads together.
type Chunk struct {
	ID    string   `json:"id"`
	Files []string `json:"files"`
	Lines int      `json:"lines"`
}
