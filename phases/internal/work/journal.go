package work

import (
	"slices"

	"gh-review/schema"
)

// Journal is a target's events, oldest first.
type Journal []schema.Event

// Records returns the stored reviews, oldest first.
func (j Journal) Records() []schema.Record {
	var records []schema.Record
	for _, event := range j {
		if event.Reviewed != nil {
			records = append(records, *event.Reviewed)
		}
	}
	return records
}

// Interrupted returns the subject of a run that began after the last stored review and did not end.
func (j Journal) Interrupted() (schema.Subject, bool) {
	for _, event := range slices.Backward(j) {
		if event.Started != nil || event.Reviewed != nil {
			return event.Subject, event.Started != nil
		}
	}
	return schema.Subject{}, false
}

// Latest returns the newest stored review.
func (j Journal) Latest() (schema.Record, bool) {
	if records := j.Records(); len(records) > 0 {
		return records[len(records)-1], true
	}
	return schema.Record{}, false
}

// LatestFix returns the fix loop's last state.
func (j Journal) LatestFix() (schema.FixState, bool) {
	for _, event := range slices.Backward(j) {
		if event.Fix != nil {
			return *event.Fix, true
		}
	}
	return schema.FixState{}, false
}
