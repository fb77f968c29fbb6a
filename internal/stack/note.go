package stack

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/stack/engine"
	"github.com/lullops/lull/internal/stack/provider"
	"github.com/lullops/lull/internal/stack/rules"
)

// note is how a Job ended.
type note struct {
	UID   string `json:"uid"`
	Spent bool   `json:"spent,omitempty"`
	// Token and Hash are the tag's, for a Job whose UID never reached the journal.
	Token string `json:"token,omitempty"`
	Hash  string `json:"hash,omitempty"`
}

// remains implements feed.Remains.
func remains(_ context.Context, _ *cluster.Client, job *unstructured.Unstructured) (string, error) {
	encoded, err := format.Encode(format.Note, noteOf(job))
	return string(encoded), err
}

func noteOf(job *unstructured.Unstructured) note {
	tag := provider.ClaimedTag(job)
	return note{
		UID: string(job.GetUID()), Spent: rules.IsSpent(job), Token: cluster.Truncate(tag.Token, 64), Hash: cluster.Truncate(tag.Hash, 64),
	}
}

// awaited is a Job whose end is not on record.
type awaited struct {
	id engine.Identity
	// uid is empty if the create got no answer, and then the Job is known by its token.
	uid, token string
	// since is a resourceVersion from before the create, if one is known.
	since string
}

func (a awaited) isMetBy(n note) bool {
	if a.uid == "" {
		return n.Token == a.token
	}
	return n.UID == a.uid
}

func watchedWhole(id engine.Identity) cluster.Ref {
	ref := provider.Ref(id)
	ref.Kind.Label = provider.LabelStack
	return ref
}

// noteOn says how a Job ended, as the feed has just seen it or the API server remembers. Otherwise it is zero.
func (p *pass) noteOn(ctx context.Context, job awaited) note {
	text, _ := p.Cause(watchedWhole(job.id))
	if n, err := format.Decode[note](format.Note, "the note", []byte(text)); err == nil && job.isMetBy(n) {
		return n
	}
	n, err := p.trace(ctx, job)
	if err != nil {
		p.Log.Warn("Job not traced", "job", job.id.Name, "error", err)
		p.children.expiry.untraced = true
	}
	return n
}
