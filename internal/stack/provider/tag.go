package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/stack/engine"
	"github.com/lullops/lull/internal/stack/rules"
)

// The marks on a Stack's objects.
const (
	// LabelStack has the Stack's UID, to list its objects by.
	LabelStack = "lull.dev/stack-uid"
	// annotationOwner has the Stack's UID and the object's own identity. Controllers copy labels
	// and annotations to what they make, and such a copy must not pass for the original.
	annotationOwner = "lull.dev/stack-owner"
	annotationTag   = "lull.dev/stack-node"
)

func (p *Provider) owner(m manifest) string { return string(p.StackUID) + " " + identityOf(m).String() }

func encode(tag engine.Tag) string {
	text, _ := json.Marshal(tag) // It has only strings, numbers and booleans.
	return string(text)
}

func (p *Provider) tagged(m manifest, tag string) manifest {
	labels, annotations := map[string]string{}, map[string]string{}
	maps.Copy(labels, m.GetLabels())
	maps.Copy(annotations, m.GetAnnotations())
	labels[LabelStack], annotations[annotationOwner], annotations[annotationTag] = string(p.StackUID), p.owner(m), tag
	if tag == "" {
		delete(annotations, annotationTag)
	}
	m = m.DeepCopy()
	m.SetLabels(labels)
	m.SetAnnotations(annotations)
	return m
}

func (p *Provider) tagOf(m manifest) *engine.Tag {
	if m.GetAnnotations()[annotationOwner] != p.owner(m) {
		return nil
	}
	return decodeTag(m)
}

// decodeTag gives nil if there is no tag. Of a newer one it gives only the version, which the
// engine refuses.
func decodeTag(m manifest) *engine.Tag {
	text := []byte(m.GetAnnotations()[annotationTag])
	switch tag, err := format.Decode[engine.Tag](format.Entry, "the tag", text); {
	case errors.Is(err, format.ErrNewer):
		return &engine.Tag{Version: format.Entry.VersionOf(text)}
	case err != nil:
		return nil
	default:
		return &tag
	}
}

// ClaimedTag is what an object's tag says, whichever Stack wrote it. It is zero if there is none.
func ClaimedTag(m *unstructured.Unstructured) engine.Tag {
	return *cmp.Or(decodeTag(m), &engine.Tag{})
}

// marksPatch is a merge patch, in which nil removes a key.
type marksPatch struct {
	Metadata struct {
		UID         string             `json:"uid"`
		Version     string             `json:"resourceVersion"`
		Labels      map[string]*string `json:"labels"`
		Annotations map[string]*string `json:"annotations"`
	} `json:"metadata"`
}

// Retag implements engine.Provider.
func (p *Provider) Retag(ctx context.Context, _ engine.Identity, live *object, tag *engine.Tag) (*object, error) {
	var patch marksPatch
	patch.Metadata.UID = live.ID
	if tag == nil {
		patch.Metadata.Labels = map[string]*string{LabelStack: nil}
		patch.Metadata.Annotations = map[string]*string{annotationOwner: nil, annotationTag: nil, rules.AnnotationSensitive: nil}
	} else {
		patch.Metadata.Labels = map[string]*string{LabelStack: new(string(p.StackUID))}
		patch.Metadata.Annotations = map[string]*string{annotationOwner: new(p.owner(live.Body)), annotationTag: new(encode(*tag))}
	}
	patched, err := p.change(ctx, live.Body, func(version string) (manifest, error) {
		patch.Metadata.Version = version
		body, err := json.Marshal(patch)
		if err != nil {
			return nil, err
		}
		edit := cluster.Edit{Type: types.MergePatchType, Body: body, Manager: tagManager}
		return cluster.Patch[unstructured.Unstructured](ctx, p.Account, refOf(live.Body), edit)
	})
	if err != nil {
		return nil, classify(err, live.Body)
	}
	// The observer is not told: this version may hide a change since the diff, so it has to wake the Stack.
	return p.describe(patched), nil
}

// Search finds the objects that bear the Stack's tag: among those of the given identities and, as
// far as the account may list, among all of the same kinds and namespaces. An identity may have no
// name. It maps to whether the Stack is known to have had that object, which must then be readable.
func (p *Provider) Search(ctx context.Context, hints map[engine.Identity]bool) ([]engine.Found, error) {
	listed := map[engine.Identity]bool{}
	candidates := map[types.UID]manifest{}
	for id, known := range hints {
		place := engine.Identity{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace}
		if _, tried := listed[place]; !tried {
			listing, err := cluster.List[unstructured.Unstructured](ctx, p.Account, Ref(id).Kind, id.Namespace, LabelStack+"="+string(p.StackUID))
			if listed[place] = err == nil; err != nil && !isClosed(err) {
				return nil, classify(err)
			}
			for _, item := range listing.Items {
				candidates[item.GetUID()] = item
			}
		}
		if listed[place] || id.Name == "" {
			continue
		}
		found, err := p.get(ctx, id)
		if err != nil && (known || !isClosed(err)) {
			return nil, classify(err)
		}
		if found != nil {
			candidates[found.GetUID()] = found
		}
	}
	return p.bearers(candidates), nil
}

func (p *Provider) bearers(candidates map[types.UID]manifest) (found []engine.Found) {
	for uid, candidate := range candidates {
		if tag := p.tagOf(candidate); tag != nil {
			found = append(found, engine.Found{Identity: identityOf(candidate), ID: string(uid), Tag: *tag})
		}
	}
	return found
}

func isClosed(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) || errors.Is(err, cluster.ErrNoKind)
}
