apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: creel-fetcher
spec:
  scaleTargetRef:
    name: creel-fetcher
  minReplicaCount: 1
  maxReplicaCount: 10
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: { stabilizationWindowSeconds: 300 }
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring.svc:9090
        query: max(avg_over_time(creel_workable_backlog{namespace="creel", stage="fetch"}[1m]))
        # For each pod: half of CREEL_FETCH_CONCURRENCY.
        threshold: "256"
        # An unknown backlog is not an empty one, and leaves the replicas as they are.
        ignoreNullValues: "false"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: creel-parser
spec:
  scaleTargetRef:
    name: creel-parser
  minReplicaCount: 1
  maxReplicaCount: 10
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: { stabilizationWindowSeconds: 300 }
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring.svc:9090
        query: max(avg_over_time(creel_workable_backlog{namespace="creel", stage="parse"}[1m]))
        # Unparsed pages for each pod, which is a few seconds' work.
        threshold: "1000"
        # An unknown backlog is not an empty one, and leaves the replicas as they are.
        ignoreNullValues: "false"
