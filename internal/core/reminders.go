package core

import "time"

// reminder says when to look at a record's slot again.
type reminder struct {
	key Key
	at  time.Time
}

// reminders is a heap with the earliest first, so that thousands of retries, each at a time of
// its own, do not each cost a look at all the others.
type reminders []reminder

func (r *reminders) Len() int           { return len(*r) }
func (r *reminders) Less(i, j int) bool { return (*r)[i].at.Before((*r)[j].at) }
func (r *reminders) Swap(i, j int)      { (*r)[i], (*r)[j] = (*r)[j], (*r)[i] }
func (r *reminders) Push(x any)         { *r = append(*r, x.(reminder)) }

func (r *reminders) Pop() any {
	last := (*r)[len(*r)-1]
	*r = (*r)[:len(*r)-1]
	return last
}
