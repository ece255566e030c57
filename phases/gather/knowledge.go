package gather

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"gh-review/phases/internal/config"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// knowledge picks from the workspace's knowledge base what concerns this repository and these files.
func knowledge(ctx context.Context, from Sources, files []work.File) ([]work.Rule, error) {
	if from.Workspace == "" || !from.Settings.UsesKnowledgeBase() {
		return nil, nil
	}
	workspace := config.Folder(from.Workspace)
	notes := func(dir string) []string {
		return slices.DeleteFunc(workspace.Under(".agents/"+dir), func(name string) bool { return path.Ext(name) != ".md" })
	}
	own := slices.DeleteFunc(notes("_repos"), func(name string) bool { return !strings.EqualFold(stem(name), from.Repo) })
	domains, indexes := notes("_domains"), notes("_indexes")
	texts, err := workspace.Read(ctx, slices.Concat(own, domains, indexes, []string{config.AgentsFile})...)
	if err != nil {
		return nil, err
	}

	var rules []work.Rule
	add := func(name string, paths []string) {
		rules = append(rules, work.Rule{Rule: schema.Rule{Source: name, Kind: schema.WorkspaceRule, Files: paths}, Text: texts[name]})
	}
	all := foldersOf(files)["."]
	about := linesNaming(from.Repo, texts[config.AgentsFile])
	for _, name := range own {
		add(name, all)
		about += linesNaming("domain", texts[name])
	}
	for _, name := range domainsOf(from.Repo, about, domains, texts) {
		add(name, all)
	}
	for _, name := range indexes {
		add(name, pathsWhere(files, func(f work.File) bool { return indexConcerns(stem(name), f) }))
	}
	add(config.AgentsFile, all)
	rules, err = withImports(ctx, workspace, rules)
	for i := range rules {
		rules[i].Source = "workspace:" + rules[i].Source
	}
	return rules, err
}

// domainsOf prefers the domains that the repository is filed under to those that merely mention it.
func domainsOf(repo, about string, domains []string, texts map[string]string) []string {
	if filed := slices.DeleteFunc(slices.Clone(domains), func(name string) bool { return linesNaming(stem(name), about) == "" }); len(filed) > 0 {
		return filed
	}
	return slices.DeleteFunc(slices.Clone(domains), func(name string) bool { return linesNaming(repo, texts[name]) == "" })
}

func indexConcerns(index string, file work.File) bool {
	switch {
	case strings.Contains(index, "database"):
		return database.fits(file)
	case strings.Contains(index, "data-source"), strings.Contains(index, "api"):
		return consumers.fits(file) || backend.fits(file) || callsOut.fits(file)
	}
	return false
}

// linesNaming returns the lines that hold a whole name: shop, but not shop-admin.
func linesNaming(name, text string) string {
	line := regexp.MustCompile(`(?im)^(.*[^\w\n-])?` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `([^\w\n-].*)?$\n?`)
	return strings.Join(line.FindAllString(text, -1), "\n")
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
