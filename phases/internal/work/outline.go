package work

// DeclarationKind is the sort of thing that a declaration names.
type DeclarationKind string

const (
	FunctionDeclaration DeclarationKind = "function"
	MethodDeclaration   DeclarationKind = "method"
	TypeDeclaration     DeclarationKind = "type"
	ValueDeclaration    DeclarationKind = "value" // a constant or a variable outside any function
	FieldDeclaration    DeclarationKind = "field"
)

// Declaration is one named thing in a source file.
type Declaration struct {
	Name      string
	Container string // the type that it belongs to, if any
	Kind      DeclarationKind
	Span      Span   // all of it, with its doc comment and annotations
	Line      int    // where its name stands
	Signature string // up to its body or value, with white space folded
	Private   bool   // the language keeps other files (in Go, other packages) from naming it
}

// FullName is the name with its container's.
func (d Declaration) FullName() string {
	if d.Container == "" {
		return d.Name
	}
	return d.Container + "." + d.Name
}

// Callable reports whether it is a function or a method.
func (d Declaration) Callable() bool {
	return d.Kind == FunctionDeclaration || d.Kind == MethodDeclaration
}

// Outline is a file's declarations in source order, a container before its members.
type Outline []Declaration

// Enclosing returns the innermost declaration that holds a line.
func (o Outline) Enclosing(line int) (Declaration, bool) {
	for i := len(o) - 1; i >= 0; i-- {
		if o[i].Span.Contains(line) {
			return o[i], true
		}
	}
	return Declaration{}, false
}
