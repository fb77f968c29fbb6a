- pk: interests/plan//s3
  sk: '@test-2-bucket/runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/result.json local/format-1/Terraform/waiting'
  format: 1
  reader: local/format-1/Terraform/waiting
  seen: 'null'
  specOnly: false
  subject: '|s3|test-2-bucket|runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/result.json|'
- pk: interests/plan/local/Configuration.terraform.appvia.io
  sk: '@format-1/bucket local/format-1/Configuration/bucket'
  format: 1
  reader: local/format-1/Configuration/bucket
  seen: '{"format-1/bucket":"433"}'
  specOnly: false
  subject: local|Configuration.terraform.appvia.io|format-1|bucket|
- pk: interests/plan/local/GitRepository.source.toolkit.fluxcd.io
  sk: '@format-1/module local/format-1/Terraform/applied'
  format: 1
  reader: local/format-1/Terraform/applied
  seen: '{"format-1/module":"310"}'
  specOnly: false
  subject: local|GitRepository.source.toolkit.fluxcd.io|format-1|module|
- pk: interests/plan/local/GitRepository.source.toolkit.fluxcd.io
  sk: '@format-1/module local/format-1/Terraform/waiting'
  format: 1
  reader: local/format-1/Terraform/waiting
  seen: '{"format-1/module":"310"}'
  specOnly: false
  subject: local|GitRepository.source.toolkit.fluxcd.io|format-1|module|
- pk: interests/plan/local/Namespace
  sk: '@/format-1 local/format-1/Configuration/bucket'
  format: 1
  reader: local/format-1/Configuration/bucket
  seen: '{"/format-1":"301"}'
  specOnly: false
  subject: local|Namespace||format-1|
- pk: interests/plan/local/Policy.terraform.appvia.io
  sk: ?/ local/format-1/Configuration/bucket
  format: 1
  reader: local/format-1/Configuration/bucket
  seen: '{}'
  specOnly: false
  subject: local|Policy.terraform.appvia.io|||
- pk: interests/plan/local/Provider.terraform.appvia.io
  sk: '@/format-1 local//Provider/format-1'
  format: 1
  reader: local//Provider/format-1
  seen: '{"/format-1":"399"}'
  specOnly: false
  subject: local|Provider.terraform.appvia.io||format-1|
- pk: interests/plan/local/Provider.terraform.appvia.io
  sk: '@/format-1 local/format-1/Configuration/bucket'
  format: 1
  reader: local/format-1/Configuration/bucket
  seen: '{"/format-1":"399"}'
  specOnly: false
  subject: local|Provider.terraform.appvia.io||format-1|
- pk: interests/plan/local/Secret
  sk: '@format-1/applied-outputs local/format-1/Terraform/applied'
  format: 1
  reader: local/format-1/Terraform/applied
  seen: '{"format-1/applied-outputs":"429"}'
  specOnly: false
  subject: local|Secret|format-1|applied-outputs|
- pk: interests/plan/local/Secret
  sk: '@format-1/bucket-outputs local/format-1/Configuration/bucket'
  format: 1
  reader: local/format-1/Configuration/bucket
  seen: '{"format-1/bucket-outputs":"432"}'
  specOnly: false
  subject: local|Secret|format-1|bucket-outputs|
- pk: interests/plan/local/Secret
  sk: '@format-1/inputs local//Provider/format-1'
  format: 1
  reader: local//Provider/format-1
  seen: '{"format-1/inputs":"313"}'
  specOnly: false
  subject: local|Secret|format-1|inputs|
- pk: interests/plan/local/Secret
  sk: '@format-1/inputs local/format-1/Configuration/bucket'
  format: 1
  reader: local/format-1/Configuration/bucket
  seen: '{"format-1/inputs":"313"}'
  specOnly: false
  subject: local|Secret|format-1|inputs|
- pk: interests/plan/local/Secret
  sk: '@format-1/inputs local/format-1/Terraform/applied'
  format: 1
  reader: local/format-1/Terraform/applied
  seen: '{"format-1/inputs":"313"}'
  specOnly: false
  subject: local|Secret|format-1|inputs|
- pk: interests/plan/local/ServiceAccount
  sk: '@format-1/terranetes-executor local/format-1/Configuration/bucket'
  format: 1
  reader: local/format-1/Configuration/bucket
  seen: '{}'
  specOnly: false
  subject: local|ServiceAccount|format-1|terranetes-executor|
- pk: interests/plan/local/ServiceAccount
  sk: '@format-1/tf-runner local/format-1/Terraform/applied'
  format: 1
  reader: local/format-1/Terraform/applied
  seen: '{}'
  specOnly: false
  subject: local|ServiceAccount|format-1|tf-runner|
- pk: interests/plan/local/ServiceAccount
  sk: '@format-1/tf-runner local/format-1/Terraform/waiting'
  format: 1
  reader: local/format-1/Terraform/waiting
  seen: '{}'
  specOnly: false
  subject: local|ServiceAccount|format-1|tf-runner|
- pk: interests/plan/local/Terraform.infra.contrib.fluxcd.io
  sk: '@format-1/applied local/format-1/Terraform/applied'
  format: 1
  reader: local/format-1/Terraform/applied
  seen: '{"format-1/applied":"431"}'
  specOnly: false
  subject: local|Terraform.infra.contrib.fluxcd.io|format-1|applied|
- pk: interests/plan/local/Terraform.infra.contrib.fluxcd.io
  sk: '@format-1/waiting local/format-1/Terraform/waiting'
  format: 1
  reader: local/format-1/Terraform/waiting
  seen: '{"format-1/waiting":"411"}'
  specOnly: false
  subject: local|Terraform.infra.contrib.fluxcd.io|format-1|waiting|
- pk: interests/stamp/local/ClusterRunTemplate.carto.run
  sk: '@/format-1 local/format-1/Runnable/migrate'
  format: 1
  reader: local/format-1/Runnable/migrate
  seen: '{"/format-1":"198badc1-3b1e-4b34-85a0-00ba41d8b9b0/1"}'
  specOnly: true
  subject: local|ClusterRunTemplate.carto.run||format-1|
- pk: interests/stamp/local/ConfigMap
  sk: '@format-1/settings local/format-1/Stack/shop'
  format: 1
  reader: local/format-1/Stack/shop
  seen: '{"format-1/settings":"342"}'
  specOnly: false
  subject: local|ConfigMap|format-1|settings|
- pk: interests/stamp/local/Job.batch
  sk: '@format-1/seed local/format-1/Stack/shop'
  format: 1
  reader: local/format-1/Stack/shop
  seen: '{}'
  specOnly: false
  subject: local|Job.batch|format-1|seed|
- pk: interests/stamp/local/Job.batch?carto.run/runnable-name
  sk: '@format-1/migrate-062b857c local/format-1/Runnable/migrate'
  format: 1
  reader: local/format-1/Runnable/migrate
  seen: '{"format-1/migrate-062b857c":"365"}'
  specOnly: false
  subject: local|Job.batch?carto.run/runnable-name|format-1|migrate-062b857c|
- pk: interests/stamp/local/Job.batch?lull.dev/stack-uid
  sk: '@format-1/seed local/format-1/Stack/shop'
  format: 1
  reader: local/format-1/Stack/shop
  seen: '{}'
  specOnly: false
  subject: local|Job.batch?lull.dev/stack-uid|format-1|seed|
- pk: interests/stamp/local/Runnable.carto.run
  sk: '@format-1/migrate local/format-1/Runnable/migrate'
  format: 1
  reader: local/format-1/Runnable/migrate
  seen: '{"format-1/migrate":"375"}'
  specOnly: false
  subject: local|Runnable.carto.run|format-1|migrate|
- pk: interests/stamp/local/Secret
  sk: '@format-1/login local/format-1/Stack/shop'
  format: 1
  reader: local/format-1/Stack/shop
  seen: '{"format-1/login":"344"}'
  specOnly: false
  subject: local|Secret|format-1|login|
- pk: interests/stamp/local/ServiceAccount
  sk: '@format-1/default local/format-1/Runnable/migrate'
  format: 1
  reader: local/format-1/Runnable/migrate
  seen: '{"format-1/default":"302"}'
  specOnly: false
  subject: local|ServiceAccount|format-1|default|
- pk: interests/stamp/local/ServiceAccount
  sk: '@format-1/default local/format-1/Stack/shop'
  format: 1
  reader: local/format-1/Stack/shop
  seen: '{"format-1/default":"302"}'
  specOnly: false
  subject: local|ServiceAccount|format-1|default|
- pk: interests/stamp/local/Stack.lull.dev
  sk: '@format-1/shop local/format-1/Stack/shop'
  format: 1
  reader: local/format-1/Stack/shop
  seen: '{"format-1/shop":"379"}'
  specOnly: false
  subject: local|Stack.lull.dev|format-1|shop|
- pk: interests/sync/local/ClusterExternalSecret.external-secrets.io
  sk: '@/format-1 local//ClusterExternalSecret/format-1'
  format: 1
  reader: local//ClusterExternalSecret/format-1
  seen: '{"/format-1":"384"}'
  specOnly: false
  subject: local|ClusterExternalSecret.external-secrets.io||format-1|
- pk: interests/sync/local/ExternalSecret.external-secrets.io
  sk: '@format-1/pin local/format-1/ExternalSecret/pin'
  format: 1
  reader: local/format-1/ExternalSecret/pin
  seen: '{"format-1/pin":"387"}'
  specOnly: false
  subject: local|ExternalSecret.external-secrets.io|format-1|pin|
- pk: interests/sync/local/ExternalSecret.external-secrets.io
  sk: '@format-1/salted local//ClusterExternalSecret/format-1'
  format: 1
  reader: local//ClusterExternalSecret/format-1
  seen: '{"format-1/salted":"f6ff6773-18ec-4576-993a-9baf662fbda7/1"}'
  specOnly: true
  subject: local|ExternalSecret.external-secrets.io|format-1|salted|
- pk: interests/sync/local/ExternalSecret.external-secrets.io
  sk: '@format-1/salted local/format-1/ExternalSecret/salted'
  format: 1
  reader: local/format-1/ExternalSecret/salted
  seen: '{"format-1/salted":"390"}'
  specOnly: false
  subject: local|ExternalSecret.external-secrets.io|format-1|salted|
- pk: interests/sync/local/Namespace
  sk: ?/ local//ClusterExternalSecret/format-1
  format: 1
  reader: local//ClusterExternalSecret/format-1
  seen: '{"/default":"22","/flux-system":"213","/format-1":"301","/kube-node-lease":"29","/kube-public":"8","/kube-system":"6","/passing":"304","/terraform-system":"193","/test-1":"281","/test-2":"295"}'
  specOnly: false
  subject: local|Namespace|||
- pk: interests/sync/local/Password.generators.external-secrets.io
  sk: '@format-1/pin local/format-1/ExternalSecret/pin'
  format: 1
  reader: local/format-1/ExternalSecret/pin
  seen: '{"format-1/pin":"87ea1fb2-7bac-476f-9680-6a96e43ed8ad/1"}'
  specOnly: true
  subject: local|Password.generators.external-secrets.io|format-1|pin|
- pk: interests/sync/local/Secret
  sk: '@format-1/pin local/format-1/ExternalSecret/pin'
  format: 1
  reader: local/format-1/ExternalSecret/pin
  seen: '{"format-1/pin":"385"}'
  specOnly: false
  subject: local|Secret|format-1|pin|
- pk: interests/sync/local/Secret
  sk: '@format-1/salted local/format-1/ExternalSecret/salted'
  format: 1
  reader: local/format-1/ExternalSecret/salted
  seen: '{"format-1/salted":"388"}'
  specOnly: false
  subject: local|Secret|format-1|salted|
- pk: interests/sync/local/SecretStore.external-secrets.io
  sk: '@format-1/store local/format-1/ExternalSecret/salted'
  format: 1
  reader: local/format-1/ExternalSecret/salted
  seen: '{"format-1/store":"22d1ecfe-54ca-4563-9a5b-3f08996cbf13/1"}'
  specOnly: true
  subject: local|SecretStore.external-secrets.io|format-1|store|
- pk: interests/sync/local/SecretStore.external-secrets.io
  sk: '@format-1/store local/format-1/SecretStore/store'
  format: 1
  reader: local/format-1/SecretStore/store
  seen: '{"format-1/store":"381"}'
  specOnly: false
  subject: local|SecretStore.external-secrets.io|format-1|store|
- pk: journals/stamp/local/format-1/Stack/shop
  sk: 2713b72d-cd55-461d-8b5f-27b8bee760f2/login
  data: '{"version":1,"dependencies":["settings"],"record":{"identity":{"kind":"Secret","namespace":"format-1","name":"login"},"id":"ab61d039-6e23-4f40-99f3-1d7a4b16ea70","token":"KBOMB34XTFDC7U2CHJVV6TZSHI","hash":"5b522fa170f3c20568771c0469b19f97","triggers":{"stringData.color (69daff)":"e1359ec1d7bcc4d177fd30241d50eec6"}}}'
  format: 1
- pk: journals/stamp/local/format-1/Stack/shop
  sk: 2713b72d-cd55-461d-8b5f-27b8bee760f2/seed
  data: '{"version":1,"dependencies":["login"],"record":{"identity":{"group":"batch","kind":"Job","namespace":"format-1","name":"seed"},"id":"a5d01e9b-67fe-4e75-93cc-689b8fcab815","token":"ZSK47X5SHV23IAPGB4GBZJUKXB","hash":"3bb1fae4203db2bb5b101dd4ec633903","expires":true}}'
  format: 1
- pk: journals/stamp/local/format-1/Stack/shop
  sk: 2713b72d-cd55-461d-8b5f-27b8bee760f2/settings
  data: '{"version":1,"protect":true,"record":{"identity":{"kind":"ConfigMap","namespace":"format-1","name":"settings"},"id":"a664711a-6032-4578-8e07-f0ae3cd9d80f","token":"ERQFRFTY4TXUHTTH554NXJWSDT","hash":"9235983bfedc93b774f2fd2de4a654d0"}}'
  format: 1
- pk: records/plan/local
  sk: /Feed/changes
  attempts: 0
  fence: 10
  format: 1
  interests: '{}'
  lastError: ''
  marks: 11
  owner: local
  released: WV2RYMOSEWHPHWHKEOK4U67KVU
  standing: '{"phase":"ready","since":"2026-12-25T19:09:54.251Z","lastSuccess":"2026-12-25T19:10:03.561Z"}'
  state: '{"clusterUID":"95ef1d96-010c-43bb-b5d7-ffd8353a6533","head":"434","scope":"11ebf4a65170f139","topics":{"CloudResource.terraform.appvia.io":{"polled":"2026-12-25T19:09:54.193557117Z"},"Configuration.terraform.appvia.io":{"version":"433","listed":"2026-12-25T19:09:54.243080875Z"},"GitRepository.source.toolkit.fluxcd.io":{"version":"394","listed":"2026-12-25T19:09:54.425599371Z"},"Namespace":{"version":"399","listed":"2026-12-25T19:09:54.837184741Z"},"Plan.terraform.appvia.io":{"polled":"2026-12-25T19:09:54.20272098Z"},"Policy.terraform.appvia.io":{"version":"399","listed":"2026-12-25T19:09:54.850393966Z"},"Provider.terraform.appvia.io":{"version":"399","listed":"2026-12-25T19:09:54.250751273Z"},"Revision.terraform.appvia.io":{"polled":"2026-12-25T19:09:54.20963389Z"},"Secret":{"version":"432","listed":"2026-12-25T19:09:54.840807121Z"},"ServiceAccount":{"version":"399","listed":"2026-12-25T19:09:54.832207504Z"},"Terraform.infra.contrib.fluxcd.io":{"version":"431","listed":"2026-12-25T19:09:54.23463161Z"}}}'
- pk: records/plan/local
  sk: /Provider/format-1
  attempts: 0
  fence: 1
  format: 1
  interests: '{"local|Provider.terraform.appvia.io||format-1|":"37d2c2b4fa22d16c","local|Secret|format-1|inputs|":"7e1e8d5680eddcea"}'
  lastError: ''
  marks: 1
  owner: ''
  released: 6EF4FTKVC6R42RB2AMDN7EELAC
  standing: '{"phase":"ready","reason":"Ready","since":"2026-12-25T19:09:54.66Z","lastSuccess":"2026-12-25T19:09:54.66Z"}'
  state: ''
- pk: records/plan/local
  sk: format-1/Configuration/bucket
  attempts: 0
  due: 1798243798371568
  fence: 6
  format: 1
  interests: '{"local|Configuration.terraform.appvia.io|format-1|bucket|":"792e0fa098db33fd","local|Namespace||format-1|":"e75d7c079b6c4a73","local|Policy.terraform.appvia.io|||":"-","local|Provider.terraform.appvia.io||format-1|":"37d2c2b4fa22d16c","local|Secret|format-1|bucket-outputs|":"df0bc3227de6e836","local|Secret|format-1|inputs|":"7e1e8d5680eddcea","local|ServiceAccount|format-1|terranetes-executor|":"-"}'
  lastError: ''
  marks: 4
  owner: c37345a8-35ee-468b-8c82-0a5e8a487beb
  prompt: false
  queue: records/plan/local
  released: 7OTQUVKANC7PSTEVUB54ZGTNS4
  standing: '{"phase":"ready","reason":"Ready","since":"2026-12-25T19:09:58.276Z","lastSuccess":"2026-12-25T19:09:58.376Z"}'
  state: '{"format":1,"ledger":{"review":{"run":"20261225T190954Z-v7nxkisfp3","origin":{"generation":1,"inputs":"c4ca744743e37fba732ee6448e20275ed284c2c937ff5e2563a68c6781b26c20"},"digests":{"plan":"70fae6b7fae32f2bced644ae2c53cef40942738e88f86d9850841921b306ec52","json":"750dcde2586c937af50cbe312d8d2128faa30bf3aa147d6b5532f25538450f8d","source":"4919262f398719749e6136a8192b3fec4f3039d20101d52ec9b1986b9fd306a8"}},"seen":{"state":{"namespace":"format-1","workspace":"default","suffix":"c37345a8-35ee-468b-8c82-0a5e8a487beb","labels":{"terraform.appvia.io/configuration":"bucket","terraform.appvia.io/configuration-uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","terraform.appvia.io/generation":"1","terraform.appvia.io/namespace":"format-1"}},"version":{"lineage":"8e0ea9ca-435d-590c-334f-aa7a5c917d78","serial":1,"digest":"673d36bc48b62bd7d7bc2107e16be7a4be4dc75e34a850ac8d5d07e4c00087b0"},"copy":"states/local/format-1/Configuration/bucket/20261225T190957Z-x2zml7bud4.tfstate"},"kept":{"generation":1,"inputs":"c4ca744743e37fba732ee6448e20275ed284c2c937ff5e2563a68c6781b26c20"},"hasOutputs":true},"attempt":{"origin":{"generation":1,"inputs":"c4ca744743e37fba732ee6448e20275ed284c2c937ff5e2563a68c6781b26c20"},"phase":"done","changes":true,"costs":{"monthly":"Not Enabled"},"began":"2026-12-25T19:09:54.786859222Z","ended":"2026-12-25T19:09:58.125875226Z"}}'
- pk: records/plan/local
  sk: format-1/Terraform/applied
  attempts: 0
  due: 4951825798102123
  fence: 6
  format: 1
  interests: '{"local|GitRepository.source.toolkit.fluxcd.io|format-1|module|":"39d9b094324ef3ea","local|Secret|format-1|applied-outputs|":"f642d7bd4870dce3","local|Secret|format-1|inputs|":"7e1e8d5680eddcea","local|ServiceAccount|format-1|tf-runner|":"-","local|Terraform.infra.contrib.fluxcd.io|format-1|applied|":"6934cc808301136f"}'
  lastError: ''
  marks: 4
  owner: 3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d
  prompt: false
  queue: records/plan/local
  released: RAVQ47CZ5JZK4OFWEZTY4XN53Q
  standing: '{"phase":"ready","reason":"TerraformOutputsWritten","since":"2026-12-25T19:09:58.207Z","lastSuccess":"2026-12-25T19:09:58.326Z"}'
  state: '{"format":1,"ledger":{"review":{"run":"20261225T190954Z-hpkvafi5wk","origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"f175677e0c6c4b9cc59988af6868ee908d8edcfdbdfae26ae9198a930c99daf4"},"digests":{"plan":"2b6b0dc9d9a7bdeb8a78926880fab1fc5c1937fed6c2c62cec58fb1e8c0c256e","json":"6efd190840b0f6634501737f34de97186880069bfdd4b5f2b5875ef4f26cbc07"}},"seen":{"state":{"namespace":"format-1","workspace":"default","suffix":"applied"},"version":{"lineage":"460f03df-f6ef-896f-46cd-316382f39ca3","serial":1,"digest":"f06699acd053a762eb00dd2b9dc4ac09a91eea7c6c230ebf5ea6f5695c5a70b7"},"copy":"states/local/format-1/Terraform/applied/20261225T190957Z-qjbzo5wqia.tfstate"},"kept":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"f175677e0c6c4b9cc59988af6868ee908d8edcfdbdfae26ae9198a930c99daf4"},"hasOutputs":true},"status":{"observedGeneration":-1,"conditions":[{"type":"Ready","status":"True","observedGeneration":1,"lastTransitionTime":"2026-12-25T19:09:58Z","reason":"TerraformOutputsWritten","message":"Outputs written: main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8"},{"type":"Plan","status":"True","observedGeneration":1,"lastTransitionTime":"2026-12-25T19:09:57Z","reason":"TerraformPlannedWithChanges","message":"Plan generated"},{"type":"Apply","status":"True","observedGeneration":1,"lastTransitionTime":"2026-12-25T19:09:58Z","reason":"TerraformAppliedSucceed","message":"Applied successfully"},{"type":"Output","status":"True","observedGeneration":1,"lastTransitionTime":"2026-12-25T19:09:58Z","reason":"TerraformOutputsWritten","message":"Outputs written"}],"lastAttemptedRevision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","lastPlannedRevision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","lastPlannedGeneration":1,"lastAppliedRevision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","lastPlanAt":"2026-12-25T19:09:57Z","lastSuccessfulReconcileAt":"2026-12-25T19:09:58Z","availableOutputs":["word"],"plan":{"lastApplied":"plan-main-3a0807a894"}},"last":{"origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"f175677e0c6c4b9cc59988af6868ee908d8edcfdbdfae26ae9198a930c99daf4"},"ended":"2026-12-25T19:09:58.102123317Z","result":"succeeded","ready":{"status":"True","reason":"TerraformOutputsWritten","message":"Outputs written: main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8"}},"inStep":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"f175677e0c6c4b9cc59988af6868ee908d8edcfdbdfae26ae9198a930c99daf4"},"counted":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"f175677e0c6c4b9cc59988af6868ee908d8edcfdbdfae26ae9198a930c99daf4"},"healthDue":true}'
- pk: records/plan/local
  sk: format-1/Terraform/waiting
  attempts: 0
  due: 4951825797058165
  fence: 3
  format: 1
  interests: '{"local|GitRepository.source.toolkit.fluxcd.io|format-1|module|":"39d9b094324ef3ea","local|ServiceAccount|format-1|tf-runner|":"-","local|Terraform.infra.contrib.fluxcd.io|format-1|waiting|":"11e3f8b011780ba0","|s3|test-2-bucket|runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/result.json|":"?"}'
  lastError: ''
  marks: 2
  owner: a288b41d-511d-47d3-a99c-fe29501448a0
  prompt: false
  queue: records/plan/local
  released: JFC557Q5XHRFXLQFIFFNVPNL4F
  standing: '{"phase":"waiting","reason":"TerraformPlannedWithChanges","message":"Plan generated: set approvePlan: \"plan-main-3a0807a894\" to approve this plan.","plan":"plan-main-3a0807a894","since":"2026-12-25T19:09:57.129Z","episode":{"topic":"waiting/plan-main-3a0807a894","since":"2026-12-25T19:09:57.129Z"}}'
  state: '{"format":1,"ledger":{"plan":{"run":"20261225T190954Z-4wtsl7mtp2","origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"051e243882431f08c55b4380712a74e5b2426c34060474559bbb45da8f3e0b9a"},"state":{"namespace":"format-1","workspace":"default","suffix":"waiting"},"digests":{"plan":"69af8cdcc6a3f5300654e4adf9e1e4c217887b05b1c437734c63b62e7a172bf5"},"changes":{"add":1,"change":0,"remove":0},"fingerprint":"e1cdadb53e0d830bf2573ae264967cbf361e896dfe4e066397e8a9fbd6268f27","name":"plan-main-3a0807a894"},"review":{"run":"20261225T190954Z-4wtsl7mtp2","origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"051e243882431f08c55b4380712a74e5b2426c34060474559bbb45da8f3e0b9a"},"digests":{"plan":"69af8cdcc6a3f5300654e4adf9e1e4c217887b05b1c437734c63b62e7a172bf5","json":"750dcde2586c937af50cbe312d8d2128faa30bf3aa147d6b5532f25538450f8d"}},"offer":{"name":"plan-main-3a0807a894","fingerprint":"e1cdadb53e0d830bf2573ae264967cbf361e896dfe4e066397e8a9fbd6268f27","revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8"},"proposal":{"id":"20261225T190954Z-4wtsl7mtp2","fingerprint":"e1cdadb53e0d830bf2573ae264967cbf361e896dfe4e066397e8a9fbd6268f27","origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"051e243882431f08c55b4380712a74e5b2426c34060474559bbb45da8f3e0b9a"}}},"status":{"observedGeneration":-1,"conditions":[{"type":"Ready","status":"Unknown","observedGeneration":1,"lastTransitionTime":"2026-12-25T19:09:55Z","reason":"TerraformPlannedWithChanges","message":"Plan generated: set approvePlan: \"plan-main-3a0807a894\" to approve this plan."},{"type":"Reconciling","status":"True","observedGeneration":1,"lastTransitionTime":"2026-12-25T19:09:55Z","reason":"Progressing","message":"Plan generated: set approvePlan: \"plan-main-3a0807a894\" to approve this plan."},{"type":"Plan","status":"True","observedGeneration":1,"lastTransitionTime":"2026-12-25T19:09:57Z","reason":"TerraformPlannedWithChanges","message":"Plan generated"}],"lastAttemptedRevision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","lastPlannedRevision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","lastPlannedGeneration":1,"lastPlanAt":"2026-12-25T19:09:57Z","plan":{"pending":"plan-main-3a0807a894"}},"last":{"origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"051e243882431f08c55b4380712a74e5b2426c34060474559bbb45da8f3e0b9a"},"ended":"2026-12-25T19:09:57.058165732Z","result":"waiting","ready":{"status":"Unknown","reason":"TerraformPlannedWithChanges","message":"Plan generated: set approvePlan: \"plan-main-3a0807a894\" to approve this plan."}},"counted":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"051e243882431f08c55b4380712a74e5b2426c34060474559bbb45da8f3e0b9a"}}'
- pk: records/stamp/local
  sk: /Feed/changes
  attempts: 0
  fence: 10
  format: 1
  interests: '{}'
  lastError: ''
  marks: 7
  owner: local
  released: CMY4M3WXAXIKGFRK72WW2VUNM7
  standing: '{"phase":"ready","since":"2026-12-25T19:09:50.264Z","lastSuccess":"2026-12-25T19:10:02.882Z"}'
  state: '{"clusterUID":"95ef1d96-010c-43bb-b5d7-ffd8353a6533","head":"434","scope":"11ebf4a65170f139","topics":{"ClusterRunTemplate.carto.run":{"version":"326","listed":"2026-12-25T19:09:50.434699029Z"},"ConfigMap":{"version":"342","listed":"2026-12-25T19:09:50.434628798Z"},"Job.batch":{"version":"371","listed":"2026-12-25T19:09:50.574722664Z"},"Job.batch?carto.run/runnable-name":{"version":"371","listed":"2026-12-25T19:09:50.437537963Z"},"Job.batch?lull.dev/stack-uid":{"version":"362","listed":"2026-12-25T19:09:50.583424411Z"},"Runnable.carto.run":{"version":"377","listed":"2026-12-25T19:09:50.255203261Z"},"Secret":{"version":"432","listed":"2026-12-25T19:09:50.580874468Z"},"ServiceAccount":{"version":"326","listed":"2026-12-25T19:09:50.343955767Z"},"Stack.lull.dev":{"version":"379","listed":"2026-12-25T19:09:50.264378085Z"}}}'
- pk: records/stamp/local
  sk: format-1/Runnable/migrate
  attempts: 0
  fence: 3
  format: 1
  interests: '{"local|ClusterRunTemplate.carto.run||format-1|":"a8abaeadd74ed164","local|Job.batch?carto.run/runnable-name|format-1|migrate-062b857c|":"f9d5c8636dfe8291","local|Runnable.carto.run|format-1|migrate|":"d499a5c61901a520","local|ServiceAccount|format-1|default|":"fd288a60fbca26f1"}'
  lastError: ''
  marks: 3
  owner: 0ab364d8-4558-46b7-9f30-770d11e2d41f
  released: ZYKFP3VBKKTEBRHSUTOWLREJ56
  standing: '{"phase":"ready","reason":"Ready","since":"2026-12-25T19:09:53.042Z","lastSuccess":"2026-12-25T19:09:53.042Z"}'
  state: '{"format":1,"current":{"apiVersion":"batch/v1","kind":"Job","name":"migrate-062b857c","sequence":1,"created":"2026-12-25T19:09:50Z","uid":"ccd79d7e-3e55-48df-9539-6bb0f8363499","digest":"sha256:cd711c3ccdb83e0fa248bf980391392e0fae66b14c478fa1b112372616614004","verdict":{"succeeded":{"status":"True","message":"Reached expected number of succeeded pods"}}},"seenAt":"374","outputsFrom":{"sequence":1,"created":"2026-12-25T19:09:50Z"},"kinds":[{"apiVersion":"batch/v1","kind":"Job"}]}'
- pk: records/stamp/local
  sk: format-1/Stack/shop
  attempts: 0
  fence: 4
  format: 1
  interests: '{"local|ConfigMap|format-1|settings|":"7a9bd683cb9d012f","local|Job.batch?lull.dev/stack-uid|format-1|seed|":"-","local|Job.batch|format-1|seed|":"-","local|Secret|format-1|login|":"e5c70da02319dbaa","local|ServiceAccount|format-1|default|":"fd288a60fbca26f1","local|Stack.lull.dev|format-1|shop|":"004f40ec38b60c7c"}'
  lastError: ''
  marks: 6
  owner: 2713b72d-cd55-461d-8b5f-27b8bee760f2
  released: QASNZ5VE6VE2FHVZTSG2VG2JDY
  standing: '{"phase":"ready","reason":"Ready","since":"2026-12-25T19:09:53.189Z","lastSuccess":"2026-12-25T19:09:53.189Z"}'
  state: '{"format":1,"awaitUntil":{"a5d01e9b-67fe-4e75-93cc-689b8fcab815":"0001-01-01T00:00:00Z"}}'
- pk: records/sync/local
  sk: /ClusterExternalSecret/format-1
  attempts: 0
  due: 1798229393520197
  fence: 1
  format: 1
  interests: '{"local|ClusterExternalSecret.external-secrets.io||format-1|":"19ba55d7264afc15","local|ExternalSecret.external-secrets.io|format-1|salted|":"6dc5afacc6baecb6","local|Namespace|||":"ac5ad7217408b476"}'
  lastError: ''
  marks: 1
  owner: e98849c4-dd1c-4704-9599-f982eede9b78
  prompt: false
  queue: records/sync/local
  released: YSPSYQIR6QWR3VOTT2MHCGOPV7
  standing: '{"phase":"ready","since":"2026-12-25T19:09:53.52Z","lastSuccess":"2026-12-25T19:09:53.52Z"}'
  state: '{"names":["salted"]}'
- pk: records/sync/local
  sk: /Feed/changes
  attempts: 0
  fence: 6
  format: 1
  interests: '{}'
  lastError: ''
  marks: 3
  owner: local
  released: 2BKRVJ653LAUWUFRZTM3FZWPPC
  standing: '{"phase":"ready","since":"2026-12-25T19:09:53.351Z","lastSuccess":"2026-12-25T19:10:03.212Z"}'
  state: '{"clusterUID":"95ef1d96-010c-43bb-b5d7-ffd8353a6533","head":"434","scope":"11ebf4a65170f139","topics":{"ClusterExternalSecret.external-secrets.io":{"version":"384","listed":"2026-12-25T19:09:53.344076792Z"},"ClusterSecretStore.external-secrets.io":{"version":"380","listed":"2026-12-25T19:09:53.330734418Z"},"ExternalSecret.external-secrets.io":{"version":"390","listed":"2026-12-25T19:09:53.351570489Z"},"Namespace":{"version":"382","listed":"2026-12-25T19:09:53.434668851Z"},"Password.generators.external-secrets.io":{"version":"390","listed":"2026-12-25T19:09:53.796777701Z"},"Secret":{"version":"432","listed":"2026-12-25T19:09:53.786447475Z"},"SecretStore.external-secrets.io":{"version":"381","listed":"2026-12-25T19:09:53.337489482Z"}}}'
- pk: records/sync/local
  sk: format-1/ExternalSecret/pin
  attempts: 0
  due: 4951825793378678
  fence: 1
  format: 1
  interests: '{"local|ExternalSecret.external-secrets.io|format-1|pin|":"ac7889ee4dac71b8","local|Password.generators.external-secrets.io|format-1|pin|":"cbdcb08748c41f18","local|Secret|format-1|pin|":"bc5a3e1c8c818f83"}'
  lastError: ''
  marks: 1
  owner: ff8b6a5a-9950-4461-9cf9-81d9e96be556
  prompt: false
  queue: records/sync/local
  released: XFMLBESDM7IURQ5XLVJVHLARCZ
  standing: '{"phase":"ready","reason":"SecretSynced","since":"2026-12-25T19:09:53.538Z","lastSuccess":"2026-12-25T19:09:53.538Z"}'
  state: '{"syncs":1,"refreshed":"2026-12-25T19:09:53.378678529Z","sources":"52133ddfcd583280"}'
- pk: records/sync/local
  sk: format-1/ExternalSecret/salted
  attempts: 0
  due: 1798229393546404
  fence: 1
  format: 1
  interests: '{"local|ExternalSecret.external-secrets.io|format-1|salted|":"0b26926e14621ce7","local|SecretStore.external-secrets.io|format-1|store|":"14e1abfa628a038d","local|Secret|format-1|salted|":"e21fcee60db10aa1"}'
  lastError: ''
  marks: 1
  owner: f6ff6773-18ec-4576-993a-9baf662fbda7
  prompt: false
  queue: records/sync/local
  released: AVJHG6WZLEB7M2RDRANYDGIB3G
  standing: '{"phase":"ready","reason":"SecretSynced","since":"2026-12-25T19:09:53.586Z","lastSuccess":"2026-12-25T19:09:53.586Z"}'
  state: '{"syncs":1,"refreshed":"2026-12-25T19:09:53.546404596Z","sources":"ca0088fc4c086485","rendered":"bd78a0fc0769f9e158935049"}'
- pk: records/sync/local
  sk: format-1/SecretStore/store
  attempts: 0
  due: 1798226093439012
  fence: 1
  format: 1
  interests: '{"local|SecretStore.external-secrets.io|format-1|store|":"65e607b9bbb4d769"}'
  lastError: ''
  marks: 1
  owner: ''
  prompt: false
  queue: records/sync/local
  released: RZ56IIO22OJU2TGY2VUQVK4ZW5
  standing: '{"phase":"ready","reason":"Valid","since":"2026-12-25T19:09:53.439Z","lastSuccess":"2026-12-25T19:09:53.439Z"}'
  state: ''
