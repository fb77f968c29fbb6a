package storetest

import (
	"fmt"

	"github.com/anishathalye/porcupine"
)

type verb string

const (
	acquireVerb verb = "acquire"
	renewVerb   verb = "renew"
	saveVerb    verb = "save"
	markVerb    verb = "mark"
	releaseVerb verb = "release"
	getVerb     verb = "get"
)

// request is one call about one record. Times are seconds after epoch, and 0 is none.
type request struct {
	verb                          verb
	token, data                   string
	fence, saves, now, until, due int64
}

// reply is what the caller learnt. If it is unknown, the call may or may not have taken effect.
type reply struct {
	unknown, refused, marked bool
	token, data              string
	fence, until, due        int64
}

// leaseState is a record as the contract describes it, with calls made one at a time.
type leaseState struct {
	token, released, data    string
	fence, saves, until, due int64
	// marked is set by a mark that the holder has not been shown.
	marked bool
}

var leaseModel = porcupine.NondeterministicModel{
	Init: func() []any { return []any{leaseState{}} },
	Step: func(state, input, output any) []any {
		s, in, out := state.(leaseState), input.(request), output.(reply)
		next, want := s.step(in)
		switch {
		case out.unknown && in.verb == acquireVerb && s.token == in.token:
			return []any{s} // A repeated claim shows the marks only to a caller that gets its reply.
		case out.unknown:
			return []any{s, next}
		case out == want:
			return []any{next}
		case in.verb == releaseVerb && s.released == in.token: // A store may recognise a repeated release.
			return []any{s}
		default:
			return nil
		}
	},
	DescribeOperation: func(input, output any) string { return fmt.Sprintf("%+v -> %+v", input, output) },
}

func (s leaseState) step(in request) (leaseState, reply) {
	switch {
	case in.verb == getVerb:
		return s, reply{token: s.token, data: s.data, fence: s.fence, until: s.until, due: s.due}
	case in.verb == markVerb:
		s.due, s.marked = in.now, true
	case in.verb == acquireVerb:
		return s.acquire(in)
	case s.token != in.token || s.fence != in.fence:
		return s, reply{refused: true}
	case in.verb == renewVerb:
		s.until = max(s.until, in.until)
	case in.verb == saveVerb && in.saves >= s.saves:
		s.data, s.saves = in.data, in.saves
	case in.verb == releaseVerb:
		next := leaseState{released: in.token, data: in.data, fence: s.fence, due: in.due}
		if s.marked {
			next.due = in.now
		}
		return next, reply{marked: s.marked}
	}
	return s, reply{}
}

func (s leaseState) acquire(in request) (leaseState, reply) {
	if s.token != in.token {
		if s.due == 0 || s.due > in.now || s.until >= in.now {
			return s, reply{refused: true}
		}
		s.token, s.fence, s.until, s.saves = in.token, s.fence+1, in.until, 0
	}
	s.marked = false
	return s, reply{fence: s.fence, data: s.data}
}
