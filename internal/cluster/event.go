package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	maxEventMessage = 1024
	maxEventPrefix  = 230
)

var events = Kind{Name: "Event"}

// Event is something to tell people about an object.
type Event struct {
	Warning bool
	// Source is the component that people know from the peer, if any.
	Source          string
	Reason, Message string
}

// Event records an event on the record's own object. Events are only for people to read, so
// a failure is logged and no more.
func (v *Visit) Event(ctx context.Context, self metav1.Object, event Event) {
	if err := v.createEvent(ctx, self, event); err != nil && ctx.Err() == nil && !v.Client.readOnly {
		v.Log.Warn("event not recorded", "reason", event.Reason, "error", err)
	}
}

func (v *Visit) createEvent(ctx context.Context, self metav1.Object, event Event) error {
	resource, err := v.Client.Resource(ctx, v.Ref.Kind)
	if err != nil {
		return err
	}
	now, source, kind := metav1.Now(), cmp.Or(event.Source, FieldManager), corev1.EventTypeNormal
	if event.Warning {
		kind = corev1.EventTypeWarning
	}
	prefix := strings.TrimRight(self.GetName()[:min(len(self.GetName()), maxEventPrefix)], ".-")
	_, err = Create(ctx, v.Client, events, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Name:      fmt.Sprintf("%s.%x", prefix, now.UnixNano()),
			Namespace: cmp.Or(self.GetNamespace(), metav1.NamespaceDefault),
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: resource.APIVersion(), Kind: v.Ref.Kind.Name,
			Namespace: self.GetNamespace(), Name: self.GetName(), UID: self.GetUID(), ResourceVersion: self.GetResourceVersion(),
		},
		Type: kind, Reason: event.Reason, Message: Truncate(event.Message, maxEventMessage),
		Source: corev1.EventSource{Component: source}, ReportingController: source,
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}, FieldManager)
	return err
}
