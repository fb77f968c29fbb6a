package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"
)

// FieldManager is the manager of lull's writes, unless a peer's name has to be kept.
const FieldManager = "lull"

const pageSize = "500"

// Get reads an object. It returns nil if there is none.
func Get[T any](ctx context.Context, c *Client, ref Ref) (*T, error) {
	body, err := c.get(ctx, ref)
	if body == nil {
		return nil, err
	}
	return decode[T](ref, body)
}

func (c *Client) get(ctx context.Context, ref Ref) ([]byte, error) {
	if ref.Name == "" {
		return nil, errNoName(ref)
	}
	body, err := c.call(ctx, http.MethodGet, ref, func(r *rest.Request) *rest.Request { return r })
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return body, err
}

// Listing is a set of objects as of one resourceVersion.
type Listing[T any] struct {
	Items   []*T
	Version string
}

// List reads the objects that a label selector selects, in all namespaces if none is given.
func List[T any](ctx context.Context, c *Client, kind Kind, namespace, selector string) (Listing[T], error) {
	return list[T](ctx, c, kind, namespace, "labelSelector", selector)
}

// ListNamed reads the objects of one name in all namespaces.
func ListNamed[T any](ctx context.Context, c *Client, kind Kind, name string) (Listing[T], error) {
	return list[T](ctx, c, kind, "", "fieldSelector", NameSelector(name))
}

func list[T any](ctx context.Context, c *Client, kind Kind, namespace, parameter, selector string) (Listing[T], error) {
	var listing Listing[T]
	for ref, next := kind.Named(namespace, ""), ""; ; {
		body, err := c.call(ctx, http.MethodGet, ref, func(r *rest.Request) *rest.Request {
			return r.Param(parameter, selector).Param("limit", pageSize).Param("continue", next)
		})
		if err != nil {
			return Listing[T]{}, err
		}
		page, err := decode[listPage](ref, body)
		if err != nil {
			return Listing[T]{}, err
		}
		for _, raw := range page.Items {
			// The items of a built-in kind do not say what they are.
			item, err := decode[T](ref, fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,%s`, page.APIVersion, kind.Name, raw[1:]))
			if err != nil {
				return Listing[T]{}, err
			}
			listing.Items = append(listing.Items, item)
		}
		if listing.Version, next = page.Metadata.ResourceVersion, page.Metadata.Continue; next == "" {
			return listing, nil
		}
	}
}

type listPage struct {
	APIVersion string            `json:"apiVersion"`
	Metadata   metav1.ListMeta   `json:"metadata"`
	Items      []json.RawMessage `json:"items"`
}

// Create makes an object and returns it as stored.
func Create[T any, P Object[T]](ctx context.Context, c *Client, kind Kind, object P, manager string) (*T, error) {
	return send(ctx, c, http.MethodPost, kind.Named(object.GetNamespace(), ""), (*T)(object), manager)
}

// Update replaces an object, on condition of its resourceVersion. Use it only with a type that
// holds every field, such as a Secret: patch the others.
func Update[T any, P Object[T]](ctx context.Context, c *Client, kind Kind, object P, manager string) (*T, error) {
	ref := kind.Named(object.GetNamespace(), object.GetName())
	if object.GetResourceVersion() == "" {
		return nil, fmt.Errorf("update %s: it has no resourceVersion to be conditional on", ref)
	}
	return send(ctx, c, http.MethodPut, ref, (*T)(object), manager)
}

// Post sends a request object to a subresource, such as a ServiceAccount's token.
func Post[T any](ctx context.Context, c *Client, ref Ref, subresource string, request *T) (*T, error) {
	return send(ctx, c.posting(ref, subresource), http.MethodPost, ref, request, FieldManager, subresource)
}

func send[T any](ctx context.Context, c *Client, verb string, ref Ref, object *T, manager string, subresource ...string) (*T, error) {
	body, err := json.Marshal(object)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", ref, err)
	}
	body, err = c.call(ctx, verb, ref, func(r *rest.Request) *rest.Request {
		return r.SubResource(subresource...).Param("fieldManager", manager).SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body)
	})
	if err != nil {
		return nil, withoutData(err, object)
	}
	return decode[T](ref, body)
}

// Edit is a patch. Its body should carry the resourceVersion that it was made from.
type Edit struct {
	Type types.PatchType
	Body []byte
	// Manager defaults to FieldManager. A server-side apply is always forced.
	Manager     string
	Subresource string
}

// Patch edits an object and returns it as stored.
func Patch[T any](ctx context.Context, c *Client, ref Ref, edit Edit) (*T, error) {
	if ref.Name == "" {
		return nil, errNoName(ref)
	}
	if edit.Manager == "" {
		edit.Manager = FieldManager
	}
	body, err := c.call(ctx, http.MethodPatch, ref, func(r *rest.Request) *rest.Request {
		if edit.Type == types.ApplyPatchType {
			r = r.Param("force", "true")
		}
		return r.SubResource(edit.Subresource).Param("fieldManager", edit.Manager).SetHeader("Content-Type", string(edit.Type)).Body(edit.Body)
	})
	if err != nil {
		return nil, err
	}
	return decode[T](ref, body)
}

// Delete removes the object with the given UID and, if given, resourceVersion, and leaves its
// dependents to the garbage collector. An object that is already gone is no error.
func (c *Client) Delete(ctx context.Context, ref Ref, uid types.UID, resourceVersion string) error {
	if ref.Name == "" {
		return errNoName(ref)
	}
	options := metav1.DeleteOptions{
		TypeMeta:          metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"},
		Preconditions:     &metav1.Preconditions{UID: &uid},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	if c.dryRun { // With a body, the API server takes no option from the query.
		options.DryRun = []string{metav1.DryRunAll}
	}
	if resourceVersion != "" {
		options.Preconditions.ResourceVersion = &resourceVersion
	}
	body, err := json.Marshal(options)
	if err != nil {
		return err
	}
	_, err = c.call(ctx, http.MethodDelete, ref, func(r *rest.Request) *rest.Request {
		return r.SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body)
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (c *Client) call(ctx context.Context, verb string, ref Ref, build func(*rest.Request) *rest.Request) ([]byte, error) {
	request, err := c.Request(ctx, verb, ref)
	if err != nil {
		return nil, err
	}
	if verb != http.MethodGet && c.dryRun {
		request = request.Param("dryRun", metav1.DryRunAll)
	}
	if verb != http.MethodGet && c.strict {
		request = request.Param("fieldValidation", metav1.FieldValidationStrict)
	}
	body, err := c.Do(ctx, build(request))
	return body, c.CheckKind(ref.Kind, err)
}

// decode matches field names by case and keeps whole numbers whole, as the API server does.
func decode[T any](ref Ref, body []byte) (*T, error) {
	object := new(T)
	if err := kjson.Unmarshal(body, object); err != nil {
		return nil, fmt.Errorf("decode %s: %w", ref, err)
	}
	return object, nil
}

// errNoName keeps an empty field in a manifest from addressing a whole collection.
func errNoName(ref Ref) error { return fmt.Errorf("a reference to a %s has no name", ref.Kind.Name) }
