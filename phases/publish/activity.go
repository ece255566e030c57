package publish

import (
	"slices"

	"gh-review/phases/internal/github"
	"gh-review/schema"
)

// Activity returns the newest review that the viewer or Actions posted with this program,
// and the number of their open threads in which a person has the last word.
func Activity(pr github.Listed) (newest *schema.Posted, unanswered int) {
	for _, thread := range pr.Threads {
		_, _, ours := readMarker[findingMarker](countingActions(thread.First))
		if ours && !thread.Resolved && awaitsAnswer(thread.Last) {
			unanswered++
		}
	}
	for _, review := range slices.Backward(pr.Reviews) {
		marker, _, ours := readMarker[reviewMarker](countingActions(review))
		if !ours || review.State == github.Pending {
			continue
		}
		newest = &schema.Posted{By: review.Author.Login, URL: review.URL, Current: marker.Head == pr.Head, Dismissed: review.State == github.Dismissed}
		if slices.Contains(schema.NoVerdict.JSONSchema().Enum, any(string(marker.Verdict))) {
			newest.Said = marker.Verdict
		}
		break
	}
	return newest, unanswered
}

// awaitsAnswer reports whether a person has replied since the last answer or command.
func awaitsAnswer(posts []github.Message) bool {
	for _, post := range slices.Backward(posts) {
		if isCommand(post) || hasMarker(post.Body) {
			return false
		}
		if isVisible(post) && !post.Author.IsBot() {
			return true
		}
	}
	return false
}

// countingActions lets the marker of a post by Actions be read.
func countingActions(post github.Message) github.Message {
	post.Mine = post.Mine || post.Author.Login == "github-actions"
	return post
}
