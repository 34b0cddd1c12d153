# The thresholds are those of `rdmamon check --print-thresholds`. Congestion control at work raises no alert.
# Test changes with: promtool test rules alerts.test.yml
groups:
  - name: rdmamon
    rules:
      - record: rdmamon:lost:rate5m
        expr: max by (instance, device, port, counter, category) (rate(rdmamon_stat_total{category=~"loss|timeout"}[5m]))

      # Where the packets are not known, the counters that rise in bursts need a hundred times as many.
      - record: rdmamon:lost:weighted_rate5m
        expr: |
          rdmamon:lost:rate5m{counter=~"port_xmit_discards|retrans_pkts|RetransSegs|roce_adp_retrans"} / 100
          or rdmamon:lost:rate5m * 1

      - record: rdmamon:packets_sent:rate5m
        expr: max by (instance, device, port) (rate(rdmamon_port_transmit_packets_total[5m])) > 0

      - record: rdmamon:packets_received:rate5m
        expr: max by (instance, device, port) (rate(rdmamon_port_receive_packets_total[5m])) > 0

      # A share of the packets sent, or of those received for the counters of the receiving side.
      - record: rdmamon:lost:share5m
        expr: |
          rdmamon:lost:rate5m{counter=~"(vport_)?(out_of_sequence|duplicate_request)|out_of_seq_request|oos_drop_count|dup_.*|rq_num_.*|resp(onder)?_.*|rx_.*|port_rcv_.*|ip.InDiscards|Rcvd .*"}
            / on (instance, device, port) group_left () rdmamon:packets_received:rate5m
          or rdmamon:lost:rate5m / on (instance, device, port) group_left () rdmamon:packets_sent:rate5m
          or rdmamon:lost:rate5m / on (instance, device, port) group_left () rdmamon:packets_received:rate5m

      - alert: RdmaAdapterFailed
        expr: max by (instance, device, port, counter) (increase(rdmamon_stat_total{category="fatal"}[15m])) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} counts {{ $labels.counter }}; see dmesg"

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
        expr: max by (instance, device, port, counter) (rate(rdmamon_stat_total{category="link_error",counter!~"symbol_error|link_error_recovery|local_link_integrity_errors|excessive_buffer_overrun_errors"}[5m])) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} receives over 10 bad packets a second"

      - alert: RdmaFrameErrors
        expr: max by (instance, device, port, adapter, counter) (rate(rdmamon_netdev_stat_total{counter=~"rx_crc_errors|rx_symbol_errors"}[5m])) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.adapter }} under {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} receives over 10 bad frames a second; check its cable"

      - alert: RdmaFecUncorrectable
        expr: max by (instance, device, port, adapter) (increase(rdmamon_netdev_stat_total{counter="fec_uncorrectable_blocks"}[1h])) > 60 and on (instance, device, port) rdmamon_port_up == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.adapter }} under {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} has over 60 uncorrectable FEC blocks an hour; check its cable"

      - record: rdmamon:paused:share5m
        expr: max by (instance, device, port, adapter, direction) (rate(rdmamon_netdev_paused_seconds_total[5m]))

      - alert: RdmaPausesItsSwitch
        expr: rdmamon:paused:share5m{direction="sent"} > 0.2 <= 0.9
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} pauses its switch for over 20% of the time"

      - alert: RdmaPausedByItsSwitch
        expr: rdmamon:paused:share5m{direction="received"} > 0.5
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} is paused for over half of the time; the cause is elsewhere"

      - alert: RdmaAdapterStalled
        expr: max by (instance, device, port, adapter) (increase(rdmamon_netdev_stat_total{counter="pause_storm_warnings"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} stalled and kept sending pause frames"

      - alert: RdmaPauseStorm
        expr: |
          max by (instance, device, port, adapter) (
            increase(rdmamon_netdev_stat_total{counter="pause_storm_errors"}[15m]) > 0
            or rdmamon:paused:share5m{direction="sent"} > 0.9
          )
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} sends a pause storm; see dmesg"

      # Over 0.05% of the packets and 5 a minute; or over 1 a second where the packets are not known.
      - alert: RdmaPacketLoss
        expr: |
          max by (instance, device, port, counter) (
            rdmamon:lost:rate5m{category="loss"} >= 5 / 60 and rdmamon:lost:share5m > 0.0005
            or rdmamon:lost:weighted_rate5m{category="loss"} > 1 unless rdmamon:lost:share5m
          )
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} loses packets ({{ $labels.counter }})"

      - alert: RdmaTimeouts
        expr: |
          max by (instance, device, port, counter) (
            rdmamon:lost:rate5m{category="timeout"} >= 5 / 60 and rdmamon:lost:share5m > 0.0005
            or rdmamon:lost:weighted_rate5m{category="timeout"} > 1 unless rdmamon:lost:share5m
          )
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} retransmits after time-outs ({{ $labels.counter }})"

      - alert: RdmaReceiverNotReady
        expr: max by (instance, device, port, counter) (rate(rdmamon_stat_total{category="receiver_not_ready"}[5m])) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "On {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }}, messages arrive before a receive is posted ({{ $labels.counter }})"

      - alert: RdmaConnectsFailing
        expr: max by (instance, device, port, counter) (increase(rdmamon_stat_total{category="failed_connect"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "Connects on {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} were rejected or went unanswered"

      - alert: RdmaQpGaveUp
        expr: max by (instance, device, port, counter) (increase(rdmamon_stat_total{category="gave_up"}[15m])) > 0
        labels: { severity: critical }
        annotations:
          summary: "A QP of {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} ran out of retries"

      # Quiet where the driver has a wider counter of the same name.
      - alert: RdmaCounterSaturated
        expr: rdmamon_counter_saturated{counter!="port_xmit_wait"} == 1 unless on (instance, device, port, counter) rdmamon_stat_total
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} has stopped and hides new events; reset it"

      - alert: RdmaResourcesNearLimit
        expr: rdmamon_resources / (rdmamon_resource_limit > 0) > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} is running out of {{ $labels.resource }}; see rdmamon ps"

      - alert: RdmaResourcesAtLimit
        expr: rdmamon_resources / (rdmamon_resource_limit > 0) > 0.95
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} has almost no {{ $labels.resource }} left; see rdmamon ps"

      # What only `check` sees, such as a narrow PCIe link or a missing GID. It brings its own severity.
      - alert: RdmaFinding
        expr: max by (instance, device, port, kind, severity) (max_over_time(rdmamon_check_findings{severity=~"warning|critical",kind!~"fatal|flap|link_error|gave_up|failed_connect|loss|timeout|receiver_not_ready|saturated|device_limit|port_down|pause_sent|pause_received|pause_storm"}[15m]))
        annotations:
          summary: "rdmamon check finds {{ $labels.kind }} on {{ $labels.instance }}; run it there for the evidence"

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
