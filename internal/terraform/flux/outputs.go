package flux

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/flux/fault"
	"github.com/lullops/lull/internal/terraform/flux/inputs"
)

// maxListedOutputs bounds the names in the status.
const maxListedOutputs = 500

func (p *pass) checkOutputs() error {
	if err := checkOutputsSecret(p.object.Spec.WriteOutputsToSecret, inputs.StateRef(p.object)); err != nil {
		return fault.Stall(inputs.ReasonInvalidSpec, "spec.writeOutputsToSecret: %v", err)
	}
	return nil
}

func checkOutputsSecret(target *tofu.OutputsSecret, state engine.StateRef) error {
	switch {
	case target == nil:
		return nil
	case len(validation.IsDNS1123Subdomain(target.Name)) > 0:
		return fmt.Errorf("%.300q cannot name a Secret", target.Name)
	case target.Name == state.Name():
		return errors.New("it names the Secret that holds the state")
	}
	return nil
}

// showState brings the inventory, the list of outputs and their Secret up to
// date with the last good run. It returns the Secret's data, as it would be if
// the object has none.
func (p *pass) showState(ctx context.Context, want desired) (map[string][]byte, error) {
	outputs, err := p.runs.Outputs(ctx)
	if outputs == nil || err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(outputs.Values))
	p.memory.Status.AvailableOutputs = names[:min(len(names), maxListedOutputs)]
	p.inventory = inventoryOf(outputs.Resources, want.Secrets)
	target := p.object.Spec.WriteOutputsToSecret
	if target == nil || want.Module.Options.Destroy {
		if len(names) == 0 {
			p.remove(tofu.ConditionOutput)
		} else {
			p.set(tofu.ConditionOutput, yes(tofu.ReasonTerraformOutputsAvailable, "Outputs available"))
		}
		return secretData(outputs.Values, nil)
	}
	data, err := secretData(outputs.Values, target.Outputs)
	if err == nil {
		err = p.convergeSecret(ctx, target, data)
	}
	switch problem := faultIn(err); {
	case problem != nil:
		p.set(tofu.ConditionOutput, no(problem.Reason, problem.Message))
	case err != nil:
	case len(data) == 0:
		p.set(tofu.ConditionOutput, yes(tofu.ReasonTerraformOutputsWritten, "No Outputs written"))
	default:
		p.set(tofu.ConditionOutput, yes(tofu.ReasonTerraformOutputsWritten, "Outputs written"))
	}
	return data, err
}

// secretData gives a string as its text, and any other output as JSON with its
// type beside it. Each selection is "output" or "output:key"; none means all.
func secretData(outputs map[string]job.Output, selection []string) (map[string][]byte, error) {
	if len(selection) == 0 {
		selection = slices.Sorted(maps.Keys(outputs))
	}
	data := map[string][]byte{}
	for _, selected := range selection {
		name, key, _ := strings.Cut(selected, ":")
		output, found := outputs[name]
		if !found {
			return nil, fault.New(tofu.ReasonOutputsWritingFailed, "output not found: %s", name)
		}
		key = cmp.Or(key, name)
		var text string
		if string(output.Type) == `"string"` && json.Unmarshal(output.Value, &text) == nil {
			data[key] = []byte(text)
		} else {
			data[key], data[key+"__type"] = compact(output.Value), compact(output.Type)
		}
	}
	return data, nil
}

func compact(value json.RawMessage) []byte {
	var out bytes.Buffer
	_ = json.Compact(&out, value) // It was decoded from JSON.
	return out.Bytes()
}

func (p *pass) convergeSecret(ctx context.Context, target *tofu.OutputsSecret, data map[string][]byte) error {
	ref := cluster.Secrets.Named(p.object.Namespace, target.Name)
	current, err := cluster.Read[corev1.Secret](ctx, p.visit, ref)
	if err != nil {
		return err
	}
	owner, err := p.visit.OwnerReference(ctx, p.object)
	switch {
	case err != nil, current == nil && len(data) == 0:
		return err
	case current != nil && !ownedByName(current, owner):
		return fault.New(tofu.ReasonOutputsWritingFailed, "Secret %s exists and does not belong to this object; delete it or choose another name", target.Name)
	case len(data) == 0:
		return p.visit.DeleteAsRead(ctx, ref, current)
	}
	wanted := cluster.DraftSecret(ref, current)
	fillSecret(wanted, target, data, owner)
	written, err := cluster.PutAsRead(ctx, p.visit, cluster.Secrets, current, wanted, func(err error) error {
		if apierrors.IsInvalid(err) || apierrors.IsRequestEntityTooLargeError(err) {
			return fault.New(tofu.ReasonOutputsWritingFailed, "%v", err)
		}
		return fmt.Errorf("write the outputs to %s: %w", ref, err)
	})
	if written == nil {
		return err
	}
	p.visit.Knows(cluster.Secrets, written)
	p.inform(ctx, tofu.ReasonTerraformOutputsWritten, "Outputs written to Secret "+target.Name)
	return nil
}

// removeOutputs deletes the outputs Secret, if it is this object's.
func (p *pass) removeOutputs(ctx context.Context) error {
	target := p.object.Spec.WriteOutputsToSecret
	if target == nil || len(validation.IsDNS1123Subdomain(target.Name)) > 0 {
		return nil
	}
	ref := cluster.Secrets.Named(p.object.Namespace, target.Name)
	secret, err := cluster.Get[metav1.PartialObjectMetadata](ctx, p.visit.Client, ref)
	if secret == nil || !metav1.IsControlledBy(secret, p.object) {
		return err
	}
	return p.visit.Client.Delete(ctx, ref, secret.UID, secret.ResourceVersion)
}

// ownedByName also accepts the Secret of a deleted object of the same name,
// which the garbage collector may not have reached yet.
func ownedByName(secret *corev1.Secret, owner metav1.OwnerReference) bool {
	controller := metav1.GetControllerOf(secret)
	return controller != nil && controller.Kind == owner.Kind && controller.Name == owner.Name && strings.HasPrefix(controller.APIVersion, tofu.Group+"/")
}

func fillSecret(secret *corev1.Secret, target *tofu.OutputsSecret, data map[string][]byte, owner metav1.OwnerReference) {
	secret.Data = data
	if controller := metav1.GetControllerOfNoCopy(secret); controller != nil {
		*controller = owner
	} else {
		secret.OwnerReferences = append(secret.OwnerReferences, owner)
	}
	for key, value := range target.Labels {
		metav1.SetMetaDataLabel(&secret.ObjectMeta, key, value)
	}
	for key, value := range target.Annotations {
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, key, value)
	}
}
