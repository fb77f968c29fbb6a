package simulation

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/lullops/lull/internal/core"
)

const (
	// polled is the secret whose events may be lost, so its readers also refresh. No other reader
	// does, since that would hide a lost mark.
	polled  = "polled"
	refresh = 3 * time.Minute
)

var (
	stateEffects   = []string{"stamp", "apply"}
	journalEffects = []string{"create", "delete"}
	errConflict    = errors.New("the target has changed")
)

// memory is a Thing's state.
type memory struct {
	UID int
	// Serial rises with each intent.
	Serial  int
	Intents map[string]intent
}

// intent announces an effect for one generation. If it is not Done, the outcome is unknown, and
// the effect is not repeated.
type intent struct {
	UID, Generation int
	Done            bool
}

// visit is one run of the model reconciler, which keeps the rules that the real ones keep.
type visit struct {
	*process
	run     *core.Run
	cluster *cluster
	thing   object
}

func (p *process) Reconcile(ctx context.Context, run *core.Run) (core.Next, error) {
	v := &visit{process: p, run: run, cluster: p.world.clusters[run.Key.Cluster]}
	p.note(run.Key, "runs: recovered %t, causes %v", run.Recovered, run.Causes())
	if run.Recovered {
		p.count("recovery")
		p.recovering()
	}
	var before target
	err := v.ask(ctx, func() { v.thing, before = v.cluster.objects[things][run.Key.Name], v.cluster.targets[run.Key.Name] })
	if err != nil {
		return core.Next{}, err
	}
	run.Saw(v.cluster.subject(things, run.Key.Name), v.thing.seen())
	if !v.thing.exists() {
		return core.Retire(), core.EraseJournal(ctx, run)
	}
	if err := v.sync(ctx, before); err != nil {
		return core.Next{}, err
	}
	if err := v.actOnState(ctx); err != nil {
		return core.Next{}, err
	}
	if err := v.actOnJournal(ctx); err != nil || v.thing.secret != polled {
		return core.Next{}, err
	}
	return core.After(refresh), nil
}

func (v *visit) ask(ctx context.Context, do func()) error { return v.reach(ctx, v.cluster, do) }

func (v *visit) sync(ctx context.Context, before target) (err error) {
	out := output{uid: v.thing.uid, generation: v.thing.generation, source: v.thing.source}
	if err := v.readSources(ctx, &out); err != nil {
		return err
	}
	if out.secretVersion, err = v.readSecret(ctx); err != nil || out == before.output {
		return err
	}
	var conflict error
	err = v.ask(ctx, func() {
		if v.cluster.targets[v.thing.name] != before {
			conflict = errConflict
			return
		}
		v.note(v.run.Key, "writes %+v", out)
		v.checkOutput(v.run.Key, before.output, out)
		v.cluster.targets[v.thing.name] = target{output: out, revision: before.revision + 1}
	})
	return errors.Join(err, conflict)
}

func (v *visit) readSources(ctx context.Context, out *output) error {
	subject := v.cluster.subject(sources, v.thing.source)
	if subject.IsSelector() {
		subject.Selector = "chosen"
	}
	if err := v.run.Watch(ctx, subject); err != nil {
		return err
	}
	if subject.IsSelector() {
		var chosen core.Versions
		err := v.ask(ctx, func() { chosen = v.cluster.selection() })
		if err == nil {
			out.selection = fmt.Sprint(chosen)
			v.run.Saw(subject, chosen)
		}
		return err
	}
	source, err := v.shared.Get(ctx, subject, v.run.Fresh(subject), func(ctx context.Context) (found object, err error) {
		err = v.ask(ctx, func() { found = v.cluster.objects[sources][v.thing.source] })
		return found, err
	})
	if err == nil {
		out.sourceVersion = source.version
		v.run.Saw(subject, source.seen())
	}
	return err
}

func (v *visit) readSecret(ctx context.Context) (version int, err error) {
	subject := core.Subject{Topic: secrets, Object: core.Object{Name: v.thing.secret}}
	if err := v.run.Watch(ctx, subject); err != nil {
		return 0, err
	}
	secret, err := v.shared.Get(ctx, subject, v.run.Fresh(subject), func(ctx context.Context) (found object, err error) {
		v.count("read of a secret")
		err = v.reach(ctx, nil, func() { found.version = v.world.secrets[v.thing.secret] })
		return found, err
	})
	if err == nil {
		v.run.Saw(subject, core.Versions{subject.Object.String(): strconv.Itoa(secret.version)})
	}
	return secret.version, err
}

func (v *visit) actOnState(ctx context.Context) error {
	if owner := v.run.StateOwner(); owner != "" && owner != strconv.Itoa(v.thing.uid) {
		v.count("recreation")
	}
	state, err := core.OpenState[memory](v.run, strconv.Itoa(v.thing.uid))
	if err != nil {
		return err
	}
	if !state.Found {
		state.Value = memory{UID: v.thing.uid, Intents: map[string]intent{}}
	}
	v.checkInheritance(v.run.Key, v.thing.uid, state.Value.Intents)
	for _, name := range stateEffects {
		if state.Value.Intents[name].Generation >= v.thing.generation {
			continue
		}
		state.Value.Serial++
		state.Value.Intents[name] = v.intent(false)
		if err := state.Save(ctx); err != nil {
			return err
		}
		if err := v.perform(ctx, name); err != nil {
			return err
		}
		state.Value.Intents[name] = v.intent(true)
	}
	return nil
}

func (v *visit) actOnJournal(ctx context.Context) error {
	journal, intents, err := core.OpenJournal[intent](ctx, v.run, strconv.Itoa(v.thing.uid))
	if err != nil {
		return err
	}
	v.checkInheritance(v.run.Key, v.thing.uid, intents)
	for _, name := range journalEffects {
		if intents[name].Generation >= v.thing.generation {
			continue
		}
		if err := journal.Commit(ctx, map[string]intent{name: v.intent(false)}); err != nil {
			return err
		}
		if err := v.perform(ctx, name); err != nil {
			return err
		}
		if err := journal.Commit(ctx, map[string]intent{name: v.intent(true)}); err != nil {
			return err
		}
	}
	return nil
}

func (v *visit) intent(done bool) intent {
	return intent{UID: v.thing.uid, Generation: v.thing.generation, Done: done}
}

func (v *visit) perform(ctx context.Context, name string) error {
	return v.ask(ctx, func() {
		e := effect{key: v.run.Key, uid: v.thing.uid, generation: v.thing.generation, name: name}
		v.world.effects[e]++
		v.count("effect")
		v.note(e.key, "performs %+v", e)
		v.checkOnce(e)
	})
}
