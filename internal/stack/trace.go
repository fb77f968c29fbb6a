package stack

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/cluster/rewind"
	"github.com/lullops/lull/internal/stack/engine"
	"github.com/lullops/lull/internal/stack/provider"
)

// position implements engine.Engine.Position. It is a resourceVersion from before a Job's create.
func (p *pass) position(ctx context.Context, id engine.Identity) (string, error) {
	if !p.children.expiry.follows(id) {
		return "", nil
	}
	version, _, err := p.lookFor(ctx, id)
	if apierrors.IsForbidden(err) {
		return "", nil // The feed warns of it.
	}
	return version, err
}

// lookFor lists a Job by its name, which gives a resourceVersion even if there is no such Job.
func (p *pass) lookFor(ctx context.Context, id engine.Identity) (version string, exists bool, err error) {
	request, err := p.Client.Request(ctx, http.MethodGet, provider.Ref(id).Kind.Named(id.Namespace, ""))
	if err != nil {
		return "", false, err
	}
	body, err := p.Client.Do(ctx, request.SetHeader("Accept", cluster.AcceptMetadata("PartialObjectMetadataList")).
		Param("fieldSelector", cluster.NameSelector(id.Name)))
	if err != nil {
		return "", false, err
	}
	var list metav1.PartialObjectMetadataList
	err = json.Unmarshal(body, &list)
	return list.ResourceVersion, len(list.Items) > 0, err
}

// trace asks the API server what became of a Job that is not there and that the feed has not told
// of. The note is zero if the server cannot say, and the error is worth another try.
// After one error a pass asks no more, since each watch that hangs takes seconds.
func (p *pass) trace(ctx context.Context, job awaited) (note, error) {
	if job.since == "" || p.children.expiry.untraced {
		return note{}, nil
	}
	version, exists, err := p.lookFor(ctx, job.id)
	if err != nil || exists || rewind.VersionBefore(version, job.since) {
		return note{}, unlessLasting(err)
	}
	last, err := p.Client.Replay(ctx, provider.Ref(job.id), job.since, func(object *unstructured.Unstructured) bool {
		return job.isMetBy(noteOf(object))
	})
	switch {
	case err != nil:
		return note{}, unlessLasting(err)
	case last == nil && job.uid == "":
		return note{Token: job.token}, nil // The create never arrived.
	case last == nil || !last.Deleted:
		return note{}, nil
	}
	return noteOf(last.Object), nil
}

func unlessLasting(err error) error {
	if cluster.IsExpired(err) || apierrors.IsForbidden(err) || errors.Is(err, cluster.ErrNoKind) {
		return nil
	}
	return err
}
