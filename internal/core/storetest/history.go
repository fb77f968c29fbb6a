package storetest

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

const (
	contenders = 4
	// All calls of a round end before the next begins. The check's cost is exponential in the
	// calls that overlap, and on a busy machine one could overlap thousands.
	callsPerRound = 2
	// There are minRounds, and more until the history shows all that it should.
	minRounds, maxRounds = 12, 500
	// shortLease is in steps of the history's clock, so it often runs out under its holder.
	shortLease = 12
)

// maxEchoes is how often one call may take effect unseen, if its client makes two attempts.
// A mark can be two requests.
var maxEchoes = map[verb]int64{acquireVerb: 1, renewVerb: 1, saveVerb: 1, releaseVerb: 1, markVerb: 2}

// Linearizable has several holders contend for one record of an empty store, and checks that their
// history has an order in which each call is atomic. Some calls are abandoned and land later.
//
// lostReplies counts the replies lost so far beneath the store, whose client repeats such a call.
func Linearizable(t *testing.T, store core.Store, random *rand.Rand, lostReplies func() int64) {
	h := &history{t: t, store: store, lostReplies: lostReplies, shown: map[string]bool{}}
	var all []*contender
	for id := range contenders {
		all = append(all, &contender{history: h, id: id, random: rand.New(rand.NewPCG(random.Uint64(), 0))})
	}
	for n := 0; n < minRounds || n < maxRounds && len(h.unshown()) > 0; n++ {
		for _, c := range all {
			h.calls.Go(c.contend)
		}
		h.calls.Wait()
		h.perform(0, request{verb: getVerb}, core.Record{}, false)
	}

	if !porcupine.CheckOperations(leaseModel.ToModel(), h.operations) {
		slices.SortFunc(h.operations, func(a, b porcupine.Operation) int { return cmp.Compare(a.Call, b.Call) })
		for _, op := range h.operations {
			t.Logf("%d..%d holder %d: %s", op.Call, op.Return, op.ClientId, leaseModel.DescribeOperation(op.Input, op.Output))
		}
		t.Fatalf("the history of %d calls is not linearizable", len(h.operations))
	}
	require.Empty(t, h.unshown(), "the history lacks these")
}

type history struct {
	t           *testing.T
	store       core.Store
	lostReplies func() int64
	clock       atomic.Int64
	calls       sync.WaitGroup

	mu         sync.Mutex
	operations []porcupine.Operation
	shown      map[string]bool
}

func (h *history) unshown() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	wanted := []string{"save done", "save refused", "renew done", "release done", "release refused", "release marked", "acquire refused", "unknown"}
	return slices.DeleteFunc(wanted, func(outcome string) bool { return h.shown[outcome] })
}

// perform makes a call and records it.
func (h *history) perform(id int, in request, held core.Record, abandoned bool) (core.Record, reply) {
	lost, began := h.lostReplies(), h.clock.Add(1)
	runtime.Gosched()
	record, out, err := h.send(in, held)
	op := porcupine.Operation{ClientId: id, Input: in, Call: began, Return: h.clock.Add(1)}
	outcome := string(in.verb) + " done"
	switch {
	case abandoned:
		out, outcome = reply{unknown: true}, "unknown"
	case errors.Is(err, core.ErrLeaseLost) || errors.As(err, new(*core.UnavailableError)):
		out, outcome = reply{refused: true}, string(in.verb)+" refused"
	case err != nil:
		out, outcome = reply{unknown: true}, "unknown"
	case out.marked:
		outcome = "release marked"
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	op.Output, h.shown[outcome] = out, true
	h.operations = append(h.operations, op)
	for range min(h.lostReplies()-lost, maxEchoes[in.verb]) {
		op.Output = reply{unknown: true}
		h.operations = append(h.operations, op)
	}
	return record, out
}

func (h *history) send(in request, held core.Record) (record core.Record, out reply, err error) {
	ctx := h.t.Context()
	lease := core.Lease{Token: in.token, Fence: in.fence, Until: moment(in.until), Saves: in.saves}
	state := core.StoredState{Owner: "uid", Data: []byte(in.data)}
	switch in.verb {
	case acquireVerb:
		record, err = h.store.Acquire(ctx, key, core.Claim{Token: in.token, Now: moment(in.now), Until: lease.Until})
		out = reply{fence: record.Lease.Fence, data: string(record.State.Data)}
	case renewVerb:
		err = h.store.Renew(ctx, key, lease)
	case saveVerb:
		err = h.store.Save(ctx, key, lease, state)
	case markVerb:
		err = h.store.Mark(ctx, key, moment(in.now), nil)
	case releaseVerb:
		held.Due, held.State = moment(in.due), state
		out.marked, err = h.store.Release(ctx, held, moment(in.now))
	case getVerb:
		record, err = h.store.Get(ctx, key)
		out = reply{token: record.Lease.Token, data: string(record.State.Data), fence: record.Lease.Fence, until: step(record.Lease.Until), due: step(record.Due)}
	}
	return record, out, err
}

func moment(step int64) time.Time {
	if step == 0 {
		return time.Time{}
	}
	return epoch.Add(time.Duration(step) * time.Second)
}

func step(moment time.Time) int64 {
	if moment.IsZero() {
		return 0
	}
	return int64(moment.Sub(epoch) / time.Second)
}

// contender takes no notice of the time: it uses its lease until it releases it.
type contender struct {
	*history
	id     int
	random *rand.Rand
	held   core.Record
}

func (c *contender) contend() {
	for range callsPerRound {
		in, held := c.next(), c.held
		if in.verb == releaseVerb {
			c.held = core.Record{}
		}
		if c.random.IntN(8) == 0 {
			c.calls.Go(func() { c.perform(c.id, in, held, true) })
		} else if record, out := c.perform(c.id, in, held, false); in.verb == acquireVerb && !out.unknown && !out.refused {
			c.held = record
		}
	}
}

func (c *contender) next() request {
	now := c.clock.Add(1)
	in := request{token: c.held.Lease.Token, fence: c.held.Lease.Fence, data: fmt.Sprint(now), saves: now, now: now, until: now + shortLease}
	verbs := []verb{markVerb, getVerb, renewVerb, saveVerb, saveVerb, releaseVerb, releaseVerb}
	if in.token == "" {
		in.token, verbs = fmt.Sprint("token ", now), []verb{markVerb, getVerb, acquireVerb, acquireVerb, acquireVerb}
	}
	in.verb, in.due = verbs[c.random.IntN(len(verbs))], now*c.random.Int64N(2)
	return in
}
