package app

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/egress"
)

// Settings are those that every job has. docs/reference.md describes them.
type Settings struct {
	Table  string
	Lease  time.Duration
	Egress egress.Policy
	// Deployment names this deployment in metrics and events.
	Deployment string
	// EventBus takes the events. With none, none are published.
	EventBus string
	// FunctionName is the function's own name in Lambda. Outside Lambda there is none, and
	// then there are no copies and no lingering: no next tick would come to take over.
	FunctionName string
	Copies       int
	MayLinger    bool
	// Stay is how long an invocation waits for records with short delays.
	Stay time.Duration
}

const (
	minLease  = 2 * time.Second
	maxLease  = 15 * time.Minute
	maxCopies = 100
	// DefaultStay overlaps the next tick, which takes the short delays over.
	DefaultStay = core.Tick + 5*time.Second
)

func readSettings(getenv func(string) string) (Settings, error) {
	s := Settings{Table: getenv("LULL_TABLE"), FunctionName: getenv("AWS_LAMBDA_FUNCTION_NAME"), Stay: DefaultStay}
	if s.Table == "" {
		return s, errors.New("LULL_TABLE is not set: give the name of lull's DynamoDB table, or load the env file that `lull dev` writes")
	}
	s.Deployment, s.EventBus = cmp.Or(getenv("LULL_DEPLOYMENT"), s.Table), getenv("LULL_EVENT_BUS")
	var err error
	lease := cmp.Or(getenv("LULL_LEASE"), "60s")
	if s.Lease, err = time.ParseDuration(lease); err != nil || s.Lease < minLease || s.Lease > maxLease {
		return s, fmt.Errorf("LULL_LEASE is %q: give a duration from %s to %s, such as 60s", lease, minLease, maxLease)
	}
	copies := cmp.Or(getenv("LULL_COPIES"), "4")
	if s.Copies, err = strconv.Atoi(copies); err != nil || s.Copies < 0 || s.Copies > maxCopies {
		return s, fmt.Errorf("LULL_COPIES is %q: give a whole number from 0 to %d", copies, maxCopies)
	}
	if s.MayLinger = s.FunctionName != ""; !s.MayLinger {
		s.Copies = 0
	}
	s.Egress, err = egress.ParsePolicy(getenv(egress.Setting))
	return s, err
}
