# Copies every field of the Vault secret "secret/demo/api" into the Secret "api".
# Put in your own server and token. docs/reference/secret-providers.md has the other ways to log in.
apiVersion: v1
kind: Secret
metadata:
  name: vault-token
  namespace: default
stringData:
  token: your-token
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  name: vault
  namespace: default
spec:
  provider:
    vault:
      server: https://vault.example.com:8200
      path: secret
      version: v2
      auth:
        tokenSecretRef: {name: vault-token, key: token}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: api
  namespace: default
spec:
  refreshInterval: 15m
  secretStoreRef: {name: vault}
  dataFrom:
    - extract: {key: demo/api}
