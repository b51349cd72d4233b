# Every Creel pod. What no policy in this file allows is denied.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: creel
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: creel }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports:
        - { port: http }
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
    # Postgres, Redis and SeaweedFS, wherever they are. Narrow this to your servers' addresses.
    - ports:
        - { port: 5432 }
        - { port: 6379 }
        - { port: 8333 }
    # A cloud's S3.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports:
        - { port: 443 }
---
# Sites and webhooks: any port, at public addresses only. A range in CREEL_ALLOW_NETWORKS must be added here too.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: creel-internet
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: creel }
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [fetcher, coordinator] }
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock:
            cidr: 2000::/3
---
# The API and the console, from namespaces that are labelled as clients. /metrics is on the same port, with no token.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: creel-api
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: creel, app.kubernetes.io/component: coordinator }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { creel-client: "true" }
      ports:
        - { port: http }
