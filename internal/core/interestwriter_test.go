package core

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// gatedStore tells how many interests each write has, and holds it until it is let go.
type gatedStore struct {
	Store
	sizes chan int
	letGo chan struct{}
}

func (s gatedStore) WriteInterests(_ context.Context, put, _ []Interest) (bool, error) {
	s.sizes <- len(put)
	<-s.letGo
	return false, nil
}

func TestInterestsThatArriveDuringAWriteGoOutTogether(t *testing.T) {
	const others = 10
	store := gatedStore{sizes: make(chan int, 1+others), letGo: make(chan struct{})}
	w := &interestWriter{store: store}
	var runs sync.WaitGroup
	declare := func() {
		_, err := w.write(t.Context(), []Interest{{}}, nil)
		assert.NoError(t, err)
	}
	waiting := func() int {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.open == nil {
			return 0
		}
		return len(w.open.put)
	}

	runs.Go(declare)
	assert.Equal(t, 1, <-store.sizes, "a lone run does not wait for company")
	for range others {
		runs.Go(declare)
	}
	for waiting()+len(store.sizes) < others {
		runtime.Gosched()
	}
	close(store.letGo)
	runs.Wait()
	assert.Equal(t, others, <-store.sizes)
}
