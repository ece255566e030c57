package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/repository"
	"go.yaml.in/yaml/v3"

	"gh-review/phases/internal/git"
)

// builtAs is [OWNER/gh-review]@VERSION in a binary that script/release built.
var builtAs string

// builtFrom is the commit of a binary that script/install built.
var builtFrom string

// release is a published version of this extension, or a commit of its source. An unknown part is empty.
type release struct{ repository, version string }

// Both parts are written into a shell command.
var (
	repositoryPattern = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w-]*/[\w.-]+$`)
	versionPattern    = regexp.MustCompile(`^\w[\w.+-]*$`)
	commitPattern     = regexp.MustCompile(`^[0-9a-f]{40}$`)
	shortCommit       = regexp.MustCompile(`^[0-9a-f]{7,39}$`)
)

func parseRelease(written string) release {
	repository, version, _ := strings.Cut(written, "@")
	return release{repository, version}
}

func (r release) isCommit() bool { return commitPattern.MatchString(r.version) }

func (r release) url() string {
	if strings.Count(r.repository, "/") == 1 {
		return "https://github.com/" + r.repository + ".git"
	}
	return "https://" + r.repository + ".git"
}

// findRelease takes each part from the flag, from gh's record of the installation, from the build, or from its source.
func findRelease(ctx context.Context, flag string, warn func(string)) (release, error) {
	source, pushed := sourceRelease(ctx)
	var r release
	for _, known := range []release{parseRelease(flag), installedRelease(), parseRelease(builtAs), source} {
		r = release{cmp.Or(r.repository, known.repository), cmp.Or(r.version, known.version)}
	}
	switch {
	case r.repository == "":
		return r, errors.New("the workflow installs a release or builds a commit from GitHub, and this build knows of none: run script/install " +
			"in a clone whose origin is on GitHub, or add --extension OWNER/gh-review@v1.0.0 (a release's tag, or a full commit id)")
	case shortCommit.MatchString(r.version) && strings.ContainsAny(r.version, "abcdef"):
		return r, fmt.Errorf("%s is part of a commit id, and GitHub needs all 40 characters: `git rev-parse %[1]s` prints them", r.version)
	case !repositoryPattern.MatchString(r.repository), !r.isCommit() && !strings.HasSuffix(r.repository, "/gh-review"):
		return r, fmt.Errorf("%q is not a repository of this extension: use --extension OWNER/gh-review@VERSION", r.repository)
	case !versionPattern.MatchString(r.version):
		return r, fmt.Errorf("the workflow pins a release, so it needs that release's tag: use --extension %s@VERSION", r.repository)
	case r == source && !pushed:
		warn(fmt.Sprintf("Commit %.7s is on no branch of %s yet. Push it, or the workflow cannot build it.", r.version, r.repository))
	}
	return r, nil
}

// sourceRelease is the commit that this binary was built from, and the origin of the clone that it lies in.
func sourceRelease(ctx context.Context) (r release, pushed bool) {
	commit := cmp.Or(builtFrom, stampedCommit())
	binary, err := os.Executable()
	if err != nil || commit == "" {
		return r, false
	}
	clone, err := git.Open(ctx, filepath.Dir(binary))
	if err != nil {
		return r, false
	}
	// A binary that was copied may lie in any other clone.
	if r.version, _ = clone.Commit(ctx, commit); r.version == "" {
		return r, false
	}
	address := clone.Config("remote.origin.url")
	origin, err := repository.Parse(address)
	if err == nil && strings.Contains(address, ":") && auth.NormalizeHostname(origin.Host) == "github.com" {
		r.repository = origin.Owner + "/" + origin.Name
	}
	return r, clone.WasPushed(ctx, "origin", r.version)
}

// stampedCommit is what a plain `go build` records.
func stampedCommit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return ""
}

// installedRelease reads the manifest that gh leaves beside a binary that it downloaded.
func installedRelease() release {
	binary, err := os.Executable()
	if err != nil {
		return release{}
	}
	var manifest struct{ Host, Owner, Name, Tag string }
	data, err := os.ReadFile(filepath.Join(filepath.Dir(binary), "manifest.yml"))
	if err != nil || yaml.Unmarshal(data, &manifest) != nil || manifest.Owner == "" {
		return release{}
	}
	return release{strings.TrimPrefix(manifest.Host+"/", "github.com/") + manifest.Owner + "/" + manifest.Name, manifest.Tag}
}
