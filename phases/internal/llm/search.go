package llm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// form is a way to put a request: steps down, and a limit on the reply that is 0 for none.
type form struct {
	dialect dialect
	room    int
}

func (f form) and(other form) form { return form{f.dialect | other.dialect, lower(f.room, other.room)} }

// search looks for a form of one request that its model accepts. Only the one that is answered is
// remembered for the model, so neither a wrong guess nor one bad prompt weakens the other calls.
type search struct {
	known   form // of the model when it began
	trial   form // on top of that
	guessed bool // the trial is no step that a refusal named
	tried   []form
	first   *failure // the refusal that began it
}

// next moves on from a refusal, and reports whether anything is left to try. The
// refusal's words only pick the step: without any that help, it guesses if it may.
func (s *search) next(req, sent request, refused *failure, mayGuess bool) bool {
	if s.first == nil {
		s.first = refused
	}
	s.tried = append(s.tried, s.trial)
	base := s.trial
	if s.guessed && refused.Error() == s.first.Error() {
		base = form{} // the guess changed nothing
	}
	var candidates []form
	if room := statedRoom(refused.refusal, sent.room); room > 0 {
		candidates = append(candidates, base.and(form{room: room}))
	}
	named := -1
	if i := slices.IndexFunc(stepsDown, func(down stepDown) bool { return sent.canTake(down.step) && down.refused.MatchString(refused.refusal) }); i >= 0 {
		named = len(candidates)
		candidates = append(candidates, base.and(form{dialect: stepsDown[i].step}))
	}
	if mayGuess {
		candidates = append(candidates, guesses(req)...)
	}
	const mostTrials = 20
	i := slices.IndexFunc(candidates, func(f form) bool { return !slices.Contains(s.tried, f) })
	if i < 0 || len(s.tried) > mostTrials {
		return false
	}
	s.trial, s.guessed = candidates[i], i != named
	return true
}

// guesses changes one thing at a time, the least missed first, and at last everything.
func guesses(req request) []form {
	const smallRoom = 4096
	var forms []form
	var simplest form
	for _, guess := range []form{
		{dialect: noImages}, {dialect: noThoughts}, {dialect: oldTokenField}, {dialect: noCacheMarks | noCacheKey | anyRoute},
		{room: 4 * smallRoom}, {room: 2 * smallRoom}, {room: smallRoom}, {room: smallRoom / 2},
		{dialect: otherStreaming}, {dialect: noEffort}, {dialect: noJSONSchema}, {dialect: noJSONSchema | noFormat},
	} {
		guess.dialect &= req.possibleSteps()
		if guess.dialect != 0 || guess.room > 0 && guess.room < req.room {
			forms = append(forms, guess)
		}
		simplest.dialect |= guess.dialect &^ otherStreaming
	}
	if req.room > smallRoom {
		simplest.room = smallRoom
	}
	return append(forms, simplest, simplest.and(form{dialect: (otherStreaming | noStreamUsage) & req.model.provider.backend.steps()}))
}

// possibleSteps is those that would change what is sent.
func (r request) possibleSteps() dialect {
	steps := r.model.provider.backend.steps() &^ r.dialect
	if len(r.messages[0].images) == 0 || len(r.messages) > 1 {
		steps &^= noImages
	}
	if !slices.ContainsFunc(r.messages, func(m message) bool { return len(m.blocks) > 0 }) {
		steps &^= noThoughts
	}
	if !r.streams() {
		steps &^= noStreamUsage
	}
	return steps
}

func (r request) canTake(step dialect) bool { return r.possibleSteps().has(step) }

var number = regexp.MustCompile(`\b\d{1,3}(,\d{3})+\b|\b\d+\b`)

// statedRoom is the highest number in a refusal that could be a limit on the reply, or 0. Limits are round, unlike error codes.
func statedRoom(refusal string, asked int) int {
	const shortest = 1000
	room := 0
	for _, written := range number.FindAllString(refusal, -1) {
		n, _ := strconv.Atoi(strings.ReplaceAll(written, ",", ""))
		if isRound := n%256 == 0 || n%500 == 0; isRound && n >= shortest && n < asked {
			room = max(room, n)
		}
	}
	return room
}
