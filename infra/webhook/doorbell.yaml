# Has the API server ring lull's doorbell. docs/reference/clusters.md says what to put in the two URLs.
# It never covers Secrets, or any other built-in kind.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: lull-doorbell
  labels:
    app.kubernetes.io/part-of: lull
webhooks:
  - name: manifests.doorbell.lull.dev
    clientConfig:
      url: https://URL-ID.lambda-url.REGION.on.aws/CLUSTER/SECRET
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    failurePolicy: Ignore
    timeoutSeconds: 2
    rules:
      - operations: [CREATE, UPDATE, DELETE]
        apiGroups:
          - carto.run
          - lull.dev
          - infra.contrib.fluxcd.io
          - terraform.appvia.io
          - external-secrets.io
          - generators.external-secrets.io
        apiVersions: ["*"]
        # This leaves out subresources, and so every write of a status.
        resources: ["*"]
    matchConditions:
      # Neither a finalizer nor an apply that changes nothing is news.
      - name: changes-what-lull-reads
        expression: >-
          request.operation != 'UPDATE' ||
          object.metadata.generation != oldObject.metadata.generation ||
          object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({}) ||
          object.metadata.?labels.orValue({}) != oldObject.metadata.?labels.orValue({}) ||
          has(object.metadata.deletionTimestamp) != has(oldObject.metadata.deletionTimestamp)
  - name: sources.doorbell.lull.dev
    clientConfig:
      url: https://URL-ID.lambda-url.REGION.on.aws/CLUSTER/SECRET
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    failurePolicy: Ignore
    timeoutSeconds: 2
    rules:
      # Flux announces a new commit in its source's status.
      - operations: [UPDATE]
        apiGroups: [source.toolkit.fluxcd.io]
        apiVersions: ["*"]
        resources: [gitrepositories/status, ocirepositories/status, buckets/status]
    matchConditions:
      - name: has-a-new-artifact
        expression: >-
          object.?status.?artifact.?revision.orValue('') != oldObject.?status.?artifact.?revision.orValue('') ||
          object.?status.?artifact.?digest.orValue('') != oldObject.?status.?artifact.?digest.orValue('')
