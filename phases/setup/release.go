package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// builtAs is [OWNER/gh-review]@VERSION in a binary that script/release built.
var builtAs string

// release is a published version of this extension. An unknown part is empty.
type release struct{ repository, version string }

// Both parts are written into a shell command.
var (
	repositoryPattern = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w-]*/gh-review$`)
	versionPattern    = regexp.MustCompile(`^\w[\w.+-]*$`)
)

func parseRelease(written string) release {
	repository, version, _ := strings.Cut(written, "@")
	return release{repository, version}
}

// findRelease takes each part from the flag, from gh's record of the installation, or from the build.
func findRelease(flag string) (release, error) {
	given, installed, built := parseRelease(flag), installedRelease(), parseRelease(builtAs)
	r := release{cmp.Or(given.repository, installed.repository, built.repository), cmp.Or(given.version, installed.version, built.version)}
	switch {
	case r.repository == "":
		return r, errors.New("the workflow installs a published release, and this build knows of none: push this project to " +
			"a repository named gh-review, push a tag such as v1.0.0 to publish it, and add --extension OWNER/gh-review@v1.0.0")
	case !repositoryPattern.MatchString(r.repository):
		return r, fmt.Errorf("%q is not a repository of this extension: use --extension OWNER/gh-review@VERSION", r.repository)
	case !versionPattern.MatchString(r.version):
		return r, fmt.Errorf("the workflow pins a release, so it needs that release's tag: use --extension %s@VERSION", r.repository)
	}
	return r, nil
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
