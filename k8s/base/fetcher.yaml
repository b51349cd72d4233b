# For another kind of fetcher, copy this file and change the names and the `engine` label. The network policies and
# the pod monitor select by component, so they cover it as they are.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: creel-fetcher
spec:
  # No replicas: an autoscaler or `kubectl scale` sets them, and applying this again must not undo that.
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels:
      app.kubernetes.io/name: creel
      app.kubernetes.io/component: fetcher
      engine: http
  template:
    metadata:
      labels:
        app.kubernetes.io/name: creel
        app.kubernetes.io/component: fetcher
        engine: http
    spec:
      # CREEL_DRAIN_SECONDS, 8 s to hand work back, and 2 s to spare.
      terminationGracePeriodSeconds: 30
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: creel, app.kubernetes.io/component: fetcher }
      containers:
        - name: fetcher
          image: creel
          args: [fetcher]
          envFrom:
            # The values of sources' secret() calls.
            - secretRef: { name: creel-source-secrets, optional: true }
            - configMapRef: { name: creel-settings }
            - secretRef: { name: creel-servers }
          env:
            - { name: CREEL_FETCH_CONCURRENCY, value: "512" }
          ports:
            - { name: http, containerPort: 7700 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          # Downloads pass through here.
          emptyDir: { sizeLimit: 10Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: creel-fetcher
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: creel
      app.kubernetes.io/component: fetcher
      engine: http
