# Build both from deploy/Dockerfile, and push them to a registry of yours.
images:
  services: deskhand-services
  desktop: deskhand-desktop
  tag: "" # The chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

# Names of Secrets that you make. docs/kubernetes.md lists their keys.
secrets:
  services: deskhand
  owner: deskhand-owner
  machines: deskhand-machines

# A ConfigMap whose ca.crt signed the certificates of your NATS servers.
natsCaConfigMap: ""

# Where people find the page, and the name that previews are subdomains of.
url: http://127.0.0.1:9991
previewUrl: http://localhost:9992

# Any other setting, for every service but desktopd. Nothing secret belongs here.
settings: {}
drainSeconds: 25
turnsAtOnce: 64

# For every service but desktopd: files of models, prompts or rules, or the database's authority.
volumes: []
volumeMounts: []
nodeSelector: {}
tolerations: []

services:
  api:
    replicas: 2
    resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 1Gi}}
  scheduler:
    replicas: 2
    resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 1Gi}}
  planner:
    replicas: 1
    resources: {requests: {cpu: 50m, memory: 256Mi}, limits: {memory: 1Gi}}
  executor:
    replicas: 2 # Without KEDA.
    resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 4Gi}}
  reflector:
    replicas: 1
    resources: {requests: {cpu: 50m, memory: 256Mi}, limits: {memory: 1Gi}}
  summarizer:
    replicas: 1
    resources: {requests: {cpu: 50m, memory: 256Mi}, limits: {memory: 1Gi}}

migration:
  resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 1Gi}}

desktopd:
  replicas: 1
  desktops: 2
  settings: {}
  storage: 50Gi
  storageClass: ""
  # deploy/seccomp.json, under the kubelet's seccomp folder on each node. Or `type: Unconfined`.
  seccompProfile: {type: Localhost, localhostProfile: deskhand.json}
  # Docker's and containerd's profiles refuse every mount.
  appArmorProfile: {type: Unconfined}
  resources: {requests: {cpu: "1", memory: 2Gi}, limits: {memory: 8Gi}}
  nodeSelector: {}
  tolerations: []

ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: "" # A certificate for the host of `url`, and for every subdomain of that of `previewUrl`.
  trustedProxies: "" # The addresses of the controller's pods, such as 10.42.0.0/16.

keda:
  enabled: false
  prometheusUrl: ""
  minReplicas: 1
  maxReplicas: 10
  query: "" # By default, the executors' work in this namespace.
  authenticationRef: ""

podMonitor:
  enabled: false
  labels: {}

networkPolicy:
  enabled: true
  # Lists of peers. An empty one means any.
  apiFrom: []
  metricsFrom: [{namespaceSelector: {}}]
  natsTo: []
  natsPort: 4222
  # Egress rules. With none, the services may dial anything, as models and webhooks can be anywhere.
  servicesEgress: []
  # Egress rules beyond DNS, NATS and public addresses, for what DESKHAND_SANDBOX_ALLOW names.
  desktopdEgress: []
