{{- range $role, $service := .Values.services }}
{{- $it := list $ $role }}
{{- $settings := dict "DESKHAND_URL" $.Values.url "DESKHAND_PREVIEW_URL" $.Values.previewUrl "DESKHAND_TURNS_AT_ONCE" $.Values.turnsAtOnce }}
{{- if eq $role "api" }}
{{- $_ := merge $settings (dict "DESKHAND_HOST" "0.0.0.0" "DESKHAND_PORT" 9991 "DESKHAND_PREVIEW_PORT" 9992 "DESKHAND_TRUSTED_PROXIES" $.Values.ingress.trustedProxies) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "deskhand.metadata" $it | nindent 2 }}
spec:
  {{- if not (and (eq $role "executor") $.Values.keda.enabled) }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels:
      {{- include "deskhand.selector" $it | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "deskhand.selector" $it | nindent 8 }}
      annotations:
        {{- include "deskhand.scraped" $ | nindent 8 }}
    spec:
      {{- include "deskhand.pod" $ | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $.Values.drainSeconds 15 }}
      nodeSelector: {{ toJson $.Values.nodeSelector }}
      tolerations: {{ toJson $.Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "deskhand.selector" $it | nindent 14 }}
      containers:
        - name: {{ $role }}
          {{- include "deskhand.image" (list $ "services") | nindent 10 }}
          args: [deskhand, serve, {{ $role }}]
          envFrom:
            - secretRef: {name: {{ quote $.Values.secrets.services }}}
          env:
            {{- include "deskhand.env" (list $ (mergeOverwrite $settings $.Values.settings)) | trim | nindent 12 }}
            {{- /* Named one by one, so that no pod starts without one and makes up its own. */}}
            {{- range list "DATABASE_URL" "NATS_URL" "TOKEN" "SECRETS_KEY" "WEBHOOK_SECRET" }}
            - name: DESKHAND_{{ . }}
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.secrets.services }}, key: DESKHAND_{{ . }}}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9464}
            {{- if eq $role "api" }}
            - {name: http, containerPort: 9991}
            - {name: previews, containerPort: 9992}
          lifecycle:
            preStop: # Requests still arrive until every proxy has heard that the pod is going.
              exec: {command: [sleep, "5"]}
            {{- end }}
          {{- include "deskhand.probes" $ | nindent 10 }}
          resources: {{ toJson $service.resources }}
          securityContext:
            {{- include "deskhand.confined" $ | nindent 12 }}
          volumeMounts:
            {{- include "deskhand.mounts" $ | nindent 12 }}
            {{- range $.Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- include "deskhand.volumes" $ | nindent 8 }}
        {{- range $.Values.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
