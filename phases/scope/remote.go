package scope

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/repository"
	"github.com/cli/go-gh/v2/pkg/ssh"

	"gh-review/phases/internal/git"
	"gh-review/phases/internal/work"
)

// remotes lists the clone's remotes in the order in which gh prefers them.
func (r resolver) remotes() []string {
	if r.repo == nil {
		return nil
	}
	preference := func(remote string) int {
		if r.repo.Config("remote."+remote+".gh-resolved") != "" {
			return 3
		}
		return slices.Index([]string{"origin", "github", "upstream"}, remote)
	}
	return slices.SortedStableFunc(slices.Values(r.repo.Remotes()), func(a, b string) int { return cmp.Compare(preference(b), preference(a)) })
}

// repositoryOf reads a remote as written, and then with the user's aliases resolved.
func (r resolver) repositoryOf(ctx context.Context, remote string) (work.Repository, bool) {
	address := r.repo.Config("remote." + remote + ".url")
	if found, ok := gitHubRepository(address); ok {
		return found, true
	}
	if expanded, err := r.repo.ExpandURL(ctx, address); err == nil && expanded != address {
		return gitHubRepository(expanded)
	}
	return work.Repository{}, false
}

func gitHubRepository(address string) (work.Repository, bool) {
	if !strings.Contains(address, "://") && strings.Contains(address, ":") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	parsed, err := repository.Parse(address)
	if err != nil || !strings.Contains(address, "://") {
		return work.Repository{}, false
	}
	if !isGitHubHost(parsed.Host) && strings.HasPrefix(address, "ssh://") {
		parsed.Host = ssh.NewTranslator().Translate(&url.URL{Scheme: "ssh", Host: parsed.Host}).Hostname()
	}
	found := work.Repository{Host: auth.NormalizeHostname(parsed.Host), Owner: parsed.Owner, Name: parsed.Name}
	return found, isGitHubHost(parsed.Host) && checkRepository(found) == nil
}

func isGitHubHost(host string) bool {
	host = auth.NormalizeHostname(host)
	return host == "github.com" || slices.Contains(auth.KnownHosts(), host)
}

// repository is the one that the target, -R or the clone names. It is zero if none does.
func (r resolver) repository(ctx context.Context) (work.Repository, error) {
	if named := r.Target.Repository; named.Name != "" {
		defaultHost, _ := auth.DefaultHost()
		named.Host = cmp.Or(named.Host, defaultHost)
		return named, nil
	}
	if flag := cmp.Or(r.Repo, os.Getenv("GH_REPO")); flag != "" {
		parsed, err := repository.Parse(flag)
		if err != nil {
			return work.Repository{}, fmt.Errorf("%q is not a repository: write it as [HOST/]OWNER/REPO", flag)
		}
		named := work.Repository{Host: parsed.Host, Owner: parsed.Owner, Name: parsed.Name}
		return named, checkRepository(named)
	}
	return r.repositoryOfClone(ctx)
}

// repositoryOfClone is the one that the clone's remotes name. It is zero if none does.
func (r resolver) repositoryOfClone(ctx context.Context) (work.Repository, error) {
	for _, remote := range r.remotes() {
		if found, ok := r.repositoryOf(ctx, remote); ok {
			if owner, name, isOther := strings.Cut(r.repo.Config("remote."+remote+".gh-resolved"), "/"); isOther {
				found.Owner, found.Name = owner, name
			}
			return found, checkRepository(found)
		}
	}
	return work.Repository{}, nil
}

// remoteFor returns the clone's remote for a repository, or "".
func (r resolver) remoteFor(ctx context.Context, wanted work.Repository) string {
	for _, remote := range r.remotes() {
		if found, ok := r.repositoryOf(ctx, remote); ok && found.Host == wanted.Host && strings.EqualFold(found.FullName(), wanted.FullName()) {
			return remote
		}
	}
	return ""
}

// SourceOf is the clone's remote for a repository, or else its address.
func (p Pinned) SourceOf(ctx context.Context, repository work.Repository) git.Source {
	remote := resolver{repo: p.Repo}.remoteFor(ctx, repository)
	return git.Source{Remote: cmp.Or(remote, "https://"+repository.Host+"/"+repository.FullName()+".git"), Host: repository.Host}
}
