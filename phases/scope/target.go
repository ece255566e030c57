package scope

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"gh-review/phases/internal/work"
)

var (
	numberTarget = regexp.MustCompile(`^(?i:PR ?)?#?(\d+)$`)
	repoTarget   = regexp.MustCompile(`^(?:([\w.-]+)/)?([\w.-]+)/([\w.-]+)#(\d+)$`)
	pullPath     = regexp.MustCompile(`^/([\w.-]+)/([\w.-]+)/pull/(\d+)(?:\.diff|\.patch|/.*)?$`)
	bareURL      = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+/[\w.-]+/[\w.-]+/pull/\d+`)
)

// ParseTarget reads any spelling of a target.
func ParseTarget(text string) (work.Target, error) {
	text = strings.TrimSpace(text)
	if bareURL.MatchString(text) {
		text = "https://" + text
	}
	if m := numberTarget.FindStringSubmatch(text); m != nil {
		return pullRequestTarget(work.Repository{}, m[1])
	}
	if m := repoTarget.FindStringSubmatch(text); m != nil {
		return pullRequestTarget(work.Repository{Host: strings.ToLower(m[1]), Owner: m[2], Name: m[3]}, m[4])
	}
	if strings.Contains(text, "://") {
		return parseURL(text)
	}
	if strings.HasPrefix(text, "-") || strings.ContainsAny(text, " ~^?*[\\") || strings.Contains(text, "..") {
		return work.Target{}, fmt.Errorf("%q is not a pull request or a branch: use --commit for one commit, or --base for a range", text)
	}
	// The full name is the way to mean a branch that is called like a number.
	return work.Target{Branch: strings.TrimPrefix(text, localBranches)}, nil
}

func parseURL(text string) (work.Target, error) {
	if link, err := url.Parse(text); err == nil && link.Hostname() != "" {
		if m := pullPath.FindStringSubmatch(link.Path); m != nil {
			host := strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(link.Host), ":443"), "www.")
			return pullRequestTarget(work.Repository{Host: host, Owner: m[1], Name: m[2]}, m[3])
		}
	}
	return work.Target{}, fmt.Errorf("%q is not a pull request's URL: it should look like https://github.com/OWNER/REPO/pull/123", text)
}

func pullRequestTarget(repo work.Repository, digits string) (work.Target, error) {
	number, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || number == 0 {
		return work.Target{}, fmt.Errorf("%s is not a pull request number: see `gh pr list`, or use --commit for a commit", digits)
	}
	if err := checkRepository(repo); err != nil {
		return work.Target{}, err
	}
	return work.Target{Repository: repo, Number: int(number)}, nil
}

// checkRepository refuses names that would leave their folder in the cache or the store.
func checkRepository(repo work.Repository) error {
	for _, part := range []string{repo.Host, repo.Owner, repo.Name} {
		if part == "." || part == ".." || strings.ContainsAny(part, `/\`) {
			return fmt.Errorf("%q is not a repository: write it as OWNER/REPO", repo.FullName())
		}
	}
	return nil
}
