# A module from S3, with no Flux. The operator must have listed the bucket: see
# docs/reference/terraform-fields.md. Each upload starts a plan:
#
#   tar -czf - -C examples/terraform/module . | aws s3 cp - s3://acme-modules/shared/database.tar.gz
apiVersion: v1
kind: ConfigMap
metadata:
  name: database-settings
  namespace: default
data:
  prefix: orders
---
apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata:
  name: database-from-s3
  namespace: default
  annotations:
    lull.dev/source: s3://acme-modules/shared/database.tar.gz
spec:
  interval: 1h
  approvePlan: auto
  # The CRD requires this field. With the annotation, lull does not read it.
  sourceRef:
    kind: Bucket
    name: unused
  varsFrom:
    - kind: ConfigMap
      name: database-settings
  writeOutputsToSecret:
    name: database-from-s3-outputs
