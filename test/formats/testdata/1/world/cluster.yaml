- apiVersion: carto.run/v1alpha1
  kind: ClusterRunTemplate
  metadata: {creationTimestamp: '2026-12-25T19:09:50Z', generation: 1, name: format-1, uid: 198badc1-3b1e-4b34-85a0-00ba41d8b9b0}
  spec:
    outputs: {job: metadata.name}
    template:
      apiVersion: batch/v1
      kind: Job
      metadata: {generateName: migrate-}
      spec:
        template:
          spec:
            containers:
            - {image: sample, name: c}
            restartPolicy: Never
- apiVersion: carto.run/v1alpha1
  kind: Runnable
  metadata: {creationTimestamp: '2026-12-25T19:09:50Z', generation: 1, name: migrate, namespace: format-1, uid: 0ab364d8-4558-46b7-9f30-770d11e2d41f}
  spec:
    retentionPolicy: {maxFailedRuns: 10, maxSuccessfulRuns: 10}
    runTemplateRef: {name: format-1}
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T19:09:50Z', message: '', reason: Ready, status: 'True', type: RunTemplateReady}
    - {lastTransitionTime: '2026-12-25T19:09:53Z', message: Reached expected number of succeeded pods, reason: SucceededCondition, status: 'True', type: StampedObjectCondition}
    - {lastTransitionTime: '2026-12-25T19:09:50Z', message: '', reason: Unknown, status: Unknown, type: StampedObjectReady}
    - {lastTransitionTime: '2026-12-25T19:09:53Z', message: '', reason: Ready, status: 'True', type: Ready}
    observedGeneration: 1
    outputs: {job: migrate-062b857c}
- apiVersion: lull.dev/v1alpha1
  kind: Stack
  metadata:
    creationTimestamp: '2026-12-25T19:09:50Z'
    finalizers: [lull.dev/stack]
    generation: 1
    name: shop
    namespace: format-1
    uid: 2713b72d-cd55-461d-8b5f-27b8bee760f2
  spec:
    resources:
    - name: settings
      protect: true
      template:
        apiVersion: v1
        data: {color: green}
        kind: ConfigMap
        metadata: {name: settings}
    - name: login
      replaceOnChanges: [stringData.color]
      template:
        apiVersion: v1
        kind: Secret
        metadata: {name: login}
        stringData: {color: $(resources.settings.data.color)$}
    - dependsOn: [login]
      name: seed
      template:
        apiVersion: batch/v1
        kind: Job
        metadata: {name: seed}
        spec:
          template:
            spec:
              containers:
              - {image: sample, name: c}
              restartPolicy: Never
          ttlSecondsAfterFinished: 0
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T19:09:53Z', message: every node is ready, observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    observedGeneration: 1
    readyResources: 3/3
    resources:
    - name: settings
      object: {kind: ConfigMap, name: settings, namespace: format-1}
      phase: Ready
      reason: Ready
      uid: a664711a-6032-4578-8e07-f0ae3cd9d80f
    - name: login
      object: {kind: Secret, name: login, namespace: format-1}
      phase: Ready
      reason: Ready
      uid: ab61d039-6e23-4f40-99f3-1d7a4b16ea70
    - name: seed
      object: {group: batch, kind: Job, name: seed, namespace: format-1}
      phase: Ready
      reason: Ready
      uid: a5d01e9b-67fe-4e75-93cc-689b8fcab815
    salt: 4S3AEYVQ3XIA5TFXRDJXVJEK2M
- apiVersion: generators.external-secrets.io/v1alpha1
  kind: Password
  metadata: {creationTimestamp: '2026-12-25T19:09:50Z', generation: 1, name: pin, namespace: format-1, uid: 87ea1fb2-7bac-476f-9680-6a96e43ed8ad}
  spec: {allowRepeat: true, digits: 4, encoding: raw, length: 4, noUpper: false, symbols: 0}
- apiVersion: external-secrets.io/v1
  kind: SecretStore
  metadata: {creationTimestamp: '2026-12-25T19:09:50Z', generation: 1, name: store, namespace: format-1, uid: 22d1ecfe-54ca-4563-9a5b-3f08996cbf13}
  spec:
    provider:
      fake:
        data:
        - {key: word, value: sample}
  status:
    capabilities: ReadWrite
    conditions:
    - {lastTransitionTime: '2026-12-25T19:09:53Z', message: store validated, reason: Valid, status: 'True', type: Ready}
- apiVersion: external-secrets.io/v1
  kind: ClusterExternalSecret
  metadata: {creationTimestamp: '2026-12-25T19:09:50Z', generation: 1, name: format-1, uid: e98849c4-dd1c-4704-9599-f982eede9b78}
  spec:
    externalSecretName: salted
    externalSecretSpec:
      data:
      - remoteRef: {key: word}
        secretKey: word
      refreshInterval: 1h
      secretStoreRef: {name: store}
      target:
        creationPolicy: Owner
        deletionPolicy: Retain
        template:
          data: {salted: '{{ .word }} {{ randAlphaNum 6 }}'}
          engineVersion: v2
          mergePolicy: Replace
    namespaces: [format-1]
  status:
    conditions:
    - {status: 'True', type: Ready}
    externalSecretName: salted
    provisionedNamespaces: [format-1]
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {creationTimestamp: '2026-12-25T19:09:50Z', generation: 1, name: pin, namespace: format-1, uid: ff8b6a5a-9950-4461-9cf9-81d9e96be556}
  spec:
    dataFrom:
    - sourceRef:
        generatorRef: {apiVersion: generators.external-secrets.io/v1alpha1, kind: Password, name: pin}
    refreshInterval: 876000h
    target: {creationPolicy: Owner, deletionPolicy: Retain}
  status:
    binding: {name: pin}
    conditions:
    - {lastTransitionTime: '2026-12-25T19:09:53Z', message: secret synced, reason: SecretSynced, status: 'True', type: Ready}
    refreshTime: '2026-12-25T19:09:53Z'
    syncedResourceVersion: 1-f47fe3c0b255b6dd8047cdffa772587bb829efe7a1cb70febeda2eb2
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata:
    creationTimestamp: '2026-12-25T19:09:53Z'
    generation: 1
    name: salted
    namespace: format-1
    ownerReferences:
    - {apiVersion: external-secrets.io/v1, blockOwnerDeletion: true, controller: true, kind: ClusterExternalSecret, name: format-1, uid: e98849c4-dd1c-4704-9599-f982eede9b78}
    uid: f6ff6773-18ec-4576-993a-9baf662fbda7
  spec:
    data:
    - remoteRef: {key: word}
      secretKey: word
    refreshInterval: 1h
    secretStoreRef: {name: store}
    target:
      creationPolicy: Owner
      deletionPolicy: Retain
      template:
        data: {salted: '{{ .word }} {{ randAlphaNum 6 }}'}
        engineVersion: v2
        mergePolicy: Replace
  status:
    binding: {name: salted}
    conditions:
    - {lastTransitionTime: '2026-12-25T19:09:53Z', message: secret synced, reason: SecretSynced, status: 'True', type: Ready}
    refreshTime: '2026-12-25T19:09:53Z'
    syncedResourceVersion: 1-f47fe3c0b255b6dd8047cdffa772587bb829efe7a1cb70febeda2eb2
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: GitRepository
  metadata: {creationTimestamp: '2026-12-25T19:09:50Z', generation: 1, name: module, namespace: format-1, uid: 8c491dcb-dcfa-4143-b1f9-a0fb33245778}
  spec: {url: unused}
  status:
    artifact: {digest: 'sha256:3a0807a89446739871f1aca62f9ef6f4157670f8340556a26c2729995191b06a', lastUpdateTime: '2026-12-25T19:09:50Z', revision: 'main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8', size: 175, url: $SOURCES/3a0807a89446739871f1aca62f9ef6f4157670f8.tar.gz}
- apiVersion: infra.contrib.fluxcd.io/v1alpha2
  kind: Terraform
  metadata:
    creationTimestamp: '2026-12-25T19:09:50Z'
    finalizers: [finalizers.tf.contrib.fluxcd.io]
    generation: 1
    name: applied
    namespace: format-1
    uid: 3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d
  spec:
    alwaysCleanupRunnerPod: true
    approvePlan: auto
    destroyResourcesOnDeletion: false
    disableDriftDetection: false
    force: false
    interval: 876000h
    parallelism: 0
    refreshBeforeApply: false
    retryStrategy: StaticInterval
    runnerTerminationGracePeriodSeconds: 30
    serviceAccountName: tf-runner
    sourceRef: {kind: GitRepository, name: module}
    storeReadablePlan: none
    upgradeOnInit: true
    varsFrom:
    - {kind: Secret, name: inputs}
    workspace: default
    writeOutputsToSecret: {name: applied-outputs}
  status:
    availableOutputs: [word]
    conditions:
    - {lastTransitionTime: '2026-12-25T19:09:58Z', message: 'Outputs written: main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8', observedGeneration: 1, reason: TerraformOutputsWritten, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-25T19:09:57Z', message: Plan generated, observedGeneration: 1, reason: TerraformPlannedWithChanges, status: 'True', type: Plan}
    - {lastTransitionTime: '2026-12-25T19:09:58Z', message: Applied successfully, observedGeneration: 1, reason: TerraformAppliedSucceed, status: 'True', type: Apply}
    - {lastTransitionTime: '2026-12-25T19:09:58Z', message: Outputs written, observedGeneration: 1, reason: TerraformOutputsWritten, status: 'True', type: Output}
    lastAppliedRevision: main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8
    lastAttemptedRevision: main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8
    lastPlanAt: '2026-12-25T19:09:57Z'
    lastPlannedGeneration: 1
    lastPlannedRevision: main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8
    lastSuccessfulReconcileAt: '2026-12-25T19:09:58Z'
    observedGeneration: 1
    plan: {lastApplied: plan-main-3a0807a894}
- apiVersion: infra.contrib.fluxcd.io/v1alpha2
  kind: Terraform
  metadata:
    creationTimestamp: '2026-12-25T19:09:50Z'
    finalizers: [finalizers.tf.contrib.fluxcd.io]
    generation: 1
    name: waiting
    namespace: format-1
    uid: a288b41d-511d-47d3-a99c-fe29501448a0
  spec:
    alwaysCleanupRunnerPod: true
    destroyResourcesOnDeletion: false
    disableDriftDetection: false
    force: false
    interval: 876000h
    parallelism: 0
    refreshBeforeApply: false
    retryStrategy: StaticInterval
    runnerTerminationGracePeriodSeconds: 30
    serviceAccountName: tf-runner
    sourceRef: {kind: GitRepository, name: module}
    storeReadablePlan: none
    upgradeOnInit: true
    workspace: default
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T19:09:55Z', message: 'Plan generated: set approvePlan: "plan-main-3a0807a894" to approve this plan.', observedGeneration: 1, reason: TerraformPlannedWithChanges, status: Unknown, type: Ready}
    - {lastTransitionTime: '2026-12-25T19:09:55Z', message: 'Plan generated: set approvePlan: "plan-main-3a0807a894" to approve this plan.', observedGeneration: 1, reason: Progressing, status: 'True', type: Reconciling}
    - {lastTransitionTime: '2026-12-25T19:09:57Z', message: Plan generated, observedGeneration: 1, reason: TerraformPlannedWithChanges, status: 'True', type: Plan}
    lastAttemptedRevision: main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8
    lastPlanAt: '2026-12-25T19:09:57Z'
    lastPlannedGeneration: 1
    lastPlannedRevision: main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8
    observedGeneration: 1
    plan: {pending: plan-main-3a0807a894}
- apiVersion: terraform.appvia.io/v1alpha1
  kind: Provider
  metadata: {creationTimestamp: '2026-12-25T19:09:50Z', generation: 1, name: format-1, uid: 13120345-a728-4f24-9162-bf1a7f261cae}
  spec:
    provider: terraform
    secretRef: {name: inputs, namespace: format-1}
    source: secret
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T19:09:54Z', message: The Provider can be used, name: Provider Ready, observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-25T19:09:54Z', message: Preloading is off, name: Preload Data, observedGeneration: 1, reason: Disabled, status: 'False', type: PreloadReady}
    lastReconcile: {generation: 1, time: '2026-12-25T19:09:54Z'}
    lastSuccess: {generation: 1, time: '2026-12-25T19:09:54Z'}
- apiVersion: terraform.appvia.io/v1alpha1
  kind: Configuration
  metadata:
    creationTimestamp: '2026-12-25T19:09:50Z'
    finalizers: [configuration.terraform.appvia.io]
    generation: 1
    name: bucket
    namespace: format-1
    uid: c37345a8-35ee-468b-8c82-0a5e8a487beb
  spec:
    enableAutoApproval: true
    module: $SOURCES/3a0807a89446739871f1aca62f9ef6f4157670f8.tar.gz
    providerRef: {name: format-1}
    writeConnectionSecretToRef: {name: bucket-outputs}
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T19:09:55Z', message: The Provider is ready, name: Provider ready, observedGeneration: 1, reason: Ready, status: 'True', type: ProviderReady}
    - {lastTransitionTime: '2026-12-25T19:09:57Z', message: The plan is complete, name: Terraform Plan, observedGeneration: 1, reason: Ready, status: 'True', type: TerraformPlan}
    - {lastTransitionTime: '2026-12-25T19:09:57Z', message: No Policy asks for a scan, name: Security Policy, observedGeneration: 1, reason: Ready, status: 'True', type: SecurityPolicy}
    - {lastTransitionTime: '2026-12-25T19:09:58Z', message: The resources match the module, name: Terraform Apply, observedGeneration: 1, reason: Ready, status: 'True', type: TerraformApply}
    - {lastTransitionTime: '2026-12-25T19:09:58Z', message: The resources are ready, name: Ready, observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    costs: {monthly: Not Enabled}
    lastReconcile: {generation: 1, time: '2026-12-25T19:09:58Z'}
    lastSuccess: {generation: 1, time: '2026-12-25T19:09:58Z'}
    resourceStatus: InSync
    resources: 1
    terraformVersion: 1.11.5
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations: {lull.dev/digest: 'sha256:cd711c3ccdb83e0fa248bf980391392e0fae66b14c478fa1b112372616614004', lull.dev/repeats: '0', lull.dev/replaced: '0', lull.dev/sequence: '1', lull.dev/template: format-1}
    creationTimestamp: '2026-12-25T19:09:50Z'
    generateName: migrate-
    generation: 1
    labels: {carto.run/run-template-name: format-1, carto.run/runnable-name: migrate}
    name: migrate-062b857c
    namespace: format-1
    ownerReferences:
    - {apiVersion: carto.run/v1alpha1, blockOwnerDeletion: true, controller: true, kind: Runnable, name: migrate, uid: 0ab364d8-4558-46b7-9f30-770d11e2d41f}
    uid: ccd79d7e-3e55-48df-9539-6bb0f8363499
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels: {batch.kubernetes.io/controller-uid: ccd79d7e-3e55-48df-9539-6bb0f8363499}
    suspend: false
    template:
      metadata:
        labels: {batch.kubernetes.io/controller-uid: ccd79d7e-3e55-48df-9539-6bb0f8363499, batch.kubernetes.io/job-name: migrate-062b857c, controller-uid: ccd79d7e-3e55-48df-9539-6bb0f8363499, job-name: migrate-062b857c}
      spec:
        containers:
        - image: sample
          imagePullPolicy: Always
          name: c
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    completionTime: '2026-12-25T19:09:52Z'
    conditions:
    - {lastProbeTime: '2026-12-25T19:09:52Z', lastTransitionTime: '2026-12-25T19:09:52Z', message: Reached expected number of succeeded pods, reason: CompletionsReached, status: 'True', type: SuccessCriteriaMet}
    - {lastProbeTime: '2026-12-25T19:09:52Z', lastTransitionTime: '2026-12-25T19:09:52Z', message: Reached expected number of succeeded pods, reason: CompletionsReached, status: 'True', type: Complete}
    ready: 0
    startTime: '2026-12-25T19:09:50Z'
    succeeded: 1
    terminating: 0
    uncountedTerminatedPods: {}
- apiVersion: v1
  data: {color: green}
  kind: ConfigMap
  metadata:
    annotations: {lull.dev/stack-node: '{"version":1,"node":"settings","token":"ERQFRFTY4TXUHTTH554NXJWSDT","protect":true,"hash":"9235983bfedc93b774f2fd2de4a654d0"}', lull.dev/stack-owner: 2713b72d-cd55-461d-8b5f-27b8bee760f2 ConfigMap format-1/settings}
    creationTimestamp: '2026-12-25T19:09:50Z'
    labels: {lull.dev/stack-uid: 2713b72d-cd55-461d-8b5f-27b8bee760f2}
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:color: {}
        f:metadata:
          f:annotations:
            .: {}
            f:lull.dev/stack-node: {}
            f:lull.dev/stack-owner: {}
          f:labels:
            .: {}
            f:lull.dev/stack-uid: {}
      manager: lull-stack
      operation: Apply
      time: '2026-12-25T19:09:50Z'
    name: settings
    namespace: format-1
    uid: a664711a-6032-4578-8e07-f0ae3cd9d80f
- apiVersion: v1
  data: {word: c2FtcGxl}
  kind: Secret
  metadata:
    creationTimestamp: '2026-12-25T19:09:58Z'
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:word: {}
        f:metadata:
          f:ownerReferences:
            .: {}
            k:{"uid":"3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d"}: {}
        f:type: {}
      manager: lull
      operation: Update
      time: '2026-12-25T19:09:58Z'
    name: applied-outputs
    namespace: format-1
    ownerReferences:
    - {apiVersion: infra.contrib.fluxcd.io/v1alpha2, blockOwnerDeletion: true, controller: true, kind: Terraform, name: applied, uid: 3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d}
    uid: 72b626e0-3516-4615-9d31-ace9fe07284f
  type: Opaque
- apiVersion: v1
  data: {WORD: b25l}
  kind: Secret
  metadata:
    creationTimestamp: '2026-12-25T19:09:58Z'
    labels: {terraform.appvia.io/configuration: bucket, terraform.appvia.io/configuration-uid: c37345a8-35ee-468b-8c82-0a5e8a487beb, terraform.appvia.io/namespace: format-1}
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:WORD: {}
        f:metadata:
          f:labels:
            .: {}
            f:terraform.appvia.io/configuration: {}
            f:terraform.appvia.io/configuration-uid: {}
            f:terraform.appvia.io/namespace: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb"}: {}
        f:type: {}
      manager: lull
      operation: Update
      time: '2026-12-25T19:09:58Z'
    name: bucket-outputs
    namespace: format-1
    ownerReferences:
    - {apiVersion: terraform.appvia.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: Configuration, name: bucket, uid: c37345a8-35ee-468b-8c82-0a5e8a487beb}
    uid: 4ab75f1d-73e7-4ff8-a125-15ba345f8fbf
  type: Opaque
- apiVersion: v1
  data: {word: c2FtcGxl}
  kind: Secret
  metadata:
    creationTimestamp: '2026-12-25T19:09:50Z'
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:stringData:
          f:word: {}
      manager: lull-dev
      operation: Apply
      time: '2026-12-25T19:09:50Z'
    name: inputs
    namespace: format-1
    uid: c182a01b-2cc8-4575-a330-41bac966bd1a
  type: Opaque
- apiVersion: v1
  data: {color: Z3JlZW4=}
  kind: Secret
  metadata:
    annotations: {lull.dev/sensitive: 'true', lull.dev/stack-node: '{"version":1,"node":"login","token":"KBOMB34XTFDC7U2CHJVV6TZSHI","dependencies":["settings"],"hash":"5b522fa170f3c20568771c0469b19f97","triggers":{"stringData.color (69daff)":"e1359ec1d7bcc4d177fd30241d50eec6"}}', lull.dev/stack-owner: 2713b72d-cd55-461d-8b5f-27b8bee760f2 Secret format-1/login}
    creationTimestamp: '2026-12-25T19:09:50Z'
    labels: {lull.dev/stack-uid: 2713b72d-cd55-461d-8b5f-27b8bee760f2}
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:color: {}
        f:metadata:
          f:annotations:
            .: {}
            f:lull.dev/sensitive: {}
            f:lull.dev/stack-node: {}
            f:lull.dev/stack-owner: {}
          f:labels:
            .: {}
            f:lull.dev/stack-uid: {}
        f:type: {}
      manager: lull-stack
      operation: Apply
      time: '2026-12-25T19:09:50Z'
    name: login
    namespace: format-1
    uid: ab61d039-6e23-4f40-99f3-1d7a4b16ea70
  type: Opaque
- apiVersion: v1
  data: {password: NjM0NA==}
  kind: Secret
  metadata:
    annotations: {reconcile.external-secrets.io/data-hash: 693f4ce0990d85b99dfe78fb2325084e3a91dd3c864960ca6f84168b}
    creationTimestamp: '2026-12-25T19:09:53Z'
    labels: {reconcile.external-secrets.io/created-by: 99f5607aa292502be92ed25fc3d1844edb7dca4c3d51878d210920a1, reconcile.external-secrets.io/managed: 'true'}
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:password: {}
        f:metadata:
          f:annotations:
            .: {}
            f:reconcile.external-secrets.io/data-hash: {}
          f:labels:
            .: {}
            f:reconcile.external-secrets.io/created-by: {}
            f:reconcile.external-secrets.io/managed: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"ff8b6a5a-9950-4461-9cf9-81d9e96be556"}: {}
        f:type: {}
      manager: externalsecrets.external-secrets.io/pin
      operation: Update
      time: '2026-12-25T19:09:53Z'
    name: pin
    namespace: format-1
    ownerReferences:
    - {apiVersion: external-secrets.io/v1, blockOwnerDeletion: true, controller: true, kind: ExternalSecret, name: pin, uid: ff8b6a5a-9950-4461-9cf9-81d9e96be556}
    uid: aa2c7a34-3e08-42ad-979a-2bf91b1e9b39
  type: Opaque
- apiVersion: v1
  data: {salted: c2FtcGxlIHBoSm1Pbw==}
  kind: Secret
  metadata:
    annotations: {reconcile.external-secrets.io/data-hash: 43c03e152586d90af3ba038b51f416e758b6b306e173fa151498dbf7}
    creationTimestamp: '2026-12-25T19:09:53Z'
    labels: {reconcile.external-secrets.io/created-by: 2801a42e4d6ceeec87fcc5cd8bdd714fdef7adc475138efb2cf59932, reconcile.external-secrets.io/managed: 'true'}
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:salted: {}
        f:metadata:
          f:annotations:
            .: {}
            f:reconcile.external-secrets.io/data-hash: {}
          f:labels:
            .: {}
            f:reconcile.external-secrets.io/created-by: {}
            f:reconcile.external-secrets.io/managed: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"f6ff6773-18ec-4576-993a-9baf662fbda7"}: {}
        f:type: {}
      manager: externalsecrets.external-secrets.io/salted
      operation: Update
      time: '2026-12-25T19:09:53Z'
    name: salted
    namespace: format-1
    ownerReferences:
    - {apiVersion: external-secrets.io/v1, blockOwnerDeletion: true, controller: true, kind: ExternalSecret, name: salted, uid: f6ff6773-18ec-4576-993a-9baf662fbda7}
    uid: 26b715c2-b894-4c58-a502-d8f3cb4cbdf0
  type: Opaque
- apiVersion: v1
  data: {tfplan: b21pdHRlZA==}
  kind: Secret
  metadata:
    annotations: {encoding: gzip, infra.contrib.fluxcd.io/plan-full-name: waiting, infra.contrib.fluxcd.io/plan-full-workspace: default, infra.contrib.fluxcd.io/plan-hash: 69af8cdcc6a3f5300654e4adf9e1e4c217887b05b1c437734c63b62e7a172bf5, savedPlan: plan-main-3a0807a894}
    creationTimestamp: '2026-12-25T19:09:57Z'
    labels: {infra.contrib.fluxcd.io/plan-name: waiting, infra.contrib.fluxcd.io/plan-workspace: default}
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:tfplan: {}
        f:metadata:
          f:annotations:
            .: {}
            f:encoding: {}
            f:infra.contrib.fluxcd.io/plan-full-name: {}
            f:infra.contrib.fluxcd.io/plan-full-workspace: {}
            f:infra.contrib.fluxcd.io/plan-hash: {}
            f:savedPlan: {}
          f:labels:
            .: {}
            f:infra.contrib.fluxcd.io/plan-name: {}
            f:infra.contrib.fluxcd.io/plan-workspace: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"a288b41d-511d-47d3-a99c-fe29501448a0"}: {}
        f:type: {}
      manager: lull
      operation: Update
      time: '2026-12-25T19:09:57Z'
    name: tfplan-default-waiting
    namespace: format-1
    ownerReferences:
    - {apiVersion: infra.contrib.fluxcd.io/v1alpha2, kind: Terraform, name: waiting, uid: a288b41d-511d-47d3-a99c-fe29501448a0}
    uid: 58da94db-132d-4128-ad9d-5298c4d4ac6a
  type: Opaque
- apiVersion: v1
  data: {tfstate: H4sIAAAAAAAA/4xRwY7jIBS772f4TDpNk6Ytv9KpqtfwyKAlED2gq1WVf18l0jR7nBNg8LOxX3iyJBcDdKuQWYRslPH+RlHv6np3hEJiceShawXvAtPA0Gi7vd03xla2Y1udL52t2q43VVN3zflgm0tPDRRiyVPJCfqFP1HMsj7Jl2VConHyDIX8d1rPWVwYMM8KwikW6TlBX18Yo1nuRwo0sNkIm2lDmaAQaFzwVUhhkvh0hgX6vb1+bqSdix+P4nx24eMNfuIGBRdSpvAtn/ovHmkLZq9AOYt7lMzrx5yBhj1y1xiy1aHt6oq5PVWtMZfqxM3RnutT/dgf1tFTyT9J4Tu6n73N4oaBJd2FJ089Q4fi/bx0F5LL7sn3/z1fb/Ntvin0X9z/vgun4peOVs6vfwEAAP//wZF6ERoCAAA=}
  kind: Secret
  metadata:
    annotations: {encoding: gzip}
    creationTimestamp: '2026-12-25T19:09:58Z'
    labels: {app.kubernetes.io/managed-by: terraform, tfstate: 'true', tfstateSecretSuffix: applied, tfstateWorkspace: default}
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:tfstate: {}
        f:metadata:
          f:annotations:
            .: {}
            f:encoding: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
            f:tfstate: {}
            f:tfstateSecretSuffix: {}
            f:tfstateWorkspace: {}
        f:type: {}
      manager: lull
      operation: Update
      time: '2026-12-25T19:09:58Z'
    name: tfstate-default-applied
    namespace: format-1
    uid: 4123d730-91f5-4a7b-a91d-0d801384e2e3
  type: Opaque
- apiVersion: v1
  data: {tfstate: H4sIAAAAAAAA/4yRwY6kIBCG7/sYdYYeHZu19VV6OqaE0iGLYApws+n47htMpt3bzgn44a8qvv8JG3G0wUN/FZCIGafAy/BSob7U9UWBgEhs0UFfC3DWE84EPdyoIuw0ymujjFRdpWXTXCeJ2KLSXd2a9gYCQk5rThH6J/wObMq6oculQvAEAtKftRxiYutn2HcBTDFk1hShvz9hCabcL+hxJnMazokNJgQBHpeiH10ErBw2a4ihf23vH6fpYsPbmK1L1r+9xA94gADrY0L/1T7qT1rwpFIJwJTYjjnR8StrCqqx1VhpJd+baZTNT6WlaTstqaPu/TbVlVLTUXrN6b8IvqB942FiO8/EcWBaHWqC3mfn9hKZjzbZjYZ/p70/9sf+EKA/Sf8amGJ2JZrD8+NvAAAA//9Nrr+LEQIAAA==}
  kind: Secret
  metadata:
    annotations: {encoding: gzip}
    creationTimestamp: '2026-12-25T19:09:58Z'
    labels: {app.kubernetes.io/managed-by: terraform, terraform.appvia.io/configuration: bucket, terraform.appvia.io/configuration-uid: c37345a8-35ee-468b-8c82-0a5e8a487beb, terraform.appvia.io/generation: '1', terraform.appvia.io/namespace: format-1, tfstate: 'true', tfstateSecretSuffix: c37345a8-35ee-468b-8c82-0a5e8a487beb, tfstateWorkspace: default}
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:tfstate: {}
        f:metadata:
          f:annotations:
            .: {}
            f:encoding: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
            f:terraform.appvia.io/configuration: {}
            f:terraform.appvia.io/configuration-uid: {}
            f:terraform.appvia.io/generation: {}
            f:terraform.appvia.io/namespace: {}
            f:tfstate: {}
            f:tfstateSecretSuffix: {}
            f:tfstateWorkspace: {}
        f:type: {}
      manager: lull
      operation: Update
      time: '2026-12-25T19:09:58Z'
    name: tfstate-default-c37345a8-35ee-468b-8c82-0a5e8a487beb
    namespace: format-1
    uid: 72a9b12c-c7ac-41c1-a462-c44622b2a23b
  type: Opaque
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: '2026-12-25T19:09:54Z'
    labels: {app.kubernetes.io/managed-by: terraform, tfstate: 'true', tfstateSecretSuffix: applied, tfstateWorkspace: default}
    name: lock-tfstate-default-applied
    namespace: format-1
    uid: f15fc87d-611d-4053-bd35-0df8b6dcfa8d
  spec: {}
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: '2026-12-25T19:09:54Z'
    labels: {app.kubernetes.io/managed-by: terraform, terraform.appvia.io/configuration: bucket, terraform.appvia.io/configuration-uid: c37345a8-35ee-468b-8c82-0a5e8a487beb, terraform.appvia.io/generation: '1', terraform.appvia.io/namespace: format-1, tfstate: 'true', tfstateSecretSuffix: c37345a8-35ee-468b-8c82-0a5e8a487beb, tfstateWorkspace: default}
    name: lock-tfstate-default-c37345a8-35ee-468b-8c82-0a5e8a487beb
    namespace: format-1
    uid: decd69ce-08ee-4565-8309-71bc170af492
  spec: {}
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: '2026-12-25T19:09:54Z'
    labels: {app.kubernetes.io/managed-by: terraform, tfstate: 'true', tfstateSecretSuffix: waiting, tfstateWorkspace: default}
    name: lock-tfstate-default-waiting
    namespace: format-1
    uid: 548c4c61-796c-4eda-bd49-4fa75f25c48e
  spec: {}
