{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
# Nothing may dial a pod, but for its metrics.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "deskhand.metadata" (list . "all") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "deskhand.release" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: {{ toJson $policy.metricsFrom }}
      ports: [{port: 9464}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "deskhand.metadata" (list . "api") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "deskhand.selector" (list . "api") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: {{ toJson $policy.apiFrom }}
      ports: [{port: 9991}, {port: 9992}]
---
# A second wall behind desktopd's own proxy: nothing private but DNS and the bus.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "deskhand.metadata" (list . "desktopd") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "deskhand.selector" (list . "desktopd") | nindent 6 }}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: {{ toJson $policy.natsTo }}
      ports: [{port: {{ $policy.natsPort }}}]
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: {cidr: "2000::/3"}
    {{- range $policy.desktopdEgress }}
    - {{ toJson . }}
    {{- end }}
{{- with $policy.servicesEgress }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "deskhand.metadata" (list $ "services") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "deskhand.release" $ | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: NotIn, values: [desktopd]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- range . }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
