package git

import (
	"context"
	"strings"
)

// Attribute is one attribute of one path.
type Attribute struct {
	Path, Name string
}

// Attributes returns what a revision says of the paths: "set", "unset" or a value, and nothing where it is silent.
// It asks in a scratch repository, where the user's info/attributes has no say.
func (r *Repo) Attributes(ctx context.Context, revision string, paths []string, names ...string) (map[Attribute]string, error) {
	return temporary(func(dir string) (map[Attribute]string, error) {
		scratch, err := r.borrow(ctx, dir)
		if err != nil {
			return nil, err
		}
		if err := scratch.git("read-tree", revision).run(ctx); err != nil {
			return nil, err
		}
		return attributes(ctx, scratch.checkAttr(paths, append([]string{"--cached"}, names...)...))
	})
}

func (r *Repo) checkAttr(paths []string, args ...string) command {
	return r.git(append([]string{"check-attr", "-z", "--stdin"}, args...)...).input(terminated(paths))
}

func attributes(ctx context.Context, check command) (map[Attribute]string, error) {
	fields, err := check.fields(ctx)
	values := map[Attribute]string{}
	for i := 0; i+2 < len(fields); i += 3 {
		if value := fields[i+2]; value != "unspecified" {
			values[Attribute{fields[i], fields[i+1]}] = value
		}
	}
	return values, err
}

// terminated writes paths as git's -z reads them.
func terminated(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}
