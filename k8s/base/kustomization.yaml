# Creel's three services. Postgres, Redis, the bucket and the Secrets are yours to bring: see docs/operating.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: creel
resources:
  - namespace.yaml
  - coordinator.yaml
  - fetcher.yaml
  - parser.yaml
  - network-policies.yaml
images:
  - { name: creel, newName: registry.example/creel, newTag: 0.3.0 }
configMapGenerator:
  - name: creel-settings
    literals:
      - CREEL_STORE_URL=s3://creel/store
      - AWS_REGION=us-east-1
      - CREEL_DRAIN_SECONDS=20
