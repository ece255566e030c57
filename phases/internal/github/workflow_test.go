package github

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// The workflow's one REST request is that of CanWrite.
func TestTheWorkflowsQueryFitsGitHubsPublishedSchema(t *testing.T) {
	specs := os.Getenv("GH_REVIEW_TEST_SPECS")
	if specs == "" && os.Getenv("CI") != "true" {
		t.Skip("needs GH_REVIEW_TEST_SPECS")
	}
	spec, err := gqlparser.LoadSchema(&ast.Source{Input: string(readFile(t, filepath.Join(specs, "node_modules/@octokit/graphql-schema/schema.graphql")))})
	if err != nil {
		t.Fatal(err)
	}
	queries := regexp.MustCompile(`'(query \w[^']*)'`).FindAllSubmatch(readFile(t, "../../setup/workflow.yml"), -1)
	if len(queries) == 0 {
		t.Fatal("the workflow has no query")
	}
	for _, query := range queries {
		if _, errs := gqlparser.LoadQueryWithRules(spec, string(query[1]), nil); len(errs) > 0 {
			t.Error(errs)
		}
	}
}
