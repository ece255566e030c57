package schema

// UserConfig is review.yml in gh's config folder. Unlike a repository's, it may name models.
type UserConfig struct {
	Models    ModelNames     `json:"models,omitempty" jsonschema_description:"The model of each role, as provider:name."`
	Reviewers ReviewerModels `json:"reviewers,omitempty" jsonschema_description:"A model for single reviewers, as provider:name."`
	Providers []Provider     `json:"providers,omitempty" jsonschema_description:"Your own endpoints, and changes to the built-in ones."`
	Workspace string         `json:"workspace,omitempty" jsonschema_description:"The folder that holds related repositories and their knowledge base."`
	NanoBrain bool           `json:"nano_brain,omitempty" jsonschema_description:"Ask nano-brain about the changed files, and tell it each verdict."`
}

// ModelNames is the user's standing choice of models.
type ModelNames struct {
	Model       string `json:"model,omitempty"`
	SecondModel string `json:"second_model,omitempty"`
	Adjudicator string `json:"adjudicator,omitempty"`
}

// ReviewerModels gives single reviewers a model other than their role's.
type ReviewerModels struct {
	Logic       string `json:"logic,omitempty"`
	SecondLogic string `json:"logic-2,omitempty"`
	Quality     string `json:"quality,omitempty"`
	Docs        string `json:"docs,omitempty"`
	Integration string `json:"integration,omitempty"`
	Tests       string `json:"tests,omitempty"`
	Types       string `json:"types,omitempty"`
	Sweep       string `json:"sweep,omitempty"`
}

// ByName has an entry for every reviewer, empty if it keeps its role's model.
func (r ReviewerModels) ByName() map[string]string {
	return map[string]string{
		LogicReviewer: r.Logic, SecondLogicReviewer: r.SecondLogic, QualityReviewer: r.Quality, DocsReviewer: r.Docs,
		IntegrationReviewer: r.Integration, TestsReviewer: r.Tests, TypesReviewer: r.Types, SweepReviewer: r.Sweep,
	}
}

// Provider is an endpoint of the user's, or changes to a built-in one.
type Provider struct {
	Name        string          `json:"name" jsonschema_description:"What comes before the colon in a model's name. A built-in provider keeps whatever is left out, its key variable too."`
	API         string          `json:"api,omitempty" jsonschema:"enum=chat,enum=messages,enum=ollama" jsonschema_description:"The protocol. With a base_url it is chat unless set."`
	BaseURL     string          `json:"base_url,omitempty" jsonschema_description:"The URL before /chat/completions, /messages or /api/chat. A query, such as api-version, is kept."`
	KeyEnv      string          `json:"key_env,omitempty" jsonschema_description:"The name of the variable that holds the key."`
	KeyHeader   string          `json:"key_header,omitempty" jsonschema_description:"The header that takes the bare key, such as api-key. By default it goes where the protocol expects it."`
	Headers     []Header        `json:"headers,omitempty" jsonschema_description:"Sent with every request."`
	PromptCache *bool           `json:"prompt_cache,omitempty" jsonschema_description:"Whether to ask for prompt caching. It is on for openai, openrouter and api: messages."`
	Context     int             `json:"context,omitempty" jsonschema_description:"The context size, in tokens. By default it is the catalogue's, or else 128,000, or 32,768 for a local provider."`
	Price       *Price          `json:"price,omitempty" jsonschema_description:"In USD per million tokens. A cache read counts 0.1 times the input, and a write 1.25 times."`
	Effort      string          `json:"effort,omitempty" jsonschema_description:"The reasoning effort, such as low or high. It is sent as written, unless --effort is given."`
	Images      *bool           `json:"images,omitempty" jsonschema_description:"Whether its models take images. By default the catalogue decides."`
	Models      []ProviderModel `json:"models,omitempty" jsonschema_description:"What differs for single models."`
}

// ProviderModel overrides a provider's settings for one model.
type ProviderModel struct {
	Name    string `json:"name"`
	Context int    `json:"context,omitempty"`
	Price   *Price `json:"price,omitempty"`
	Effort  string `json:"effort,omitempty"`
	Images  *bool  `json:"images,omitempty"`
}

// Header is an HTTP header that a gateway needs.
type Header struct {
	Name     string `json:"name"`
	Value    string `json:"value,omitempty"`
	ValueEnv string `json:"value_env,omitempty" jsonschema_description:"The variable that holds a secret value."`
}

// Price is in USD per million tokens.
type Price struct {
	Input  *float64 `json:"input"`
	Output *float64 `json:"output"`
}
