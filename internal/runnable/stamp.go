package runnable

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

// demand is what a Runnable asks for.
type demand struct {
	digest, rerun string
	retries       int
}

type action int

const (
	keep action = iota
	// stampNew creates a run at once.
	stampNew
	// repeat creates a run like the current one, after a back-off.
	repeat
)

func decide(current *run, want demand) action {
	switch {
	case current == nil, current.Digest != want.digest, want.rerun != "" && want.rerun != current.Rerun:
		return stampNew
	case current.Fate == deleted && current.Verdict.pending():
		return repeat
	case current.Fate == inferred: // Nothing shows how many retries it has had.
		return keep
	case current.Verdict.failed() && current.Verdict.final() && current.Repeats-current.Replaced < want.retries:
		return repeat
	default:
		return keep
	}
}

func (p *pass) demand() (demand, error) {
	want := demand{digest: p.rendered.digest, rerun: p.runnable.Annotations[annotationRerun]}
	const maxRerun = 253
	if len(want.rerun) > maxRerun {
		return want, fmt.Errorf("the annotation %s has over %d bytes: give a short value, such as the time", annotationRerun, maxRerun)
	}
	if text, set := p.runnable.Annotations[annotationRetries]; set {
		var err error
		if want.retries, err = strconv.Atoi(text); err != nil || want.retries < 0 {
			return want, fmt.Errorf("the annotation %s is %.40q: give a whole number, such as \"3\"", annotationRetries, text)
		}
	}
	return want, nil
}

func (p *pass) stampIfDue(ctx context.Context) error {
	want, err := p.demand()
	if err != nil {
		return p.unstampable(err)
	}
	if p.memory.isPast(want) {
		return wentBack()
	}
	current, action := p.memory.Current, decide(p.memory.Current, want)
	if action == keep || action == repeat && p.backOff() {
		return nil
	}
	next := run{position: position{Sequence: 1}, Digest: want.digest, Rerun: want.rerun}
	if current != nil {
		next.Sequence = current.Sequence + 1
	}
	if action == repeat {
		next.Repeats, next.Replaced = current.Repeats+1, current.Replaced
		if current.Verdict.pending() {
			next.Replaced++
		}
	}
	next.runRef = runRef{kindOf(p.rendered.object), runName(p.rendered.object, p.runnable.UID, next.Sequence)}
	return p.stamp(ctx, next)
}

// backOff reports whether it is too early to repeat the current run, and then asks to be called in time.
func (p *pass) backOff() bool {
	if p.memory.RepeatAt.IsZero() {
		p.memory.RepeatAt = time.Now().Add(core.Backoff(p.memory.Current.Repeats + 1))
	}
	wait := time.Until(p.memory.RepeatAt)
	if wait > 0 {
		p.next = core.After(wait)
	}
	return wait > 0
}

// stamp records the intent, and then creates the run.
func (p *pass) stamp(ctx context.Context, next run) error {
	owner, err := p.OwnerReference(ctx, p.runnable)
	if err != nil {
		return err
	}
	if err := p.Declare(ctx, p.refOf(next.runRef)); err != nil {
		return err
	}
	p.memory.Intent = &intent{Run: next, Version: p.listedAt}
	if err := p.state.Save(ctx); err != nil {
		p.memory.Intent = nil
		return err
	}
	object := mark(p.rendered.object, next, p.template.Name, owner)
	if p.rendered.sensitive {
		markSensitive(object)
	}
	created, err := cluster.Create(ctx, p.account, next.watched(), object, cluster.FieldManager)
	if err != nil {
		if isRefusal(err) {
			p.memory.Intent = nil
		}
		return p.rejected(p.explainRefusal(err))
	}
	next.UID, next.Created, next.Verdict = created.GetUID(), created.GetCreationTimestamp().UTC(), judge(created)
	p.memory.Intent = nil
	p.makeCurrent(next)
	p.sight(created)
	p.Knows(next.watched(), created)
	p.Count("stamped")
	p.tell(ctx, "StampedObjectApplied", fmt.Sprintf("Created object [%s]", p.qualified(ctx, next.runRef)))
	return nil
}

func (p *pass) makeCurrent(r run) {
	if previous := p.memory.Current; previous != nil {
		p.memory.Followed = append(p.memory.Followed, previous.runRef)
	}
	p.memory.Current, p.memory.SeenAt = &r, p.listedAt
	p.memory.RepeatAt, p.memory.LostGeneration, p.memory.LostVerdict = time.Time{}, 0, verdict{}
}

// isRefusal reports whether a failed create certainly created nothing. If the name was taken by
// this very run, sent by an earlier holder, the next pass finds it by its sequence number.
func isRefusal(err error) bool {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	return errors.Is(err, cluster.ErrNoKind) || answered && status.ErrStatus.Code < http.StatusInternalServerError
}

func (p *pass) explainRefusal(err error) error {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case apierrors.IsAlreadyExists(err) && p.rendered.object.GetName() != "":
		return fmt.Errorf("%w: delete it, or use generateName in the template", err)
	case answered && isSecret(p.selected):
		return fmt.Errorf("the API server answered %d %s; its message is withheld, since it may quote the selected Secret",
			status.ErrStatus.Code, status.ErrStatus.Reason)
	default:
		return err
	}
}
