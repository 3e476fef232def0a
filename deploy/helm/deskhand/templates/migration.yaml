{{- $it := list . "migrate" -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "deskhand.metadata" $it | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- include "deskhand.selector" $it | nindent 8 }}
    spec:
      {{- include "deskhand.pod" . | nindent 6 }}
      restartPolicy: Never
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: migrate
          {{- include "deskhand.image" (list . "services") | nindent 10 }}
          args: [deskhand, migrate]
          envFrom:
            - secretRef: {name: {{ quote .Values.secrets.services }}}
          env:
            {{- include "deskhand.env" (list . .Values.settings) | trim | nindent 12 }}
            - name: DESKHAND_DATABASE_OWNER_URL
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.secrets.owner }}, key: DESKHAND_DATABASE_OWNER_URL}
          resources: {{ toJson .Values.migration.resources }}
          securityContext:
            {{- include "deskhand.confined" . | nindent 12 }}
          volumeMounts:
            {{- include "deskhand.mounts" . | nindent 12 }}
            {{- range .Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- include "deskhand.volumes" . | nindent 8 }}
        {{- range .Values.volumes }}
        - {{ toJson . }}
        {{- end }}
