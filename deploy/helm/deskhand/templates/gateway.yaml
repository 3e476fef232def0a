{{- $it := list . "api" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "deskhand.metadata" $it | nindent 2 }}
spec:
  selector:
    {{- include "deskhand.selector" $it | nindent 4 }}
  ports:
    - {name: http, port: 9991, targetPort: http}
    - {name: previews, port: 9992, targetPort: previews}
{{- if .Values.ingress.enabled }}
{{- $page := include "deskhand.host" .Values.url }}
{{- $previews := printf "*.%s" (include "deskhand.host" .Values.previewUrl) }}
{{- if or (eq $page "127.0.0.1") (eq $previews "*.localhost") }}
{{- fail "An Ingress needs public names. Set url and previewUrl." }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "deskhand.metadata" $it | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - secretName: {{ quote . }}
      hosts: [{{ quote $page }}, {{ quote $previews }}]
  {{- end }}
  rules:
    {{- range $port, $host := dict "http" $page "previews" $previews }}
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "deskhand.name" $ }}-api
                port: {name: {{ $port }}}
    {{- end }}
{{- end }}
