package store

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
)

// admit checks a cluster store's conditions against the visited namespace.
func admit(ctx context.Context, v *cluster.Visit, conditions []esv1.NamespaceCondition) error {
	var namespaceLabels labels.Set
	if slices.ContainsFunc(conditions, func(c esv1.NamespaceCondition) bool { return c.NamespaceSelector != nil }) {
		namespace, err := cluster.ReadShared[metav1.PartialObjectMetadata](ctx, v, cluster.Namespaces.Named("", v.Key.Namespace))
		if err != nil {
			return fmt.Errorf("read the namespace's labels: %w", err)
		}
		if namespace != nil {
			namespaceLabels = namespace.Labels
		}
	}
	allowed, err := allows(conditions, v.Key.Namespace, namespaceLabels)
	if err == nil && !allowed {
		err = fmt.Errorf("its spec.conditions do not allow the namespace %s", v.Key.Namespace)
	}
	return err
}

// allows reports whether any part of any condition matches. A malformed part allows nobody.
func allows(conditions []esv1.NamespaceCondition, namespace string, namespaceLabels labels.Set) (bool, error) {
	allowed := len(conditions) == 0
	for i, condition := range conditions {
		selector, err := metav1.LabelSelectorAsSelector(condition.NamespaceSelector)
		if err != nil {
			return false, fmt.Errorf("spec.conditions[%d].namespaceSelector: %w", i, err)
		}
		allowed = allowed || selector.Matches(namespaceLabels) || slices.Contains(condition.Namespaces, namespace)
		for j, pattern := range condition.NamespaceRegexes {
			matched, err := regexp.MatchString(pattern, namespace)
			if err != nil {
				return false, fmt.Errorf("spec.conditions[%d].namespaceRegexes[%d]: %w", i, j, err)
			}
			allowed = allowed || matched
		}
	}
	return allowed, nil
}
