package externalsecret

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/rehearsal"
	"github.com/lullops/lull/internal/secrets/generator"
	"github.com/lullops/lull/internal/secrets/render"
)

const maxKeysNamed = 10

var neverRefreshed = rehearsal.Same.Because("its refresh policy leaves the Secret as it is")

// Rehearse is for cluster.Rehearsed. It makes the next refresh now, up to its first write.
func (r *Reconciler) Rehearse(ctx context.Context, v *cluster.Visit, _ string) (none rehearsal.Result, err error) {
	defer r.Crowd.Join(nil)()
	es, err := cluster.Self[esv1.ExternalSecret](ctx, v)
	switch {
	case es == nil:
		return rehearsal.Gone, err
	case es.DeletionTimestamp != nil:
		return rehearsal.Deleting, nil
	}
	s, err := r.newSync(v, es, time.Now())
	if err != nil {
		return none, err
	}
	switch foreign, err := s.sources.load(ctx); {
	case err != nil:
		return none, fail(summaryProvider, err)
	case foreign != "":
		return rehearsal.Fails.Because("lull would leave it alone: %s", foreign), nil
	}
	if err := validate(&es.Spec); err != nil {
		return none, fail(summaryInvalid, err)
	}
	if err := s.readSecret(ctx); err != nil {
		return none, err
	}
	s.sources.loadTemplates(ctx)
	return s.rehearse(ctx)
}

func (s *sync) rehearse(ctx context.Context) (rehearsal.Result, error) {
	switch {
	case s.isSealed(), !s.mustRefresh() && !s.freshness().periodic():
		return neverRefreshed, nil
	case s.sources.anyGenerator((*generator.Found).Varies):
		return s.rehearseGenerators()
	}
	err := s.gatherAndWrite(ctx)
	refused, writes := errors.AsType[*cluster.ReadOnlyError](err)
	switch {
	case !writes:
		return rehearsal.Result{Verdict: rehearsal.Same}, err
	case refused.Method == http.MethodDelete:
		return rehearsal.Changes.Because("the Secret %s would be deleted", refused.Ref.Name), nil
	case s.secret != nil && render.IsRandom(render.Input{ExternalSecret: s.es, Sources: s.sources.templates}):
		return rehearsal.Unknown.Because("its template is random, so %s", describeChange(s.secret, s.writing)), nil
	}
	return rehearsal.Changes.Because("%s", describeChange(s.secret, s.writing)), nil
}

// rehearseGenerators runs none: their values could not be compared, and one may issue a credential.
func (s *sync) rehearseGenerators() (rehearsal.Result, error) {
	for _, entry := range s.es.Spec.DataFrom {
		if ref := generatorRef(entry); ref != nil && s.sources.generators[*ref].Problem() != nil {
			return rehearsal.Result{}, fail(summaryProvider, s.sources.generators[*ref].Problem())
		}
	}
	if s.mustRefresh() {
		return rehearsal.Changes.Because("the Secret %s would get newly generated values at once", s.secretRef().Name), nil
	}
	return rehearsal.Unknown.Because("its values are generated: they stay until the next refresh"), nil
}

// describeChange names keys and parts, and never a value.
func describeChange(current, wanted *corev1.Secret) string {
	if current == nil {
		return fmt.Sprintf("the Secret %s would be created (keys: %s)", wanted.Name, nameKeys(slices.Collect(maps.Keys(wanted.Data))))
	}
	var changed, added, removed, parts []string
	for key, value := range wanted.Data {
		if old, had := current.Data[key]; !had {
			added = append(added, key)
		} else if !bytes.Equal(old, value) {
			changed = append(changed, key)
		}
	}
	for key := range current.Data {
		if _, stays := wanted.Data[key]; !stays {
			removed = append(removed, key)
		}
	}
	note := func(what string, keys []string) {
		if len(keys) > 0 {
			parts = append(parts, what+": "+nameKeys(keys))
		}
	}
	note("keys", changed)
	note("new keys", added)
	note("removed keys", removed)
	if len(parts) == 0 {
		note("not in its data, but in", differingFields(current, wanted))
	}
	return fmt.Sprintf("the Secret %s differs (%s)", wanted.Name, strings.Join(parts, "; "))
}

func differingFields(a, b *corev1.Secret) (fields []string) {
	for field, same := range map[string]bool{
		"type":        a.Type == b.Type,
		"immutable":   isImmutable(a) == isImmutable(b),
		"labels":      maps.Equal(a.Labels, b.Labels),
		"annotations": maps.Equal(a.Annotations, b.Annotations),
		"finalizers":  slices.Equal(a.Finalizers, b.Finalizers),
		"owners":      equality.Semantic.DeepEqual(a.OwnerReferences, b.OwnerReferences),
	} {
		if !same {
			fields = append(fields, field)
		}
	}
	return fields
}

func nameKeys(keys []string) string {
	slices.Sort(keys)
	if more := len(keys) - maxKeysNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(keys[:maxKeysNamed], ", "), more)
	}
	return strings.Join(keys, ", ")
}
