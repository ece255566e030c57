package scope

import "context"

// Untouched returns those of the files that are as an earlier head had them, or may be.
func (p Pinned) Untouched(ctx context.Context, head string, paths []string) map[string]bool {
	if len(paths) == 0 {
		return nil
	}
	before, now := p.ReadAt(ctx, head, paths), p.ReadAt(ctx, p.Subject.Head, paths)
	untouched := map[string]bool{}
	for _, path := range paths {
		untouched[path] = before == nil || before[path] == now[path]
	}
	return untouched
}
