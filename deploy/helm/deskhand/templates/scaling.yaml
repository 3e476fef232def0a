{{- if .Values.keda.enabled }}
{{- $keda := .Values.keda }}
{{- if gt (int $keda.minReplicas) (int $keda.maxReplicas) }}
{{- fail "keda.minReplicas is above keda.maxReplicas." }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "deskhand.metadata" (list . "executor") | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "deskhand.name" . }}-executor
  minReplicaCount: {{ $keda.minReplicas }}
  maxReplicaCount: {{ $keda.maxReplicas }}
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: {{ required "KEDA reads the backlog from Prometheus. Set keda.prometheusUrl." $keda.prometheusUrl | quote }}
        # The backlog and what is in hand: by the backlog alone, executors that keep up would be removed.
        # Every scheduler reports the same number, hence max.
        query: {{ $keda.query | default (printf "max(deskhand_work{role=\"executor\",namespace=\"%s\"})" .Release.Namespace) | quote }}
        threshold: {{ div (mul .Values.turnsAtOnce 3) 4 | max 1 | quote }}
        ignoreNullValues: "false"
      {{- with $keda.authenticationRef }}
      authenticationRef: {name: {{ quote . }}}
      {{- end }}
{{- end }}
{{- if .Values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "deskhand.name" . }}
  labels: {{ merge (include "deskhand.release" . | fromYaml) .Values.podMonitor.labels | toJson }}
spec:
  selector:
    matchLabels:
      {{- include "deskhand.release" . | nindent 6 }}
  podMetricsEndpoints:
    - {port: metrics, interval: 15s}
{{- end }}
