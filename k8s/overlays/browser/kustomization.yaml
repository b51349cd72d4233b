# Adds fetchers that only render pages, from an image built with --build-arg BROWSER=true. See docs/engines.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: creel
resources:
  - ../../base
  - browser-fetcher.yaml
images:
  - { name: creel-browser, newName: registry.example/creel-browser, newTag: 0.3.0 }
