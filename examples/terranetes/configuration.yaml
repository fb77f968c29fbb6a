# Serve the module of examples/terraform, then apply this file:
#
#   mkdir -p /tmp/modules && tar -czf /tmp/modules/database.tar.gz -C examples/terraform/module .
#   python3 -m http.server 8000 --bind 127.0.0.1 --directory /tmp/modules
#
# Once `kubectl describe configuration database` shows a waiting plan, approve it:
#
#   kubectl annotate --overwrite configuration database terraform.appvia.io/apply=true
apiVersion: v1
kind: Namespace
metadata:
  name: terraform-system
---
# The keys of a Provider's Secret become tofu's environment. The random provider needs none.
apiVersion: v1
kind: Secret
metadata:
  name: random
  namespace: terraform-system
---
apiVersion: terraform.appvia.io/v1alpha1
kind: Provider
metadata:
  name: random
spec:
  provider: random
  source: secret
  secretRef:
    name: random
    namespace: terraform-system
---
apiVersion: terraform.appvia.io/v1alpha1
kind: Policy
metadata:
  name: long-passwords
spec:
  defaults:
    - selector:
        modules: ['/database\.tar\.gz$']
      variables:
        password_length: 32
---
apiVersion: terraform.appvia.io/v1alpha1
kind: Configuration
metadata:
  name: database
  namespace: default
spec:
  module: http://127.0.0.1:8000/database.tar.gz
  providerRef:
    name: random
  variables:
    prefix: orders
  enableDriftDetection: true
  writeConnectionSecretToRef:
    name: database-connection
    keys:
      - name:database_name
      - password
