// Package announce publishes lull's events to EventBridge. docs/reference/monitoring.md describes them.
package announce

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/lullops/lull/internal/core"
)

// The events' source and detail types.
const (
	Source        = "lull"
	PlanWaiting   = "Plan Waiting"
	ObjectFailing = "Object Failing"
)

// Version is that of Detail. It rises only if a field goes or changes its meaning.
const Version = 1

// timeout bounds what a bus that cannot be reached adds to an invocation.
const timeout = 5 * time.Second

// Detail is the detail of both events.
type Detail struct {
	Version int `json:"version"`
	// ID is the same in a repeat, unlike the id that EventBridge gives the event.
	ID         string    `json:"id"`
	Deployment string    `json:"deployment"`
	Key        core.Key  `json:"key"`
	Cluster    string    `json:"cluster"`
	Namespace  string    `json:"namespace"`
	Kind       string    `json:"kind"`
	Name       string    `json:"name"`
	Reason     string    `json:"reason"`
	Message    string    `json:"message"`
	Plan       string    `json:"plan,omitempty"`
	Since      time.Time `json:"since"`
}

// Bus is where one deployment's events go.
type Bus struct {
	client           *eventbridge.Client
	name, deployment string
}

// NewBus returns the bus of the given name. It makes no call.
func NewBus(config aws.Config, name, deployment string) *Bus {
	return &Bus{client: eventbridge.NewFromConfig(config), name: name, deployment: deployment}
}

// Publish is for core.Function.
func (b *Bus) Publish(ctx context.Context, key core.Key, a core.Announcement) error {
	detail, err := json.Marshal(Detail{
		Version: Version, ID: a.ID, Deployment: b.deployment,
		Key: key, Cluster: key.Cluster, Namespace: key.Namespace, Kind: key.Kind, Name: key.Name,
		Reason: a.Reason, Message: a.Message, Plan: a.Plan, Since: a.Since,
	})
	if err != nil {
		return err
	}
	detailType := ObjectFailing
	if a.Phase == core.Waiting {
		detailType = PlanWaiting
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	out, err := b.client.PutEvents(ctx, &eventbridge.PutEventsInput{Entries: []types.PutEventsRequestEntry{
		{EventBusName: &b.name, Source: new(Source), DetailType: &detailType, Detail: new(string(detail))},
	}})
	if err != nil {
		return fmt.Errorf("event bus %s: %w", b.name, err)
	}
	for _, entry := range out.Entries { // A refusal comes inside a 200.
		if entry.ErrorCode != nil {
			return fmt.Errorf("event bus %s refused the event: %s: %s", b.name, *entry.ErrorCode, aws.ToString(entry.ErrorMessage))
		}
	}
	return nil
}
