package inputs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/terraform/flux/fault"
	"github.com/lullops/lull/internal/terraform/ptr"
)

// maxInputs bounds the bytes that one object takes from references. A job holds them up to
// three times over, and must stay within the runner's limit.
const maxInputs = 2 << 20

// data is the content of a Secret or ConfigMap.
type data map[string][]byte

// readFunc returns nil for an object that does not exist.
type readFunc func(ctx context.Context, ref cluster.Ref) (*data, error)

// reference is a field that names a Secret or ConfigMap.
type reference struct {
	// field and reason are for its faults.
	field, reason string
	kind          tofu.DataKind
	// namespace is empty for the object's own.
	namespace, name string
	// optional forgives an absent object or key, and nothing else.
	optional bool
}

func (r reference) fail(format string, args ...any) error {
	return fault.New(r.reason, "%s: %s", r.field, fmt.Sprintf(format, args...))
}

// load returns nil for an optional object that is absent.
func (b *builder) load(ctx context.Context, r reference) (data, error) {
	if len(validation.IsDNS1123Subdomain(r.name)) > 0 {
		return nil, fault.Stall(r.reason, "%s: %.300q cannot name a %s", r.field, r.name, r.kind)
	}
	ref := cluster.Kind{Name: string(r.kind)}.Named(cmp.Or(r.namespace, b.object.Namespace), r.name)
	content, known := b.loaded[ref]
	if !known {
		var err error
		content, err = b.read(ctx, ref)
		if apierrors.IsForbidden(err) {
			return nil, r.fail("%v", err)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: read %s: %w", r.field, ref, err)
		}
		b.loaded[ref] = content
	}
	if content == nil && !r.optional && !b.offline {
		return nil, r.fail("%s not found; create it", ref)
	}
	return ptr.OrZero(content), nil
}

// take returns one key, and notes that the run depends on it.
func (b *builder) take(ctx context.Context, r reference, key string) (value []byte, found bool, err error) {
	content, err := b.load(ctx, r)
	if err != nil {
		return nil, false, err
	}
	if value, found = content[key]; !found {
		if r.optional || b.offline {
			return nil, false, nil
		}
		return nil, false, r.fail("%s %s has no key %.253q; add it", r.kind, r.name, key)
	}
	if b.taken += len(value); b.taken > maxInputs {
		return nil, false, r.fail("the object reads more than %d MiB from Secrets and ConfigMaps; name fewer keys", maxInputs>>20)
	}
	if r.kind != tofu.DataSecret {
		b.used.Note(r.field, key, string(value))
		return value, true, nil
	}
	b.used.NoteSecret(r.field, key, string(value))
	if !isTypeKey(content, key) {
		b.mask(string(value))
	}
	return value, true, nil
}

// text is take for what travels as JSON, which would silently alter other bytes.
func (b *builder) text(ctx context.Context, r reference, key string) (text string, found bool, err error) {
	value, found, err := b.take(ctx, r, key)
	if !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
		return "", false, r.fail("key %q of %s %s is not text; store it in base64, or use spec.fileMappings", key, r.kind, r.name)
	}
	return string(value), found, err
}

// texts reads the given keys or, if there are none, all.
func (b *builder) texts(ctx context.Context, r reference, keys []string) (map[string]string, error) {
	content, err := b.load(ctx, r)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		keys = slices.Sorted(maps.Keys(content))
	}
	texts := map[string]string{}
	for _, key := range keys {
		text, found, err := b.text(ctx, r, key)
		if err != nil {
			return nil, err
		}
		if found {
			texts[key] = text
		}
	}
	return texts, nil
}

// valueFrom resolves a source as a Pod does. A selector that only a Pod can answer is reported
// as ignored, and sets nothing.
func (b *builder) valueFrom(ctx context.Context, field, reason string, from *corev1.EnvVarSource) (text string, found bool, err error) {
	switch secret, config, path := from.SecretKeyRef, from.ConfigMapKeyRef, ptr.OrZero(from.FieldRef).FieldPath; {
	case secret != nil:
		return b.text(ctx, reference{field: field, reason: reason, kind: tofu.DataSecret, name: secret.Name, optional: ptr.OrZero(secret.Optional)}, secret.Key)
	case config != nil:
		return b.text(ctx, reference{field: field, reason: reason, kind: tofu.DataConfigMap, name: config.Name, optional: ptr.OrZero(config.Optional)}, config.Key)
	case path == "metadata.namespace":
		return b.object.Namespace, true, nil
	case path == "metadata.name":
		return b.object.Name, true, nil
	}
	b.Ignored = append(b.Ignored, field)
	return "", false, nil
}

// typeSuffixes end the keys that give the type of an output, in tofu-controller's new and old form.
var typeSuffixes = []string{"__type", ".type"}

func hasType(content data, key string) bool {
	return slices.ContainsFunc(typeSuffixes, func(suffix string) bool {
		_, found := content[key+suffix]
		return found
	})
}

func isTypeKey(content data, key string) bool {
	return slices.ContainsFunc(typeSuffixes, func(suffix string) bool {
		output, cut := strings.CutSuffix(key, suffix)
		_, found := content[output]
		return cut && found
	})
}
