apiVersion: apps/v1
kind: Deployment
metadata:
  name: creel-coordinator
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels:
      app.kubernetes.io/name: creel
      app.kubernetes.io/component: coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: creel
        app.kubernetes.io/component: coordinator
    spec:
      # The preStop wait, CREEL_DRAIN_SECONDS, 8 s to close, and 2 s to spare.
      terminationGracePeriodSeconds: 35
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
            matchLabels: { app.kubernetes.io/name: creel, app.kubernetes.io/component: coordinator }
      containers:
        - name: coordinator
          image: creel
          args: [coordinator]
          envFrom:
            # The values of sources' secret() calls.
            - secretRef: { name: creel-source-secrets, optional: true }
            - configMapRef: { name: creel-settings }
            - secretRef: { name: creel-servers }
          env:
            - name: CREEL_API_TOKEN
              valueFrom:
                secretKeyRef: { name: creel-api, key: CREEL_API_TOKEN }
            - name: CREEL_API_READ_TOKEN
              valueFrom:
                secretKeyRef: { name: creel-api, key: CREEL_API_READ_TOKEN, optional: true }
            - name: CREEL_PARSE_THREADS
              valueFrom:
                resourceFieldRef: { resource: limits.cpu }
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
          lifecycle:
            # Keeps answering until the Service has stopped sending calls here.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { cpu: "1", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          # Exports and syncs keep a copy of their records here while they work.
          emptyDir: { sizeLimit: 10Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: creel-coordinator
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: creel
      app.kubernetes.io/component: coordinator
---
apiVersion: v1
kind: Service
metadata:
  name: creel-coordinator
spec:
  selector:
    app.kubernetes.io/name: creel
    app.kubernetes.io/component: coordinator
  ports:
    - { name: http, port: 7700, targetPort: http }
