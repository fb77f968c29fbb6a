package app

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/job"
)

const (
	// The longest that AWS allows, beyond which an event is not from AWS.
	maxVersionID = 64
	maxStage     = 256
)

// secretWrites are the CloudTrail events that can change what a reader gets. Reads must wake
// nobody, since each sync causes some.
var secretWrites = []string{
	"CreateSecret", "PutSecretValue", "UpdateSecret", "UpdateSecretVersionStage", "RotationSucceeded",
	"DeleteSecret", "RestoreSecret", "TagResource", "UntagResource",
}

type secretDetail struct {
	// Of Secrets Manager's own event.
	Name         string `json:"name"`
	LabelUpdated string `json:"labelUpdated"`
	VersionID    string `json:"versionId"`

	// Of CloudTrail's. Names match in any case, which covers "aRN" and "SecretId".
	EventName           string       `json:"eventName"`
	ErrorCode           string       `json:"errorCode"`
	RequestParameters   secretNaming `json:"requestParameters"`
	ResponseElements    secretNaming `json:"responseElements"`
	AdditionalEventData secretNaming `json:"additionalEventData"`
}

type secretNaming struct {
	ARN      string `json:"arn"`
	Name     string `json:"name"`
	SecretID string `json:"secretId"`
}

func decodeSecret(e envelope) (core.Event, error) {
	var detail secretDetail
	if err := json.Unmarshal(e.Detail, &detail); err != nil {
		return core.Event{}, fmt.Errorf("the Secrets Manager event has no usable detail: %w", err)
	}
	if detail.ErrorCode != "" || detail.EventName != "" && !slices.Contains(secretWrites, detail.EventName) {
		return core.Event{}, nil
	}
	full := cmp.Or(detail.ResponseElements.ARN, e.resource())
	id := cmp.Or(full, detail.AdditionalEventData.SecretID, detail.RequestParameters.SecretID)
	names, arns := secretAliases(id, full != "")
	if name := cmp.Or(detail.Name, detail.ResponseElements.Name, detail.RequestParameters.Name); name != "" {
		names = []string{name}
	}
	region := e.regionOr(id)
	if len(names) == 0 || region == "" {
		return core.Event{}, errors.New("the Secrets Manager event lacks the region, or the secret's name and ARN")
	}
	if max(len(id), len(names[0])) > job.MaxSecretID || len(detail.VersionID) > maxVersionID || len(detail.LabelUpdated) > maxStage {
		return core.Event{}, errors.New("the Secrets Manager event has a name, version or label longer than AWS allows")
	}

	var note string
	if detail.VersionID != "" {
		at, _ := time.Parse(time.RFC3339, e.Time) // Without it, no read counts as newer.
		note = job.Announcement{Name: names[0], ARN: full, Stage: detail.LabelUpdated, Version: detail.VersionID, Time: at}.Note()
	}
	var changes []core.Change
	for _, name := range names {
		changes = append(changes, core.Change{Object: job.Secret(region, name).Object, Selects: job.FoundBy(name), Note: note})
	}
	for _, id := range arns {
		changes = append(changes, core.Change{Object: job.Secret(region, id).Object, Note: note})
	}
	return core.Event{Changes: map[core.Topic][]core.Change{job.SecretsTopic: changes}}, nil
}

// secretAliases lists what a manifest may call a secret. Unless the id is known to be a full ARN,
// what looks like the random suffix may be a part of the name.
func secretAliases(id string, full bool) (names, arns []string) {
	if id == "" {
		return nil, nil
	}
	parsed, err := arn.Parse(id)
	if err != nil {
		return []string{id}, nil
	}
	name := strings.TrimPrefix(parsed.Resource, "secret:")
	names = []string{job.PartialARN(name)}
	if !full {
		names = append(names, name)
	}
	return slices.Compact(names), slices.Compact([]string{id, job.PartialARN(id)})
}

func decodeParameter(e envelope) (core.Event, error) {
	var detail struct {
		Name string `json:"name"`
	}
	region := e.regionOr(e.resource())
	if err := json.Unmarshal(e.Detail, &detail); err != nil || detail.Name == "" || region == "" {
		return core.Event{}, errors.New("the Parameter Store event lacks the region or detail.name")
	}
	if max(len(detail.Name), len(e.resource())) > job.MaxSecretID {
		return core.Event{}, errors.New("the Parameter Store event has a name or ARN longer than AWS allows")
	}
	changes := []core.Change{{Object: job.Parameter(region, detail.Name).Object, Selects: job.FoundBy(detail.Name)}}
	if arn.IsARN(e.resource()) {
		changes = append(changes, core.Change{Object: job.Parameter(region, e.resource()).Object})
	}
	return core.Event{Changes: map[core.Topic][]core.Change{job.ParametersTopic: changes}}, nil
}

func (e envelope) resource() string { return cmp.Or(e.Resources...) }

// regionOr gives the event's region, or else that of an ARN.
func (e envelope) regionOr(id string) string {
	parsed, _ := arn.Parse(id) // A name has no region.
	return cmp.Or(e.Region, parsed.Region)
}
