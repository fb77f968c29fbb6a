package simulation

import (
	"context"
	"errors"
	"time"

	"github.com/lullops/lull/internal/core"
)

type fault string

const (
	// These strike any call, before or after it takes effect.
	kill   fault = "kill"
	freeze fault = "freeze"
	slow   fault = "slow call"
	// killInRecovery is a higher rate of kills for a process that has taken up a dead one's work, or was frozen.
	killInRecovery fault = "kill in recovery"

	// These strike the store's calls, and are what is left after the client's own retries.
	throttle  fault = "throttling"
	lostReply fault = "lost reply"
	// A late write is reported to have failed. A straggler is a first attempt that lands after its retry.
	lateWrite    fault = "late write"
	straggler    fault = "straggler"
	partialBatch fault = "partial batch"
	laggingIndex fault = "lagging index"
	emptyPage    fault = "empty page"

	lostEvent     fault = "lost event"
	lateEvent     fault = "late event"
	repeatedEvent fault = "repeated event"
)

// faults gives the chance of each fault at each opportunity.
type faults map[fault]float64

var (
	errKilled    = errors.New("the process is dead")
	errThrottled = errors.New("throttled")
	errNoReply   = errors.New("no reply")
)

const (
	latency = 5 * time.Millisecond
	// retrying is how long the client's attempts take before it reports throttling.
	retrying = 1500 * time.Millisecond
	maxLag   = 5 * time.Minute
)

func (s *sim) inflict(f faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = f
}

func (s *sim) strikes(f fault) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.draw(f)
}

func (s *sim) draw(f fault) bool {
	if chance := s.faults[f]; chance == 0 || s.random.Float64() >= chance {
		return false
	}
	s.counts[string(f)]++
	return true
}

func (s *sim) upTo(limit time.Duration) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Duration(s.random.Int64N(int64(limit)))
}

// later lands a write within two request timeouts, and most often soon.
func (s *sim) later(land func() error) {
	delay := s.upTo(1 + s.upTo(1+s.upTo(1+s.upTo(2*core.RequestTimeout(lease)))))
	s.pending.Go(func() {
		time.Sleep(delay)
		_ = land()
	})
}

func (p *process) suffers(f fault) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.draw(f)
}

func (p *process) recovering() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.frail = true
}

// call is any call to the outside. Once it is under way it lands, even if its context has ended.
func (p *process) call(ctx context.Context, land func() error) error {
	p.checkNotOutlived()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := p.travel(); err != nil {
		return err
	}
	err := land()
	if death := p.travel(); death != nil {
		return death
	}
	return err
}

// travel is the way there or back. A dead process unwinds, but nothing that it does has any effect.
func (p *process) travel() error {
	delay := latency/4 + p.upTo(latency/2)
	if p.suffers(slow) {
		delay = p.upTo(core.RequestTimeout(lease) / 2)
	}
	time.Sleep(delay)
	for {
		frozen, dead := p.meetFate()
		if dead {
			p.cancel()
			return errKilled
		}
		if frozen <= 0 {
			return nil
		}
		time.Sleep(frozen)
	}
}

func (p *process) meetFate() (frozen time.Duration, dead bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.dead || time.Now().Before(p.thaw):
	case p.draw(kill) || p.frail && p.draw(killInRecovery):
		p.dead = true
	case p.thaw.IsZero() && time.Until(p.deadline) > 3*lease+lease/2 && p.draw(freeze):
		p.thaw = time.Now().Add(lease/2 + time.Duration(p.random.Int64N(int64(2*lease))))
		p.frail = true // If it dies on thawing, it asks for no repair.
	}
	return time.Until(p.thaw), p.dead
}

// request is a call of the store.
func (p *process) request(ctx context.Context, land func() error) error {
	p.count("store call")
	if p.suffers(throttle) {
		core.Sleep(ctx, retrying)
		return errThrottled
	}
	err := p.call(ctx, land)
	if p.suffers(lostReply) {
		return errNoReply
	}
	return err
}

func read[T any](ctx context.Context, p *process, land func() (T, error)) (result T, err error) {
	err = p.request(ctx, func() (err error) {
		result, err = land()
		return err
	})
	return result, err
}

// write is a request that changes a record or its journal, and may land late or twice.
func write[T any](ctx context.Context, p *process, name string, key core.Key, land func() (T, error)) (T, error) {
	apply := func(how string) (result T, err error) {
		p.table.change(key, func() {
			result, err = land()
			p.note(key, "%s%s: %v", name, how, err)
		})
		if errors.Is(err, core.ErrLeaseLost) {
			p.count("fenced " + name)
		}
		return result, err
	}
	late := func() error {
		_, err := apply(" (late)")
		return err
	}
	return read(ctx, p, func() (none T, _ error) {
		if p.suffers(lateWrite) {
			p.later(late)
			return none, errNoReply
		}
		if name != "Commit" && p.suffers(straggler) { // DynamoDB knows a repeated transaction by its token.
			p.later(late)
		}
		return apply("")
	})
}
