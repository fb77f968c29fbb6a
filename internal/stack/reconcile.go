package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	api "github.com/lullops/lull/api/stack/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/identity"
	"github.com/lullops/lull/internal/stack/engine"
	"github.com/lullops/lull/internal/stack/program"
	"github.com/lullops/lull/internal/stack/provider"
)

const (
	// concurrency is how many nodes of one Stack move at once.
	concurrency = 16
	// maxWindDown is the time left for the calls under way, and for the status.
	maxWindDown = 30 * time.Second
)

// Reasons for which a Stack stalls before the engine runs.
const (
	reasonServiceAccount = "ServiceAccountUnavailable"
	reasonJournalLost    = "JournalLost"
)

// reconciler is shared by the Stacks of one invocation.
type reconciler struct {
	tokens identity.Tokens
}

// pass is one reconciliation. Its steps fill in its fields from top to bottom.
type pass struct {
	*cluster.Visit
	tokens *identity.Tokens
	stack  *api.Stack

	journal  *core.Journal[engine.Entry]
	engine   engine.Engine[program.Manifest]
	program  *program.Program
	children *children
	provider *provider.Provider
	// rebuilt says that the engine's entries came from the marks on the objects.
	rebuilt bool
	// result is nil if the pass did not get as far as running the engine.
	result *engine.Result
}

func (r *reconciler) reconcile(ctx context.Context, visit *cluster.Visit) (core.Next, error) {
	stack, err := cluster.Self[api.Stack](ctx, visit)
	switch {
	case err != nil:
		return core.Next{}, err
	case stack == nil:
		return core.Retire(), core.EraseJournal(ctx, visit.Run)
	}
	p := &pass{Visit: visit, tokens: &r.tokens, stack: stack}
	if p.deleting() && !p.held() {
		return core.WaitForChange(), nil
	}

	failure := p.advance(ctx)
	if cluster.Interrupted(ctx, failure) {
		return core.Next{}, errors.Join(failure, ctx.Err())
	}
	p.tellDeeds(ctx)
	if p.deleting() && failure == nil && p.result.State == engine.Ready {
		return core.WaitForChange(), p.SetFinalizer(ctx, stacks, stack, api.Finalizer, false)
	}
	if err := errors.Join(p.report(ctx, failure), failure); err != nil {
		return core.Next{}, err
	}
	return nextAfter(*p.result), nil
}

func nextAfter(result engine.Result) core.Next {
	switch {
	case result.Again:
		return core.After(0)
	case !result.WakeAt.IsZero():
		return core.After(time.Until(result.WakeAt))
	default:
		return core.WaitForChange()
	}
}

func (p *pass) deleting() bool   { return p.stack.DeletionTimestamp != nil }
func (p *pass) previewing() bool { return p.stack.Spec.Preview && !p.deleting() }

// held reports whether the Stack has its finalizer, without which it has never made an object.
func (p *pass) held() bool { return slices.Contains(p.stack.Finalizers, api.Finalizer) }

func (p *pass) advance(ctx context.Context) error {
	for _, step := range []func(context.Context) error{
		p.openJournal, p.compile, p.followNamespace, p.assumeAccount, p.rebuildJournal, p.watchChildren, p.prepare, p.runEngine,
	} {
		if err := step(ctx); err != nil || p.result != nil {
			return err
		}
	}
	return nil
}

func (p *pass) openJournal(ctx context.Context) error {
	journal, entries, err := core.OpenJournal[engine.Entry](ctx, p.Run, string(p.stack.UID))
	if err != nil {
		return err
	}
	p.journal, p.engine.Entries, p.engine.Concurrency = journal, entries, concurrency
	if !p.previewing() {
		p.engine.Store = journal
	}
	if deadline, set := ctx.Deadline(); set {
		p.engine.Deadline = deadline.Add(-min(time.Until(deadline)/4, maxWindDown))
	}
	return nil
}

func (p *pass) compile(ctx context.Context) (err error) {
	p.program, err = program.Compile(ctx, p.stack, p.Client)
	p.engine.Program = p.program
	return err
}

func (p *pass) assumeAccount(ctx context.Context) error {
	client, err := p.accountClient(ctx)
	if err != nil {
		return p.withoutAccount(err)
	}
	p.children = newChildren(p.Visit)
	p.provider = &provider.Provider{Account: client, StackUID: p.stack.UID, Observer: p.children, Preview: p.previewing()}
	if !p.deleting() { // A deletion reads no values, and must not trip over a template's version.
		for _, target := range p.program.Targets() {
			p.provider.Prefer(target.Kind, target.Identity)
		}
	}
	p.engine.Provider, p.engine.MayRepeat, p.engine.Position = p.provider, p.children.mayRepeat, p.position
	return nil
}

func (p *pass) accountClient(ctx context.Context) (*cluster.Client, error) {
	account, err := identity.Account(ctx, p.Visit, p.stack.Namespace, cmp.Or(p.stack.Spec.ServiceAccountName, "default"))
	if err != nil {
		return nil, err
	}
	return p.tokens.Client(ctx, p.Client, account, identity.MinLifetime)
}

// prepare puts on the Stack what must be there before its first object is.
func (p *pass) prepare(ctx context.Context) error {
	if p.deleting() {
		return nil
	}
	if before := p.stack.Status; before.Salt == "" && p.program.NeedsSalt() {
		after := before
		after.Salt = rand.Text()
		if err := cluster.SetStatus(ctx, p.Visit, p.stack, before, after); err != nil {
			return err
		}
		p.stack.Status = after
	}
	p.program.Salt = p.stack.Status.Salt
	if p.previewing() {
		return nil
	}
	return p.SetFinalizer(ctx, stacks, p.stack, api.Finalizer, true)
}

func (p *pass) runEngine(ctx context.Context) error {
	run := p.engine.Apply
	switch {
	case p.deleting():
		run = p.engine.Destroy
	case p.previewing():
		run = p.engine.Preview
	}
	result, err := run(ctx, p.program.Spec)
	p.result = &result
	return err
}

// stall is a failure outside the engine that somebody has to mend.
type stall struct {
	error
	reason string
}

func stalled(reason, format string, args ...any) error {
	return stall{fmt.Errorf(format, args...), reason}
}

func (s stall) Unwrap() error { return s.error }
