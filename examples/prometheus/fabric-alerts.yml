# Rules for `rdmamon export --fabric`, with the thresholds of `rdmamon check --print-thresholds`. An alert about a
# counter names the end that counts first. Test changes with: promtool test rules fabric-alerts.test.yml
groups:
  - name: rdmamon-fabric
    rules:
      # Only a link that has been up within a day, so that a host that was taken out falls quiet.
      - alert: FabricLinkDown
        expr: rdmamon_fabric_link_up == 0 and max_over_time(rdmamon_fabric_link_up[1d]) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.port }} ↔ {{ $labels.peer_name }}/{{ $labels.peer_port }} is down"

      - alert: FabricLinkFlapped
        expr: increase(rdmamon_fabric_errors_total{counter="LinkDownedCounter"}[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.port }} ↔ {{ $labels.peer_name }}/{{ $labels.peer_port }} went down in the last 15 minutes"

      - alert: FabricLinkIntegrity
        expr: increase(rdmamon_fabric_errors_total{counter=~"LocalLinkIntegrityErrors|ExcessiveBufferOverrunErrors"}[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.port }} ↔ {{ $labels.peer_name }}/{{ $labels.peer_port }} counts {{ $labels.counter }}; check its cable"

      - alert: FabricSymbolErrors
        expr: increase(rdmamon_fabric_errors_total{counter="SymbolErrorCounter"}[1h]) > 120
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.port }} ↔ {{ $labels.peer_name }}/{{ $labels.peer_port }} has over 120 symbol errors an hour; check its cable"

      - alert: FabricLinkRecovering
        expr: rate(rdmamon_fabric_errors_total{counter="LinkErrorRecoveryCounter"}[5m]) * 60 > 5
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.port }} ↔ {{ $labels.peer_name }}/{{ $labels.peer_port }} retrains over 5 times a minute"

      - alert: FabricReceiveErrors
        expr: rate(rdmamon_fabric_errors_total{counter=~"PortRcvErrors|PortRcvRemotePhysicalErrors"}[5m]) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.port }} ↔ {{ $labels.peer_name }}/{{ $labels.peer_port }} receives over 10 bad packets a second"

      # What needs the whole fabric to be seen, such as a link slower than its like. It brings its own severity.
      - alert: FabricFinding
        expr: rdmamon_fabric_findings{severity=~"warning|critical",kind!~"flap|link_error|link_gone|link_moved|error_total"}
        for: 5m
        annotations:
          summary: "rdmamon fabric finds {{ $labels.kind }}{{ if $labels.name }} at {{ $labels.name }}/{{ $labels.port }}{{ end }}{{ if $labels.peer_name }} ↔ {{ $labels.peer_name }}/{{ $labels.peer_port }}{{ end }}; run it for the evidence"

      # Such a finding lasts only until the next sweep.
      - alert: FabricLinkMoved
        expr: max_over_time(rdmamon_fabric_findings{kind="link_moved"}[15m])
        labels: { severity: warning }
        annotations:
          summary: "A cable of the fabric that {{ $labels.instance }} sweeps leads elsewhere than it did"

      - alert: FabricPartlyUnseen
        expr: rdmamon_fabric_findings{severity="unknown"}
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "A part of the fabric cannot be read from {{ $labels.instance }}; run rdmamon fabric there"

      # Raise the 900 seconds if sweeps are over five minutes apart.
      - alert: FabricNotSwept
        expr: rdmamon_fabric_sweep_success == 0 or time() - rdmamon_fabric_sweep_timestamp_seconds > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not sweep its fabric; see the log of the exporter"
