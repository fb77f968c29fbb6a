# The least object of each kind that a page shows a part of. The part is merged into it.
Terraform:
  apiVersion: infra.contrib.fluxcd.io/v1alpha2
  kind: Terraform
  metadata: {name: least}
  spec: {interval: 1h, sourceRef: {kind: GitRepository, name: modules}}
Stack:
  apiVersion: lull.dev/v1alpha1
  kind: Stack
  metadata: {name: least}
  spec: {serviceAccountName: deployer}
