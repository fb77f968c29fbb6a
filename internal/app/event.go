package app

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/lullops/lull/internal/core"
)

// ScheduledEvent is the least that makes an invocation a tick.
const ScheduledEvent = `{"source":"aws.events","detail-type":"Scheduled Event"}`

// directEvent is sent by a person (Wake), by the doorbell (Ring) or by the function to a copy of
// itself (Work).
type directEvent struct {
	Wake []core.Key `json:"wake,omitempty"`
	Work []core.Key `json:"work,omitempty"`
	Ring string     `json:"ring,omitempty"`
}

// envelope holds the fields that tell lull's events apart.
type envelope struct {
	directEvent
	Source     string          `json:"source"`
	DetailType string          `json:"detail-type"`
	Time       string          `json:"time"`
	Region     string          `json:"region"`
	Resources  []string        `json:"resources"`
	Detail     json.RawMessage `json:"detail"`
	// Of S3's classic notifications.
	Records []s3Record `json:"Records"`
	Event   string     `json:"Event"`
}

const knownEvents = `lull takes a scheduled event, an S3, Secrets Manager or Parameter Store event from EventBridge, an S3 notification, {"ring":"cluster"} or {"wake":["cluster/namespace/kind/name"]}; events/ has a sample of each`

func decodeEvent(payload json.RawMessage) (core.Event, error) {
	var e envelope
	if err := json.Unmarshal(payload, &e); err != nil {
		return core.Event{}, fmt.Errorf("unknown event: %.500s: %s", err.Error(), knownEvents)
	}
	switch {
	case e.Wake != nil || e.Work != nil || e.Ring != "":
		return decodeDirect(e.directEvent)
	case len(e.Records) > 0:
		return decodeS3Records(e.Records)
	case e.Event == "s3:TestEvent": // S3 may send this when a notification is set up.
		return core.Event{}, nil
	case e.DetailType == "Scheduled Event" && (e.Source == "aws.events" || e.Source == "aws.scheduler"):
		return core.Event{Tick: true}, nil
	case e.Source == "aws.codebuild":
		return decodeBuild(e.Detail)
	case e.Source == "aws.s3":
		return decodeS3(e.Detail)
	case e.Source == "aws.secretsmanager":
		return decodeSecret(e)
	case e.Source == "aws.ssm" && e.DetailType == "Parameter Store Change":
		return decodeParameter(e)
	default:
		return core.Event{}, fmt.Errorf("unknown event with source %.80q and detail-type %.80q: %s", e.Source, e.DetailType, knownEvents)
	}
}

// maxKey is DynamoDB's limit for a sort key, and twice the longest key of any object.
const maxKey = 1 << 10

func decodeDirect(e directEvent) (core.Event, error) {
	if e.Wake == nil && e.Work == nil {
		if len(e.Ring) > maxKey {
			return core.Event{}, fmt.Errorf("ring %.80q is longer than %d KiB: give a cluster's name", e.Ring, maxKey>>10)
		}
		return core.Event{Ring: e.Ring}, nil
	}
	for _, key := range slices.Concat(e.Wake, e.Work) {
		// JSON's null leaves a key empty, without asking it.
		if key == (core.Key{}) || len(key.String()) > maxKey {
			return core.Event{}, fmt.Errorf("key %.80q is null or longer than %d KiB: write it as cluster/namespace/kind/name", key, maxKey>>10)
		}
	}
	return core.Event{Wake: e.Wake, Work: e.Work}, nil
}
