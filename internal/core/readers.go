package core

import (
	"slices"
	"strings"
)

// Readers is a topic's interests, indexed to answer who a change is news to.
type Readers struct {
	topic     Topic
	named     map[Object][]Interest
	selectors []Interest
	// running holds the runs that were in progress at the lookup. They know more than it found.
	running map[Key]*Run
}

func indexReaders(topic Topic, interests []Interest) *Readers {
	r := &Readers{topic: topic, named: map[Object][]Interest{}}
	for _, interest := range interests {
		if interest.Subject.IsSelector() {
			r.selectors = append(r.selectors, interest)
		} else {
			r.named[interest.Subject.Object] = append(r.named[interest.Subject.Object], interest)
		}
	}
	return r
}

// Empty reports whether nobody reads the topic.
func (r *Readers) Empty() bool { return len(r.named) == 0 && len(r.selectors) == 0 }

// Expected lists, in order, the objects whose absence would be news to some reader.
func (r *Readers) Expected() []Object {
	var objects []Object
	for _, interest := range r.all() {
		if interest.Seen == nil {
			objects = append(objects, interest.Subject.Object)
		}
		for seen := range interest.Seen {
			namespace, name, _ := strings.Cut(seen, "/")
			objects = append(objects, Object{Namespace: namespace, Name: name})
		}
	}
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(objects)
}

func (r *Readers) all() []Interest {
	all := slices.Clone(r.selectors)
	for _, interests := range r.named {
		all = append(all, interests...)
	}
	return all
}

// wokenBy lists the interests that a change is news to. An object's own record counts as
// interested even before it exists, and in every deletion: it reads its object undeclared, so
// its stored interest may still say that there was none.
func (r *Readers) wokenBy(change Change) []Interest {
	var woken []Interest
	for _, interest := range slices.Concat(r.named[change.Object], r.selectors) {
		own := interest.Reader == change.Owner && !interest.Subject.IsSelector()
		if own && change.Deleted || interest.wokenBy(change) {
			woken = append(woken, interest)
		}
	}
	if r.lacksOwner(change) {
		woken = append(woken, Interest{Reader: change.Owner, Subject: Subject{Topic: r.topic, Object: change.Object}})
	}
	return woken
}

// lacksOwner reports whether an object should have a record, and no run of that has ended yet.
func (r *Readers) lacksOwner(change Change) bool {
	return change.Owner != Key{} && !slices.ContainsFunc(r.named[change.Object], func(i Interest) bool { return i.Reader == change.Owner })
}
