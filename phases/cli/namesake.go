package cli

import (
	"context"
	"fmt"

	"gh-review/phases/scope"
)

// asBranch keeps the meaning that a command line had before its command existed.
// If the line also reads as the review of a local branch of that name, it returns that review.
func asBranch(ctx context.Context, named command, args []string) (_ invocation, found bool) {
	if !named.yieldsToBranch {
		return invocation{}, false
	}
	in, err := parseAs(commands()[0], args)
	in.hint = fmt.Sprintf("Reviewing your branch %s. For the command of that name, run `gh review --%[1]s`.", named.name)
	return in, err == nil && in.options.Scope.Target.Branch == named.name && scope.IsLocalBranch(ctx, named.name)
}
