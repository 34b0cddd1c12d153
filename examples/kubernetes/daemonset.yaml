# The exporter on every node. Change `image` to where you pushed the one from the Containerfile.
apiVersion: v1
kind: Namespace
metadata:
  name: rdmamon
  labels:
    # Pod Security's lower levels forbid the host's network.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rdmamon
  namespace: rdmamon
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: rdmamon
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rdmamon
    spec:
      # In any other network namespace, sysfs shows no counters and the ports' netdevs are missing.
      hostNetwork: true
      # Set this to true, and add --processes to the arguments, to see which process holds which resources.
      hostPID: false
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      # A node that is tainted for its faults is the one to watch.
      tolerations:
        - operator: Exists
      containers:
        - name: exporter
          image: rdmamon
          args: [export, --listen, ":14791"]
          ports:
            - name: metrics
              containerPort: 14791
          readinessProbe:
            tcpSocket:
              port: metrics
          resources:
            requests:
              cpu: 20m
              memory: 200Mi
            limits:
              memory: 500Mi
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            runAsGroup: 65534
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: device-nodes
              mountPath: /dev/infiniband
              readOnly: true
      volumes:
        # It only looks whether each device has its node here, and opens none.
        - name: device-nodes
          hostPath:
            path: /dev/infiniband
            type: DirectoryOrCreate
