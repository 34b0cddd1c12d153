# Each alert has one case that must fire and one that must not. A value stands for a minute.
rule_files:
  - fabric-alerts.yml

tests:
  - name: FabricLinkDown fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_link_up{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2"}
        values: 1x4 0x70
    alert_rule_test:
      - alertname: FabricLinkDown
        eval_time: 70m
        exp_alerts:
          - exp_labels: {
              instance: sm1,
              name: leaf2,
              port: "14",
              peer_name: spine2,
              peer_port: "2",
              severity: critical,
            }
            exp_annotations:
              summary: leaf2/14 ↔ spine2/2 is down

  - name: FabricLinkDown stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_link_up{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2"}
        values: 0x75
    alert_rule_test:
      - alertname: FabricLinkDown
        eval_time: 70m

  - name: FabricLinkFlapped fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="LinkDownedCounter"}
        values: 7x59 8x15
    alert_rule_test:
      - alertname: FabricLinkFlapped
        eval_time: 70m
        exp_alerts:
          - exp_labels: {
              instance: sm1,
              name: leaf2,
              port: "14",
              peer_name: spine2,
              peer_port: "2",
              counter: LinkDownedCounter,
              severity: critical,
            }
            exp_annotations:
              summary: leaf2/14 ↔ spine2/2 went down in the last 15 minutes

  - name: FabricLinkFlapped stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="LinkDownedCounter"}
        values: 7x75
    alert_rule_test:
      - alertname: FabricLinkFlapped
        eval_time: 70m

  - name: FabricLinkIntegrity fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="LocalLinkIntegrityErrors"}
        values: 0x59 1x15
    alert_rule_test:
      - alertname: FabricLinkIntegrity
        eval_time: 70m
        exp_alerts:
          - exp_labels: {
              instance: sm1,
              name: leaf2,
              port: "14",
              peer_name: spine2,
              peer_port: "2",
              counter: LocalLinkIntegrityErrors,
              severity: critical,
            }
            exp_annotations:
              summary: leaf2/14 ↔ spine2/2 counts LocalLinkIntegrityErrors; check its cable

  - name: FabricLinkIntegrity stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="LocalLinkIntegrityErrors"}
        values: 3x75
    alert_rule_test:
      - alertname: FabricLinkIntegrity
        eval_time: 70m

  - name: FabricSymbolErrors fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="SymbolErrorCounter"}
        values: 0+3x75
    alert_rule_test:
      - alertname: FabricSymbolErrors
        eval_time: 70m
        exp_alerts:
          - exp_labels: {
              instance: sm1,
              name: leaf2,
              port: "14",
              peer_name: spine2,
              peer_port: "2",
              counter: SymbolErrorCounter,
              severity: critical,
            }
            exp_annotations:
              summary: leaf2/14 ↔ spine2/2 has over 120 symbol errors an hour; check its cable

  - name: FabricSymbolErrors stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="SymbolErrorCounter"}
        values: 9000+1x75
    alert_rule_test:
      - alertname: FabricSymbolErrors
        eval_time: 70m

  - name: FabricLinkRecovering fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="LinkErrorRecoveryCounter"}
        values: 0+6x75
    alert_rule_test:
      - alertname: FabricLinkRecovering
        eval_time: 70m
        exp_alerts:
          - exp_labels: {
              instance: sm1,
              name: leaf2,
              port: "14",
              peer_name: spine2,
              peer_port: "2",
              counter: LinkErrorRecoveryCounter,
              severity: warning,
            }
            exp_annotations:
              summary: leaf2/14 ↔ spine2/2 retrains over 5 times a minute

  - name: FabricLinkRecovering stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="LinkErrorRecoveryCounter"}
        values: 0+4x75
    alert_rule_test:
      - alertname: FabricLinkRecovering
        eval_time: 70m

  - name: FabricReceiveErrors fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="PortRcvErrors"}
        values: 0+700x75
    alert_rule_test:
      - alertname: FabricReceiveErrors
        eval_time: 70m
        exp_alerts:
          - exp_labels: {
              instance: sm1,
              name: leaf2,
              port: "14",
              peer_name: spine2,
              peer_port: "2",
              counter: PortRcvErrors,
              severity: warning,
            }
            exp_annotations:
              summary: leaf2/14 ↔ spine2/2 receives over 10 bad packets a second

  - name: FabricReceiveErrors stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_errors_total{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",counter="PortRcvErrors"}
        values: 0+500x75
    alert_rule_test:
      - alertname: FabricReceiveErrors
        eval_time: 70m

  - name: FabricFinding fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_findings{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",kind="link_slow",severity="warning"}
        values: 1x75
    alert_rule_test:
      - alertname: FabricFinding
        eval_time: 70m
        exp_alerts:
          - exp_labels: {
              instance: sm1,
              name: leaf2,
              port: "14",
              peer_name: spine2,
              peer_port: "2",
              kind: link_slow,
              severity: warning,
            }
            exp_annotations:
              summary: rdmamon fabric finds link_slow at leaf2/14 ↔ spine2/2; run it for the evidence

  - name: FabricFinding stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_findings{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",kind="link_slow",severity="warning"}
        values: _x67 1x8
    alert_rule_test:
      - alertname: FabricFinding
        eval_time: 70m

  - name: FabricLinkMoved fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_findings{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",kind="link_moved",severity="warning"}
        values: _x62 1
    alert_rule_test:
      - alertname: FabricLinkMoved
        eval_time: 70m
        exp_alerts:
          - exp_labels: {
              instance: sm1,
              name: leaf2,
              port: "14",
              peer_name: spine2,
              peer_port: "2",
              kind: link_moved,
              severity: warning,
            }
            exp_annotations:
              summary: A cable of the fabric that sm1 sweeps leads elsewhere than it did

  - name: FabricLinkMoved stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_findings{instance="sm1",name="leaf2",port="14",peer_name="spine2",peer_port="2",kind="link_moved",severity="warning"}
        values: _x20 1
    alert_rule_test:
      - alertname: FabricLinkMoved
        eval_time: 70m

  - name: FabricPartlyUnseen fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_findings{instance="sm1",kind="unmeasured",severity="unknown"}
        values: 1x75
    alert_rule_test:
      - alertname: FabricPartlyUnseen
        eval_time: 70m
        exp_alerts:
          - exp_labels: { instance: sm1, kind: unmeasured, severity: warning }
            exp_annotations:
              summary: A part of the fabric cannot be read from sm1; run rdmamon fabric there

  - name: FabricPartlyUnseen stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_findings{instance="sm1",kind="unmeasured",severity="unknown"}
        values: _x65 1x10
    alert_rule_test:
      - alertname: FabricPartlyUnseen
        eval_time: 70m

  - name: FabricNotSwept fires
    interval: 1m
    input_series:
      - series: rdmamon_fabric_sweep_timestamp_seconds{instance="sm1"}
        values: 0+60x30 1800x45
    alert_rule_test:
      - alertname: FabricNotSwept
        eval_time: 70m
        exp_alerts:
          - exp_labels: { instance: sm1, severity: warning }
            exp_annotations:
              summary: sm1 does not sweep its fabric; see the log of the exporter

  - name: FabricNotSwept stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_fabric_sweep_timestamp_seconds{instance="sm1"}
        values: 0+60x75
    alert_rule_test:
      - alertname: FabricNotSwept
        eval_time: 70m
