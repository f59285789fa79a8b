# Three replicas behind an ingress. Change the image and the two host names, and create the secret `mortise` first.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mortise
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: { app: mortise }
  template:
    metadata:
      labels: { app: mortise }
    spec:
      automountServiceAccountToken: false
      # Otherwise the service below adds variables that start with MORTISE_.
      enableServiceLinks: false
      # Longer than drain-delay-ms and drain-ms together.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: mortise }
      containers:
        - name: mortise
          image: registry.example.com/mortise:0.1.0
          args:
            - serve
            - --listen=0.0.0.0:7420
            - --allow-host=mortise.example.com
            - --apps-origin=https://mortise-apps.example.com
            - --limit=drain-delay-ms=5000
          env:
            - { name: MORTISE_DATA, value: /scratch/data }
            - { name: TMPDIR, value: /scratch }
            - { name: MORTISE_LOG_FORMAT, value: json }
          envFrom:
            - secretRef: { name: mortise }
          ports:
            - { name: http, containerPort: 7420 }
          # A probe would otherwise name the pod's address, which --allow-host refuses.
          readinessProbe:
            httpGet: { path: /readyz, port: http, httpHeaders: [{ name: Host, value: localhost }] }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: http, httpHeaders: [{ name: Host, value: localhost }] }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: scratch, mountPath: /scratch }
      volumes:
        # Only caches are kept here.
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: mortise
spec:
  selector: { app: mortise }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: mortise
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: mortise }
---
# Set your controller not to buffer replies, to leave streams open, and to take bodies as large as a package.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: mortise
spec:
  tls:
    - hosts: [mortise.example.com, mortise-apps.example.com]
      secretName: mortise-tls
  rules:
    - host: mortise.example.com
      http: &everything
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: mortise, port: { name: http } }
    - host: mortise-apps.example.com
      http: *everything
