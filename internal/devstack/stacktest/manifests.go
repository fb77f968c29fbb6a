package stacktest

import (
	"fmt"
	"strings"
)

// StandIn is a YAML document with the CRD of a kind that takes any content, and that no controller
// serves. Its scope is "Namespaced" or "Cluster".
func StandIn(group, version, kind, scope string) string {
	return fmt.Sprintf(`
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]ss.%[1]s}
spec:
  group: %[1]s
  scope: %[5]s
  names: {kind: %[3]s, plural: %[4]ss}
  versions:
    - name: %[2]s
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`, group, version, kind, strings.ToLower(kind), scope)
}

// Empower gives the namespace a ServiceAccount that may do anything in it, through a RoleBinding of the
// same name. That is in force when it returns.
func (n Namespace) Empower(account string) {
	n.t.Helper()
	n.Apply(fmt.Sprintf(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
  subjects: [{kind: ServiceAccount, name: %[1]s, namespace: $NAMESPACE}]}`, account))
	n.WaitForAccess(account, Access{Verb: "create", Resource: "configmaps", Namespace: n.Name}, true)
}
