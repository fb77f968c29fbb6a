history/local/format-1/Configuration/bucket/20261225T190954Z-v7nxkisfp3.json:
  text: '{"version":1,"id":"20261225T190954Z-v7nxkisfp3","action":"plan","origin":{"generation":1,"inputs":"c4ca744743e37fba732ee6448e20275ed284c2c937ff5e2563a68c6781b26c20"},"state":{"namespace":"format-1","workspace":"default","suffix":"c37345a8-35ee-468b-8c82-0a5e8a487beb","labels":{"terraform.appvia.io/configuration":"bucket","terraform.appvia.io/configuration-uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","terraform.appvia.io/generation":"1","terraform.appvia.io/namespace":"format-1"}},"recorded":"2026-12-25T19:09:54.858113695Z","remote":true,"labels":{"terraform.appvia.io/configuration":"bucket","terraform.appvia.io/configuration-uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","terraform.appvia.io/drift":"","terraform.appvia.io/generation":"1","terraform.appvia.io/namespace":"format-1","terraform.appvia.io/retry":"","terraform.appvia.io/stage":"plan"},"started":true,"outcome":{"verdict":"succeeded","changes":{"add":1,"change":0,"remove":0}},"uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","settled":"2026-12-25T19:09:56.889916395Z"}'
history/local/format-1/Configuration/bucket/20261225T190957Z-x2zml7bud4.json:
  text: '{"version":1,"id":"20261225T190957Z-x2zml7bud4","action":"apply","origin":{"generation":1,"inputs":"c4ca744743e37fba732ee6448e20275ed284c2c937ff5e2563a68c6781b26c20"},"state":{"namespace":"format-1","workspace":"default","suffix":"c37345a8-35ee-468b-8c82-0a5e8a487beb","labels":{"terraform.appvia.io/configuration":"bucket","terraform.appvia.io/configuration-uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","terraform.appvia.io/generation":"1","terraform.appvia.io/namespace":"format-1"}},"recorded":"2026-12-25T19:09:57.316987731Z","remote":true,"labels":{"terraform.appvia.io/configuration":"bucket","terraform.appvia.io/configuration-uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","terraform.appvia.io/generation":"1","terraform.appvia.io/namespace":"format-1","terraform.appvia.io/plan-id":"20261225T190954Z-v7nxkisfp3","terraform.appvia.io/stage":"apply"},"started":true,"spends":{"run":"20261225T190954Z-v7nxkisfp3","origin":{"generation":1,"inputs":"c4ca744743e37fba732ee6448e20275ed284c2c937ff5e2563a68c6781b26c20"},"state":{"namespace":"format-1","workspace":"default","suffix":"c37345a8-35ee-468b-8c82-0a5e8a487beb","labels":{"terraform.appvia.io/configuration":"bucket","terraform.appvia.io/configuration-uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","terraform.appvia.io/generation":"1","terraform.appvia.io/namespace":"format-1"}},"digests":{"plan":"70fae6b7fae32f2bced644ae2c53cef40942738e88f86d9850841921b306ec52"},"changes":{"add":1,"change":0,"remove":0},"fingerprint":"67f88b4c4cbb86fb010f99d8920ee90a5f48a72c92f71ed6ab58f161aef31134"},"outcome":{"verdict":"succeeded","changes":{"add":1,"change":0,"remove":0}},"uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","settled":"2026-12-25T19:09:58.053680543Z"}'
history/local/format-1/Terraform/applied/20261225T190954Z-hpkvafi5wk.json:
  text: '{"version":1,"id":"20261225T190954Z-hpkvafi5wk","action":"plan","origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"f175677e0c6c4b9cc59988af6868ee908d8edcfdbdfae26ae9198a930c99daf4"},"state":{"namespace":"format-1","workspace":"default","suffix":"applied"},"recorded":"2026-12-25T19:09:54.564027449Z","started":true,"outcome":{"verdict":"succeeded","changes":{"add":1,"change":0,"remove":0}},"uid":"3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d","settled":"2026-12-25T19:09:56.978805867Z"}'
history/local/format-1/Terraform/applied/20261225T190957Z-qjbzo5wqia.json:
  text: '{"version":1,"id":"20261225T190957Z-qjbzo5wqia","action":"apply","origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"f175677e0c6c4b9cc59988af6868ee908d8edcfdbdfae26ae9198a930c99daf4"},"state":{"namespace":"format-1","workspace":"default","suffix":"applied"},"recorded":"2026-12-25T19:09:57.333503906Z","started":true,"spends":{"run":"20261225T190954Z-hpkvafi5wk","origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"f175677e0c6c4b9cc59988af6868ee908d8edcfdbdfae26ae9198a930c99daf4"},"state":{"namespace":"format-1","workspace":"default","suffix":"applied"},"digests":{"plan":"2b6b0dc9d9a7bdeb8a78926880fab1fc5c1937fed6c2c62cec58fb1e8c0c256e"},"changes":{"add":1,"change":0,"remove":0},"fingerprint":"db9bbfb8ae535930ae7206817264d06d3aba391594fa56c5b074ae8fbce77726","name":"plan-main-3a0807a894"},"outcome":{"verdict":"succeeded","changes":{"add":1,"change":0,"remove":0}},"uid":"3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d","settled":"2026-12-25T19:09:58.026536495Z"}'
history/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2.json:
  text: '{"version":1,"id":"20261225T190954Z-4wtsl7mtp2","action":"plan","origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"051e243882431f08c55b4380712a74e5b2426c34060474559bbb45da8f3e0b9a"},"state":{"namespace":"format-1","workspace":"default","suffix":"waiting"},"recorded":"2026-12-25T19:09:54.496561697Z","started":true,"outcome":{"verdict":"succeeded","changes":{"add":1,"change":0,"remove":0}},"uid":"a288b41d-511d-47d3-a99c-fe29501448a0","settled":"2026-12-25T19:09:56.795745918Z"}'
keys/fingerprint:
  text: a-sample-that-protects-nothing--
keys/inputs-v1:
  text: a-sample-that-protects-nothing--
objects/local/format-1/Configuration/bucket/c37345a8-35ee-468b-8c82-0a5e8a487beb/applied/request.json:
  text: '{"version":1,"origin":{"generation":1,"inputs":"c4ca744743e37fba732ee6448e20275ed284c2c937ff5e2563a68c6781b26c20"},"state":{"namespace":"format-1","workspace":"default","suffix":"c37345a8-35ee-468b-8c82-0a5e8a487beb","labels":{"terraform.appvia.io/configuration":"bucket","terraform.appvia.io/configuration-uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","terraform.appvia.io/generation":"1","terraform.appvia.io/namespace":"format-1"}},"module":{"refuseBackend":true,"workspace":"default","files":[{"path":"provider.tf.json","content":"eyJwcm92aWRlciI6eyJ0ZXJyYWZvcm0iOnt9fX0K"},{"path":"variables.tfvars.json","content":"e30K"}],"varFiles":["variables.tfvars.json"],"tool":{"name":"tofu"}},"env":{"CONFIGURATION_NAME":"bucket","CONFIGURATION_NAMESPACE":"format-1","CONFIGURATION_UUID":"c37345a8-35ee-468b-8c82-0a5e8a487beb","KUBE_NAMESPACE":"format-1","word":"sample"},"secrets":["sample"],"inputs":{"job/plan.tfplan":"70fae6b7fae32f2bced644ae2c53cef40942738e88f86d9850841921b306ec52","job/source.tar.gz":"4919262f398719749e6136a8192b3fec4f3039d20101d52ec9b1986b9fd306a8"}}'
objects/local/format-1/Configuration/bucket/c37345a8-35ee-468b-8c82-0a5e8a487beb/applied/source.tar.gz:
  base64: H4sIAAAAAAAA/+yRT8qDMBDFs/YUQw4g44ea1XeWMq0jCGrKmNhF8e4lXbTYP6uipZjfZsIwk+S9l6rlQUQ0iNeKz/XF2fwVmYJihb8pPzgShfjpPY/ifoSOmj519aJvBD/KPH+bf2aKef4Z5qVRsIqJG89/JGlo3zLok5VKwxkqrsm3Dv5B2541TInwYL0cGLRjEaqtdLuKHOn7UtMffVgZSdLQgymx3oXebWSk1vN85NviI5FIZMNcAgAA///QpRUdAAoAAA==
objects/local/format-1/Configuration/bucket/c37345a8-35ee-468b-8c82-0a5e8a487beb/memo.json:
  text: '{"version":1,"seen":{"state":{"namespace":"format-1","workspace":"default","suffix":"c37345a8-35ee-468b-8c82-0a5e8a487beb","labels":{"terraform.appvia.io/configuration":"bucket","terraform.appvia.io/configuration-uid":"c37345a8-35ee-468b-8c82-0a5e8a487beb","terraform.appvia.io/generation":"1","terraform.appvia.io/namespace":"format-1"}},"version":{"lineage":"8e0ea9ca-435d-590c-334f-aa7a5c917d78","serial":1,"digest":"673d36bc48b62bd7d7bc2107e16be7a4be4dc75e34a850ac8d5d07e4c00087b0"},"copy":"states/local/format-1/Configuration/bucket/20261225T190957Z-x2zml7bud4.tfstate"}}'
objects/local/format-1/Configuration/bucket/c37345a8-35ee-468b-8c82-0a5e8a487beb/outputs.json:
  text: '{"version":1,"values":{"word":{"sensitive":false,"type":"string","value":"one"}},"resources":[{"name":"word","type":"terraform_data","id":"1b7ca0c5-23fb-365c-d79c-e9e928f1055f"}],"terraformVersion":"1.11.5"}'
objects/local/format-1/Terraform/applied/3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d/applied/request.json:
  text: '{"version":1,"origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"f175677e0c6c4b9cc59988af6868ee908d8edcfdbdfae26ae9198a930c99daf4"},"state":{"namespace":"format-1","workspace":"default","suffix":"applied"},"module":{"workspace":"default","files":[{"path":"generated.auto.tfvars.json","content":"eyJ3b3JkIjoic2FtcGxlIn0="}],"template":{"source":"main.tf.tpl","target":"main.tf","data":{"word":"sample"}},"tool":{"name":"tofu"},"upgrade":true},"secrets":["sample"],"inputs":{"job/plan.tfplan":"2b6b0dc9d9a7bdeb8a78926880fab1fc5c1937fed6c2c62cec58fb1e8c0c256e","job/source.tar.gz":"3a0807a89446739871f1aca62f9ef6f4157670f8340556a26c2729995191b06a"}}'
objects/local/format-1/Terraform/applied/3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d/applied/source.tar.gz:
  base64: H4sIAAAAAAAA/+zPwQqDMAwGYM8+RegDSASnpz3LyGYEQe2IiTsM331UhmNeh4yxfpeUn4QmPbVDpk2yJ0TEsiiWiojbinl1WN9LnmNRVgngrls92agkCX781/a4HzGRtHTuGNzNS+3gDjU3ZJ3CEZwf2MGcCo/e5MLglEWo8dKfalJyr6F2uFoYmUiykMGcetOQrS0TdcbvLd8+Poqi6I89AgAA//+VwwruAAgAAA==
objects/local/format-1/Terraform/applied/3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d/memo.json:
  text: '{"version":1,"seen":{"state":{"namespace":"format-1","workspace":"default","suffix":"applied"},"version":{"lineage":"460f03df-f6ef-896f-46cd-316382f39ca3","serial":1,"digest":"f06699acd053a762eb00dd2b9dc4ac09a91eea7c6c230ebf5ea6f5695c5a70b7"},"copy":"states/local/format-1/Terraform/applied/20261225T190957Z-qjbzo5wqia.tfstate"}}'
objects/local/format-1/Terraform/applied/3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d/outputs.json:
  text: '{"version":1,"values":{"word":{"sensitive":false,"type":"string","value":"sample"}},"resources":[{"name":"word","type":"terraform_data","id":"f5e63daf-2461-ee47-4dd9-7e35f8171b02"}],"terraformVersion":"1.11.5"}'
? objects/local/format-1/Terraform/applied/3cd5ab6d-09bd-48a5-9f3d-5cefe58e0a4d/plan-names/1f14df011e40066709cca7406925d91d5140c825c0f2aca7d549a1c0a0fc5faa
: text: 20261225T190954Z-hpkvafi5wk
? objects/local/format-1/Terraform/waiting/a288b41d-511d-47d3-a99c-fe29501448a0/plan-names/1f14df011e40066709cca7406925d91d5140c825c0f2aca7d549a1c0a0fc5faa
: text: 20261225T190954Z-4wtsl7mtp2
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/claim:
  text: runner QHBT6YXVKE2NEIUQV5S45PWIDX
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/job/cancel.json:
  text: '{"version":1}'
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/job/job.json:
  text: '{"version":1,"action":"plan","timeoutSeconds":900,"module":{"workspace":"default","files":[{"path":"generated.auto.tfvars.json","content":"e30="}],"template":{"source":"main.tf.tpl","target":"main.tf","data":{}},"tool":{"name":"tofu"},"upgrade":true},"inputs":{"job/source.tar.gz":"3a0807a89446739871f1aca62f9ef6f4157670f8340556a26c2729995191b06a"}}'
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/job/request.json:
  text: '{"version":1,"origin":{"revision":"main@sha1:3a0807a89446739871f1aca62f9ef6f4157670f8","generation":1,"inputs":"051e243882431f08c55b4380712a74e5b2426c34060474559bbb45da8f3e0b9a"},"state":{"namespace":"format-1","workspace":"default","suffix":"waiting"},"module":{"workspace":"default","files":[{"path":"generated.auto.tfvars.json","content":"e30="}],"template":{"source":"main.tf.tpl","target":"main.tf","data":{}},"tool":{"name":"tofu"},"upgrade":true},"inputs":{"job/source.tar.gz":"3a0807a89446739871f1aca62f9ef6f4157670f8340556a26c2729995191b06a"}}'
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/job/source.tar.gz:
  base64: H4sIAAAAAAAA/+zPwQqDMAwGYM8+RegDSASnpz3LyGYEQe2IiTsM331UhmNeh4yxfpeUn4QmPbVDpk2yJ0TEsiiWiojbinl1WN9LnmNRVgngrls92agkCX781/a4HzGRtHTuGNzNS+3gDjU3ZJ3CEZwf2MGcCo/e5MLglEWo8dKfalJyr6F2uFoYmUiykMGcetOQrS0TdcbvLd8+Poqi6I89AgAA//+VwwruAAgAAA==
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/log.jsonl:
  text: omitted
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/outputs.json:
  text: '{"version":1,"values":{}}'
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/plan.json:
  text: |
    {"format_version":"1.2","terraform_version":"1.11.5","variables":{"word":{"value":"one"}},"planned_values":{"outputs":{"word":{"sensitive":false,"type":"string","value":"one"}},"root_module":{"resources":[{"address":"terraform_data.word","mode":"managed","type":"terraform_data","name":"word","provider_name":"terraform.io/builtin/terraform","schema_version":0,"values":{"input":"one","triggers_replace":null},"sensitive_values":{}}]}},"resource_changes":[{"address":"terraform_data.word","mode":"managed","type":"terraform_data","name":"word","provider_name":"terraform.io/builtin/terraform","change":{"actions":["create"],"before":null,"after":{"input":"one","triggers_replace":null},"after_unknown":{"id":true,"output":true},"before_sensitive":false,"after_sensitive":{}}}],"output_changes":{"word":{"actions":["create"],"before":null,"after":"one","after_unknown":false,"before_sensitive":false,"after_sensitive":false}},"prior_state":{"format_version":"1.0","terraform_version":"1.11.5","values":{"outputs":{"word":{"sensitive":false,"value":"one","type":"string"}},"root_module":{}}},"configuration":{"provider_config":{"terraform":{"name":"terraform","full_name":"terraform.io/builtin/terraform"}},"root_module":{"outputs":{"word":{"expression":{"references":["var.word"]}}},"resources":[{"address":"terraform_data.word","mode":"managed","type":"terraform_data","name":"word","provider_config_key":"terraform","expressions":{"input":{"references":["var.word"]}},"schema_version":0}],"variables":{"word":{"default":"one"}}}},"timestamp":"2026-12-25T19:09:55Z","errored":false}
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/plan.tfplan:
  text: omitted
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/plan.txt:
  text: |2

    OpenTofu used the selected providers to generate the following execution
    plan. Resource actions are indicated with the following symbols:
      + create

    OpenTofu will perform the following actions:

      # terraform_data.word will be created
      + resource "terraform_data" "word" {
          + id     = (known after apply)
          + input  = "one"
          + output = (known after apply)
        }

    Plan: 1 to add, 0 to change, 0 to destroy.

    Changes to Outputs:
      + word = "one"
runs/local/format-1/Terraform/waiting/20261225T190954Z-4wtsl7mtp2/result.json:
  text: '{"version":1,"saved":{"plan":"69af8cdcc6a3f5300654e4adf9e1e4c217887b05b1c437734c63b62e7a172bf5"},"planned":{"plan":"69af8cdcc6a3f5300654e4adf9e1e4c217887b05b1c437734c63b62e7a172bf5","json":"750dcde2586c937af50cbe312d8d2128faa30bf3aa147d6b5532f25538450f8d"},"changes":{"add":1,"change":0,"remove":0}}'
states/local/format-1/Configuration/bucket/20261225T190957Z-x2zml7bud4.tfstate:
  text: |
    {"version":4,"terraform_version":"1.11.5","serial":1,"lineage":"8e0ea9ca-435d-590c-334f-aa7a5c917d78","outputs":{"word":{"value":"one","type":"string"}},"resources":[{"mode":"managed","type":"terraform_data","name":"word","provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"schema_version":0,"attributes":{"id":"1b7ca0c5-23fb-365c-d79c-e9e928f1055f","input":{"value":"one","type":"string"},"output":{"value":"one","type":"string"},"triggers_replace":null},"sensitive_attributes":[]}]}],"check_results":null}
states/local/format-1/Terraform/applied/20261225T190957Z-qjbzo5wqia.tfstate:
  text: |
    {"version":4,"terraform_version":"1.11.5","serial":1,"lineage":"460f03df-f6ef-896f-46cd-316382f39ca3","outputs":{"word":{"value":"sample","type":"string"}},"resources":[{"mode":"managed","type":"terraform_data","name":"word","provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"schema_version":0,"attributes":{"id":"f5e63daf-2461-ee47-4dd9-7e35f8171b02","input":{"value":"sample","type":"string"},"output":{"value":"sample","type":"string"},"triggers_replace":null},"sensitive_attributes":[]}]}],"check_results":null}
