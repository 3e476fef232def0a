{{- $it := list . "desktopd" -}}
{{- $desktopd := .Values.desktopd -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "deskhand.metadata" $it | nindent 2 }}
spec:
  replicas: {{ $desktopd.replicas }}
  serviceName: {{ include "deskhand.name" . }}-desktopd
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "deskhand.selector" $it | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "deskhand.selector" $it | nindent 8 }}
      annotations:
        {{- include "deskhand.scraped" . | nindent 8 }}
    spec:
      {{- include "deskhand.pod" . | nindent 6 }}
      hostUsers: false # Kubernetes unmasks /proc only in a user namespace.
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 15 }}
      nodeSelector: {{ toJson $desktopd.nodeSelector }}
      tolerations: {{ toJson $desktopd.tolerations }}
      containers:
        - name: desktopd
          {{- include "deskhand.image" (list . "desktop") | nindent 10 }}
          args: [sh, -c, exec deskhand computers join - </run/join-token]
          env:
            {{- include "deskhand.env" (list . (mergeOverwrite (dict "DESKHAND_DESKTOPS" $desktopd.desktops) $desktopd.settings)) | trim | nindent 12 }}
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
            - {name: metrics, containerPort: 9464}
          {{- include "deskhand.probes" . | nindent 10 }}
          resources: {{ toJson $desktopd.resources }}
          securityContext:
            {{- include "deskhand.confined" . | nindent 12 }}
            procMount: Unmasked
            {{- with $desktopd.seccompProfile }}
            seccompProfile: {{ toJson (eq .type "Localhost" | ternary . (pick . "type")) }}
            {{- end }}
            appArmorProfile: {{ toJson $desktopd.appArmorProfile }}
          volumeMounts:
            {{- include "deskhand.mounts" . | nindent 12 }}
            - {name: data, mountPath: /var/lib/deskhand}
            # Only this machine's key of the Secret.
            - {name: tokens, mountPath: /run/join-token, subPathExpr: $(POD_NAME), readOnly: true}
      volumes:
        {{- include "deskhand.volumes" . | nindent 8 }}
        - {name: tokens, secret: {secretName: {{ quote .Values.secrets.machines }}}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $desktopd.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $desktopd.storage }}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "deskhand.metadata" $it | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "deskhand.selector" $it | nindent 4 }}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
