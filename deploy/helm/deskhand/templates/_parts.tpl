{{/* Short enough for the labels that a StatefulSet makes of it. */}}
{{- define "deskhand.name" -}}
{{- ternary .Release.Name (printf "%s-deskhand" .Release.Name) (contains "deskhand" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{- define "deskhand.release" -}}
app.kubernetes.io/name: deskhand
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* This and the next take a list: the chart's context, and a component. */}}
{{- define "deskhand.selector" -}}
{{ include "deskhand.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "deskhand.metadata" -}}
name: {{ include "deskhand.name" (first .) }}-{{ last . }}
labels:
  {{- include "deskhand.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "deskhand.image" -}}
{{- $chart := first . -}}
image: "{{ get $chart.Values.images (last .) }}:{{ $chart.Values.images.tag | default $chart.Chart.AppVersion }}"
imagePullPolicy: {{ $chart.Values.images.pullPolicy }}
{{- end }}

{{- define "deskhand.pod" -}}
automountServiceAccountToken: false
{{- /* A Service named deskhand would set DESKHAND_PORT. */}}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.images.pullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "deskhand.confined" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{- define "deskhand.scraped" -}}
prometheus.io/scrape: "true"
prometheus.io/port: "9464"
{{- end }}

{{- define "deskhand.probes" -}}
startupProbe:
  httpGet: {path: /healthz, port: metrics}
  periodSeconds: 2
  failureThreshold: 150
livenessProbe:
  httpGet: {path: /healthz, port: metrics}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: metrics}
  periodSeconds: 5
  timeoutSeconds: 5
{{- end }}

{{/* Takes a list: the chart's context, and settings that outrank those which every process gets. */}}
{{- define "deskhand.env" -}}
{{- $values := (first .).Values }}
{{- $all := dict "DESKHAND_METRICS_HOST" "0.0.0.0" "DESKHAND_METRICS_PORT" 9464 "DESKHAND_DRAIN_S" $values.drainSeconds }}
{{- if $values.natsCaConfigMap }}
{{- $_ := set $all "DESKHAND_NATS_CA_FILE" "/run/nats/ca.crt" }}
{{- end }}
{{- range $name, $value := mergeOverwrite $all (last .) }}
{{- /* toJson, or a million would be written 1e+06. */}}
- {name: {{ $name | quote }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | toJson }}}
{{- end }}
{{- end }}

{{- define "deskhand.mounts" -}}
- {name: tmp, mountPath: /tmp}
{{- if .Values.natsCaConfigMap }}
- {name: nats-ca, mountPath: /run/nats, readOnly: true}
{{- end }}
{{- end }}

{{- define "deskhand.volumes" -}}
- {name: tmp, emptyDir: {}}
{{- with .Values.natsCaConfigMap }}
- {name: nats-ca, configMap: {name: {{ quote . }}}}
{{- end }}
{{- end }}

{{- define "deskhand.host" -}}
{{ regexReplaceAll ":[0-9]+$" (urlParse .).host "" }}
{{- end }}
