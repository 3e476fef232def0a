{{- range append (keys .Values.services | sortAlpha) "desktopd" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "deskhand.metadata" (list $ .) | nindent 2 }}
spec:
  maxUnavailable: 1 # Not minAvailable, by which a lone replica would keep its node from draining.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "deskhand.selector" (list $ .) | nindent 6 }}
{{- end }}
