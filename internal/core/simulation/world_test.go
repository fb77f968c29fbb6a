package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/lullops/lull/internal/core"
)

// The kinds of a model cluster. A Thing reads one Source, or all chosen ones, and one secret.
const (
	things  = "Thing"
	sources = "Source"
)

// secrets is a service outside the clusters, which tells of a rotation by an event.
var secrets = core.Topic{Name: "secrets"}

type object struct {
	kind, name               string
	uid, version, generation int
	deleted                  bool
	// A Thing with no source reads all those that are chosen.
	source, secret string
	chosen         bool
}

// output is what a Thing's reconciler writes, as sync writes a Secret.
type output struct {
	uid, generation int
	source          string
	// sourceVersion is also set if the source has been deleted.
	sourceVersion, secretVersion int
	selection                    string
}

// target holds an output. A write must name the revision that it read.
type target struct {
	output
	revision int
}

type cluster struct {
	name string
	// fate is how calls to the cluster end, and delay how long they take.
	fate    fate
	delay   time.Duration
	objects map[string]map[string]object
	targets map[string]target
	// log holds every change, so a version is a position in it. A watch cannot resume before compacted.
	log       []object
	compacted int
	changed   chan struct{}
}

type fate int

const (
	answers fate = iota
	hangs
	refuses
)

// effect is something that must not happen twice.
type effect struct {
	key             core.Key
	uid, generation int
	name            string
}

// world is all that lies outside lull. Whoever uses it holds its lock.
type world struct {
	sync.Mutex
	clusters map[string]*cluster
	secrets  map[string]int
	effects  map[effect]int
}

func newWorld(records []core.Cluster) *world {
	w := &world{clusters: map[string]*cluster{}, secrets: map[string]int{}, effects: map[effect]int{}}
	for _, record := range records {
		w.clusters[record.Name] = &cluster{
			name:    record.Name,
			objects: map[string]map[string]object{things: {}, sources: {}},
			targets: map[string]target{},
			changed: make(chan struct{}),
		}
	}
	return w
}

func (c *cluster) key(name string) core.Key {
	return core.Key{Cluster: c.name, Kind: things, Name: name}
}

func (c *cluster) subject(kind, name string) core.Subject {
	return core.Subject{Topic: core.Topic{Cluster: c.name, Name: kind}, Object: core.Object{Name: name}}
}

func (o object) exists() bool { return o.uid != 0 && !o.deleted }

func (o object) seen() core.Versions {
	if !o.exists() {
		return core.Versions{}
	}
	return core.Versions{"/" + o.name: strconv.Itoa(o.version)}
}

// put creates, edits or deletes an object.
func (c *cluster) put(o object) {
	old := c.objects[o.kind][o.name]
	if o.deleted && !old.exists() {
		return
	}
	o.version = len(c.log) + 1
	if o.uid, o.generation = old.uid, old.generation+1; !old.exists() {
		o.uid, o.generation = o.version, 1
	}
	c.objects[o.kind][o.name], c.log = o, append(c.log, o)
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *cluster) list(kind string) []object {
	return slices.DeleteFunc(slices.Collect(maps.Values(c.objects[kind])), func(o object) bool { return !o.exists() })
}

func (c *cluster) selection() core.Versions {
	chosen := core.Versions{}
	for _, source := range c.list(sources) {
		if source.chosen {
			maps.Copy(chosen, source.seen())
		}
	}
	return chosen
}

// wanted is the output that a Thing should have now.
func (w *world) wanted(c *cluster, thing object) output {
	want := output{uid: thing.uid, generation: thing.generation, source: thing.source, secretVersion: w.secrets[thing.secret]}
	if thing.source == "" {
		want.selection = fmt.Sprint(c.selection())
	} else {
		want.sourceVersion = c.objects[sources][thing.source].version
	}
	return want
}

// rotate gives a secret a new version, and returns the event that says so.
func (w *world) rotate(name string) core.Event {
	w.Lock()
	defer w.Unlock()
	w.secrets[name]++
	change := core.Change{Object: core.Object{Name: name}, Version: strconv.Itoa(w.secrets[name])}
	return core.Event{Changes: map[core.Topic][]core.Change{secrets: {change}}}
}
