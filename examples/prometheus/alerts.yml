# The thresholds for flaps, link errors, time-outs and discards follow NVIDIA's NVSentinel.
# Test changes with: promtool test rules alerts.test.yml
groups:
  - name: rdmamon
    rules:
      # Only a port that has been up, so that unused ones stay quiet.
      - alert: RdmaPortDown
        expr: rdmamon_port_up == 0 and max_over_time(rdmamon_port_up[1d]) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} is down"

      - alert: RdmaLinkFlapped
        expr: max by (instance, device, port, counter) (increase(rdmamon_stat_total{category="flap"}[15m])) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} went down in the last 15 minutes"

      - alert: RdmaLinkIntegrity
        expr: max by (instance, device, port, counter) (increase(rdmamon_stat_total{counter=~"local_link_integrity_errors|excessive_buffer_overrun_errors",category!="superseded"}[15m])) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} counts {{ $labels.counter }}; check its cable"

      - alert: RdmaSymbolErrors
        expr: max by (instance, device, port, counter) (increase(rdmamon_stat_total{counter="symbol_error",category!="superseded"}[1h])) > 120
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} has over 120 symbol errors an hour; check its cable"

      - alert: RdmaLinkRecovering
        expr: max by (instance, device, port, counter) (rate(rdmamon_stat_total{counter="link_error_recovery",category!="superseded"}[5m])) * 60 > 5
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} retrains over 5 times a minute"

      - alert: RdmaReceiveErrors
        expr: max by (instance, device, port, counter) (rate(rdmamon_stat_total{counter=~"port_rcv_errors|rx_roce_errors",category!="superseded"}[5m])) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} receives over 10 bad packets a second"

      - alert: RdmaPacketLoss
        expr: max by (instance, device, port, counter) (rate(rdmamon_stat_total{category="loss"}[5m])) > 100
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} loses packets ({{ $labels.counter }})"

      # The two that are left out also rise on a healthy, busy fabric.
      - alert: RdmaTimeouts
        expr: max by (instance, device, port, counter) (rate(rdmamon_stat_total{category="timeout",counter!="roce_adp_retrans",counter!="retrans_pkts"}[5m])) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} retransmits after time-outs ({{ $labels.counter }})"

      - alert: RdmaQpGaveUp
        expr: max by (instance, device, port, counter) (increase(rdmamon_stat_total{category="gave_up"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "A QP of {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} ran out of retries"

      # Quiet where the driver has a wider counter of the same name.
      - alert: RdmaCounterSaturated
        expr: rdmamon_counter_saturated{counter!="port_xmit_wait"} == 1 unless on (instance, device, port, counter) rdmamon_stat_total
        for: 10m
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} has stopped and hides new events; reset it"

      - alert: RdmaResourcesNearLimit
        expr: rdmamon_resources / (rdmamon_resource_limit > 0) > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} is running out of {{ $labels.resource }}; see rdmamon ps"

      - alert: RdmaDeviceUnreadable
        expr: rdmamon_scrape_errors > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} cannot be read in full; see the log of the exporter"

      - alert: RdmaExporterBlind
        expr: rdmamon_scrape_success == 0 or up{job="rdmamon"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "There are no RDMA metrics from {{ $labels.instance }}"
