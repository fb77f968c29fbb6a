package expr

import (
	"maps"
	"slices"

	"k8s.io/client-go/util/jsonpath"
)

// maxVisits bounds the values that the paths of one template look at.
const maxVisits = 2_000_000

// reach counts the values that paths may look at, before client-go evaluates them. That has no
// bound of its own, and each [0,0] doubles its results. Where reach cannot tell, it counts too many.
type reach struct {
	visits int
	// ranging is set by range or end, after which each action may run once per earlier result.
	ranging bool
}

func (r *reach) exceeded() bool { return r.visits > maxVisits }

// admits adds a path's visits, and reports whether all are still within the limit.
func (r *reach) admits(path *jsonpath.ListNode, data any) bool {
	r.ranging = false
	starts := []any{data}
	for _, action := range path.Nodes {
		found := r.follow(action, starts)
		if r.ranging && !r.exceeded() {
			starts = slices.Concat(starts, starts, found)
		}
	}
	return !r.exceeded()
}

func (r *reach) follow(node jsonpath.Node, values []any) (found []any) {
	if r.visits += max(len(values), 1); r.exceeded() {
		return nil
	}
	switch node := node.(type) {
	case *jsonpath.ListNode:
		for _, step := range node.Nodes {
			values = r.follow(step, values)
		}
	case *jsonpath.UnionNode:
		for _, branch := range node.Nodes {
			found = append(found, r.follow(branch, values)...)
		}
		return found
	case *jsonpath.FieldNode:
		return members(values, node.Value)
	case *jsonpath.ArrayNode:
		if node.Params[1].Derived {
			return items(values, node.Params[0].Value)
		}
		return r.children(values)
	case *jsonpath.WildcardNode:
		return r.children(values)
	case *jsonpath.FilterNode:
		values = r.children(values)
		r.follow(node.Left, values)
		r.follow(node.Right, values)
	case *jsonpath.RecursiveNode:
		return r.descendants(values)
	case *jsonpath.TextNode:
		return []any{node.Text}
	case *jsonpath.IdentifierNode:
		r.ranging = true
	}
	return values
}

// descendants includes the values themselves.
func (r *reach) descendants(values []any) []any {
	var levels [][]any
	for ; len(values) > 0; values = r.children(values) {
		levels = append(levels, values)
	}
	if r.exceeded() {
		return nil
	}
	return slices.Concat(levels...)
}

// children counts the bytes of a string too, since client-go takes it for a list of them.
func (r *reach) children(values []any) (found []any) {
	for _, value := range values {
		switch value := value.(type) {
		case map[string]any:
			r.visits += len(value)
			found = slices.AppendSeq(found, maps.Values(value))
		case []any:
			r.visits += len(value)
			found = append(found, value...)
		case string:
			r.visits += len(value)
		}
		if r.exceeded() {
			return nil
		}
	}
	return found
}

func members(values []any, key string) (found []any) {
	for _, value := range values {
		object, _ := value.(map[string]any)
		if member, exists := object[key]; exists {
			found = append(found, member)
		}
	}
	return found
}

// items counts a negative index from the end.
func items(values []any, index int) (found []any) {
	for _, value := range values {
		if list, _ := value.([]any); -len(list) <= index && index < len(list) {
			found = append(found, list[(index+len(list))%len(list)])
		}
	}
	return found
}
