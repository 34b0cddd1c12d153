# Prometheus's scrape configuration for the DaemonSet. Its service account must be able to list pods in `rdmamon`.
scrape_configs:
  - job_name: rdmamon
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [rdmamon]
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name, __meta_kubernetes_pod_container_port_name]
        regex: rdmamon;metrics
        action: keep
      # The alerts and the dashboard name a node by `instance`.
      - source_labels: [__meta_kubernetes_pod_node_name]
        target_label: instance
