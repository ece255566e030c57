package schema

import "github.com/invopop/jsonschema"

// Config is a repository's .github/review.yml. The loader and the schema both follow the json tags.
type Config struct {
	Stack            []string          `json:"stack,omitempty" jsonschema_description:"The built-in rule packs that may load. By default they are detected from manifests."`
	Ignore           []Glob            `json:"ignore,omitempty" jsonschema_description:"Files that no reviewer reads, as in .gitignore. A settings or rule file is read all the same."`
	Focus            []string          `json:"focus,omitempty" jsonschema_description:"What gets extra attention in every review."`
	Exceptions       []string          `json:"exceptions,omitempty" jsonschema_description:"What reviewers do not remark on."`
	PathInstructions []PathInstruction `json:"path_instructions,omitempty" jsonschema_description:"Rules for some files only."`
	QualityBar       QualityBar        `json:"quality_bar,omitempty" jsonschema_description:"Requirements that are checked for every change."`
	Threshold        Severity          `json:"threshold,omitempty" jsonschema_description:"The severity that rejects. The default is critical."`
	Depth            Depth             `json:"depth,omitempty" jsonschema_description:"How much work a review gets, unless a flag says."`
	ThoroughPaths    []Glob            `json:"thorough_paths,omitempty" jsonschema_description:"A change that touches one of these files gets a thorough review."`
	PostClean        *bool             `json:"post_clean,omitempty" jsonschema_description:"Whether a review with no findings is posted. The default is true."`
	PostAs           PostAs            `json:"post_as,omitempty" jsonschema_description:"With comment, a posted review neither approves nor blocks. The default is review."`
	Gates            bool              `json:"gates,omitempty" jsonschema_description:"Always add the Planner and Architect gates."`
	TestCommand      string            `json:"test_command,omitempty" jsonschema_description:"The shell command that runs one test for --reproduce, with {file}, {name} or {dir}."`
	Fix              FixSettings       `json:"fix,omitempty" jsonschema_description:"Defaults for gh review fix."`
	Project          Project           `json:"project,omitempty" jsonschema_description:"The Project field that --ready sets."`
	Agents           *bool             `json:"agents,omitempty" jsonschema_description:"Whether to read the workspace's knowledge base. The default is true."`
}

// UsesKnowledgeBase reports whether a workspace's AGENTS.md and .agents folder are read.
func (c Config) UsesKnowledgeBase() bool { return c.Agents == nil || *c.Agents }

// PostAs is the form in which a verdict is posted.
type PostAs string

const (
	AsReview  PostAs = "review"
	AsComment PostAs = "comment"
)

func (PostAs) JSONSchema() *jsonschema.Schema { return enum(AsReview, AsComment) }

// FixSettings is a repository's defaults for the fix loop.
type FixSettings struct {
	Check         string   `json:"check,omitempty" jsonschema_description:"A shell command that must pass after each fix."`
	Threshold     Severity `json:"threshold,omitempty" jsonschema_description:"Besides blockers, fix from this severity up. The default is important."`
	MaxIterations int      `json:"max_iterations,omitempty" jsonschema_description:"The default is 5."`
}

// Project says which field of a GitHub Project shows that a pull request is ready.
type Project struct {
	Owner  string `json:"owner,omitempty" jsonschema_description:"The default is the repository's owner."`
	Number int    `json:"number,omitempty"`
	Field  string `json:"field,omitempty" jsonschema_description:"The default is Status."`
	Value  string `json:"value,omitempty" jsonschema_description:"The default is User Review."`
}

// Glob is a pattern for paths, written as in .gitignore.
type Glob string

// PathInstruction is a rule for the files that match.
type PathInstruction struct {
	Path         []Glob `json:"path"`
	Instructions string `json:"instructions"`
}
