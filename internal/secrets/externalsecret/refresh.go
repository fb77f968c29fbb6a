package externalsecret

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/secrets/gather"
	"github.com/lullops/lull/internal/secrets/generator"
	"github.com/lullops/lull/internal/secrets/render"
)

// refresh reads the providers and writes what has changed.
func (s *sync) refresh(ctx context.Context) error {
	s.attempted = true
	err := s.gatherAndWrite(ctx)
	if errors.Is(err, errTargetUnread) {
		if err = s.readSecret(ctx); err == nil {
			s.sources.forget()
			err = s.gatherAndWrite(ctx)
		}
	}
	return err
}

func (s *sync) gatherAndWrite(ctx context.Context) error {
	gathered, err := gather.Gather(ctx, &s.es.Spec, s.sources, s.data())
	if err != nil {
		return fail(summaryProvider, err)
	}
	s.remark(ctx, gathered)
	switch {
	case len(gathered.Data) == 0 && !s.secretRead:
		return errTargetUnread
	case len(gathered.Data) == 0 && s.es.Spec.Target.DeletionPolicy == esv1.DeletionRetain:
		s.markRefreshed(s.began, esv1.ReasonSecretSynced, messageRetained+": no keys found")
	case len(gathered.Data) == 0 && s.es.Spec.Target.DeletionPolicy == esv1.DeletionDelete:
		dropped := s.droppedAtTakeover(nil)
		if err := s.deleteSecret(ctx); err != nil {
			return err
		}
		s.warnDropped(ctx, dropped)
		s.markRefreshed(s.began, esv1.ReasonSecretDeleted, messageDeleted)
	case s.policy() == esv1.CreationNone:
		s.markRefreshed(s.began, esv1.ReasonSecretSynced, messageSynced)
	case s.policy() == esv1.CreationMerge && s.secret == nil && s.profile == Classic:
		return fail(summaryUpdate, fmt.Errorf("the Secret %s does not exist, and creationPolicy Merge makes none", s.secretRef().Name))
	case s.policy() == esv1.CreationMerge && s.secret == nil:
		s.markRefreshed(s.began, esv1.ReasonSecretMissing, messageMissing)
	default:
		if err := s.renderAndWrite(ctx, gathered.Data); err != nil {
			return err
		}
		return s.conclude(ctx, s.began)
	}
	return nil
}

func (s *sync) renderAndWrite(ctx context.Context, fetched map[string][]byte) error {
	if s.sources.templateErr != nil {
		return fail(summaryUpdate, s.sources.templateErr)
	}
	input := render.Input{ExternalSecret: s.es, Fetched: fetched, Sources: s.sources.templates}
	random, intact := render.IsRandom(input), s.isIntact(s.secret)
	if random && intact && s.state.Value.Rendered == seal(s.data(), s.renderInputs(input)) {
		return nil // Rendering again would only change what is random, such as a password's salt.
	}
	want, err := render.Render(ctx, input)
	if err != nil {
		return fail(summaryUpdate, err)
	}
	if intact {
		want.Data = keepEscapes(want.Data, s.data())
	}
	secret, changed, err := s.desired(s.secret, want)
	if err != nil {
		return err
	}
	if s.state.Value.Rendered = ""; random {
		s.state.Value.Rendered = seal(secret.Data, s.renderInputs(input))
	}
	if !changed {
		return nil
	}
	if random || s.sources.anyGenerator((*generator.Found).Varies) {
		s.state.Value.Writing = &intent{Seal: seal(secret.Data, []byte(s.version())), Began: s.began}
		if err := s.state.Save(ctx); err != nil {
			return err
		}
	}
	dropped := s.droppedAtTakeover(secret.Data)
	if err := s.write(ctx, secret, want); err != nil {
		return err
	}
	s.warnDropped(ctx, dropped)
	return nil
}

// conclude ends a refresh that has left the Secret as it should be.
func (s *sync) conclude(ctx context.Context, began time.Time) error {
	if err := s.deleteFormerSecrets(ctx); err != nil {
		return err
	}
	s.status.Binding.Name = s.secret.Name
	if s.merges() {
		s.state.Value.Merged = s.secret.UID
	}
	s.markRefreshed(began, esv1.ReasonSecretSynced, messageSynced)
	return nil
}

func (s *sync) markRefreshed(began time.Time, reason, message string) {
	s.succeed(reason, message)
	s.status.RefreshTime, s.status.SyncedResourceVersion = metav1.NewTime(began), s.version()
	s.state.Value.Refreshed, s.refreshedFrom = began, s.sources.version()
}

func (s *sync) data() map[string][]byte {
	if s.secret == nil {
		return nil
	}
	return s.secret.Data
}

// renderInputs is all that the Secret is made from.
func (s *sync) renderInputs(input render.Input) []byte {
	target, _ := json.Marshal(s.es.Spec.Target) // It was decoded from JSON.
	return fmt.Appendf(target, "%q%q", input.Fetched, input.Sources)
}

var unescapeHTML = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// keepEscapes keeps the JSON values that differ only by the operator's needless escapes.
func keepEscapes(wanted, current map[string][]byte) map[string][]byte {
	kept := maps.Clone(wanted)
	for key, value := range wanted {
		old := current[key]
		if bytes.Contains(old, []byte(`\u00`)) && unescapeHTML.Replace(string(old)) == string(value) && json.Valid(old) && json.Valid(value) {
			kept[key] = old
		}
	}
	return kept
}
