package core

import "time"

// timetable holds the moments at which an invocation changes its behaviour.
type timetable struct {
	start time.Time
	// stay ends the waiting for short delays, and lastStart the starting of runs.
	stay, lastStart time.Time
	// cancel ends the runs, in time for their records to be released.
	cancel time.Time
	// From handover on, a lingering feed expects the next tick; at lingerEnd it gives up.
	handover, lingerEnd time.Time
}

const longestInvocation = 15 * time.Minute

func newTimetable(start, deadline time.Time, stay time.Duration) timetable {
	if deadline.IsZero() {
		deadline = start.Add(longestInvocation)
	}
	margin := min(deadline.Sub(start)/6, 30*time.Second)
	lastStart := deadline.Add(-2 * margin)
	return timetable{
		start:     start,
		stay:      earliest(start.Add(stay), lastStart),
		lastStart: lastStart,
		cancel:    deadline.Add(-margin),
		handover:  start.Add(Tick - 5*time.Second),
		lingerEnd: earliest(start.Add(2*Tick), lastStart),
	}
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
