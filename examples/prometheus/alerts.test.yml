# Each alert has one case that must fire and one that must not. A value stands for a minute.
rule_files:
  - alerts.yml

tests:
  - name: RdmaPortDown fires
    interval: 1m
    input_series:
      - series: rdmamon_port_up{instance="n1",device="mlx5_0",port="1"}
        values: 1x4 0x20
    alert_rule_test:
      - alertname: RdmaPortDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", severity: critical }
            exp_annotations:
              summary: mlx5_0/1 on n1 is down

  - name: RdmaPortDown stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_port_up{instance="n1",device="mlx5_0",port="1"}
        values: 0x25
    alert_rule_test:
      - alertname: RdmaPortDown
        eval_time: 20m

  - name: RdmaLinkFlapped fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="link_downed",group="pma",category="flap"}
        values: 7x9 8x15
    alert_rule_test:
      - alertname: RdmaLinkFlapped
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: link_downed, severity: critical }
            exp_annotations:
              summary: mlx5_0/1 on n1 went down in the last 15 minutes

  - name: RdmaLinkFlapped stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="link_downed",group="pma",category="flap"}
        values: 7x9 0x15
    alert_rule_test:
      - alertname: RdmaLinkFlapped
        eval_time: 20m

  - name: RdmaLinkIntegrity fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="local_link_integrity_errors",group="pma",category="link_error"}
        values: 0x9 1x15
    alert_rule_test:
      - alertname: RdmaLinkIntegrity
        eval_time: 20m
        exp_alerts:
          - exp_labels: {
              instance: n1,
              device: mlx5_0,
              port: "1",
              counter: local_link_integrity_errors,
              severity: critical,
            }
            exp_annotations:
              summary: mlx5_0/1 on n1 counts local_link_integrity_errors; check its cable

  - name: RdmaLinkIntegrity stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="local_link_integrity_errors",group="pma",category="link_error"}
        values: 3x25
    alert_rule_test:
      - alertname: RdmaLinkIntegrity
        eval_time: 20m

  - name: RdmaSymbolErrors fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="symbol_error",group="pma",category="link_error"}
        values: 0+10x25
    alert_rule_test:
      - alertname: RdmaSymbolErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: symbol_error, severity: critical }
            exp_annotations:
              summary: mlx5_0/1 on n1 has over 120 symbol errors an hour; check its cable

  - name: RdmaSymbolErrors stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="symbol_error",group="pma",category="link_error"}
        values: 0+1x25
    alert_rule_test:
      - alertname: RdmaSymbolErrors
        eval_time: 20m

  - name: RdmaLinkRecovering fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="link_error_recovery",group="pma",category="link_error"}
        values: 0+6x25
    alert_rule_test:
      - alertname: RdmaLinkRecovering
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: link_error_recovery, severity: warning }
            exp_annotations:
              summary: mlx5_0/1 on n1 retrains over 5 times a minute

  - name: RdmaLinkRecovering stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="link_error_recovery",group="pma",category="link_error"}
        values: 0+4x25
    alert_rule_test:
      - alertname: RdmaLinkRecovering
        eval_time: 20m

  - name: RdmaReceiveErrors fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="port_rcv_errors",group="pma",category="link_error"}
        values: 0+900x25
    alert_rule_test:
      - alertname: RdmaReceiveErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: port_rcv_errors, severity: warning }
            exp_annotations:
              summary: mlx5_0/1 on n1 receives over 10 bad packets a second

  - name: RdmaReceiveErrors stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="port_rcv_errors",group="pma",category="link_error"}
        values: 0+300x25
    alert_rule_test:
      - alertname: RdmaReceiveErrors
        eval_time: 20m

  - name: RdmaPacketLoss fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="out_of_sequence",group="driver",category="loss"}
        values: 0+9000x25
    alert_rule_test:
      - alertname: RdmaPacketLoss
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: out_of_sequence, severity: warning }
            exp_annotations:
              summary: mlx5_0/1 on n1 loses packets (out_of_sequence)

  - name: RdmaPacketLoss stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="out_of_sequence",group="driver",category="loss"}
        values: 0+600x25
      - series: rdmamon_port_receive_packets_total{instance="n1",device="mlx5_0",port="1"}
        values: 0+480000000x25
    alert_rule_test:
      - alertname: RdmaPacketLoss
        eval_time: 20m

  - name: RdmaTimeouts fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="local_ack_timeout_err",group="driver",category="timeout"}
        values: 0+120x25
    alert_rule_test:
      - alertname: RdmaTimeouts
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: local_ack_timeout_err, severity: warning }
            exp_annotations:
              summary: mlx5_0/1 on n1 retransmits after time-outs (local_ack_timeout_err)

  - name: RdmaTimeouts stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="roce_adp_retrans",group="driver",category="timeout"}
        values: 0+120x25
      - series: rdmamon_port_transmit_packets_total{instance="n1",device="mlx5_0",port="1"}
        values: 0+480000000x25
    alert_rule_test:
      - alertname: RdmaTimeouts
        eval_time: 20m

  - name: RdmaQpGaveUp fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="req_transport_retries_exceeded",group="driver",category="gave_up"}
        values: 0x9 2x15
    alert_rule_test:
      - alertname: RdmaQpGaveUp
        eval_time: 20m
        exp_alerts:
          - exp_labels: {
              instance: n1,
              device: mlx5_0,
              port: "1",
              counter: req_transport_retries_exceeded,
              severity: critical,
            }
            exp_annotations:
              summary: A QP of mlx5_0/1 on n1 ran out of retries

  - name: RdmaQpGaveUp stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="req_transport_retries_exceeded",group="driver",category="gave_up"}
        values: 2x25
    alert_rule_test:
      - alertname: RdmaQpGaveUp
        eval_time: 20m

  - name: RdmaCounterSaturated fires
    interval: 1m
    input_series:
      - series: rdmamon_counter_saturated{instance="n1",device="mlx5_0",port="1",counter="link_downed"}
        values: 1x25
    alert_rule_test:
      - alertname: RdmaCounterSaturated
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: link_downed, severity: warning }
            exp_annotations:
              summary: link_downed of mlx5_0/1 on n1 has stopped and hides new events; reset it

  - name: RdmaCounterSaturated stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_counter_saturated{instance="n1",device="mlx5_0",port="1",counter="link_downed"}
        values: 1x25
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="link_downed",group="driver",category="flap"}
        values: 300x25
    alert_rule_test:
      - alertname: RdmaCounterSaturated
        eval_time: 20m

  - name: RdmaResourcesNearLimit fires
    interval: 1m
    input_series:
      - series: rdmamon_resources{instance="n1",device="mlx5_0",resource="qp"}
        values: 95x25
      - series: rdmamon_resource_limit{instance="n1",device="mlx5_0",resource="qp"}
        values: 100x25
    alert_rule_test:
      - alertname: RdmaResourcesNearLimit
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, resource: qp, severity: warning }
            exp_annotations:
              summary: mlx5_0 on n1 is running out of qp; see rdmamon ps

  - name: RdmaResourcesNearLimit stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_resources{instance="n1",device="mlx5_0",resource="qp"}
        values: 95x25
      - series: rdmamon_resource_limit{instance="n1",device="mlx5_0",resource="qp"}
        values: 0x25
    alert_rule_test:
      - alertname: RdmaResourcesNearLimit
        eval_time: 20m

  - name: RdmaAdapterFailed fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="unrecoverable_err",group="driver",category="fatal"}
        values: 0x9 1x15
    alert_rule_test:
      - alertname: RdmaAdapterFailed
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: unrecoverable_err, severity: critical }
            exp_annotations:
              summary: mlx5_0 on n1 counts unrecoverable_err; see dmesg

  - name: RdmaAdapterFailed stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="unrecoverable_err",group="driver",category="fatal"}
        values: 1x25
    alert_rule_test:
      - alertname: RdmaAdapterFailed
        eval_time: 20m

  - name: RdmaFrameErrors fires
    interval: 1m
    input_series:
      - series: rdmamon_netdev_stat_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",counter="rx_crc_errors",category="link_error"}
        values: 0+900x25
    alert_rule_test:
      - alertname: RdmaFrameErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {
              instance: n1,
              device: mlx5_0,
              port: "1",
              adapter: eth0,
              counter: rx_crc_errors,
              severity: warning,
            }
            exp_annotations:
              summary: eth0 under mlx5_0/1 on n1 receives over 10 bad frames a second; check its cable

  - name: RdmaFrameErrors stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_netdev_stat_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",counter="rx_crc_errors",category="link_error"}
        values: 0+300x25
    alert_rule_test:
      - alertname: RdmaFrameErrors
        eval_time: 20m

  - name: RdmaFecUncorrectable fires
    interval: 1m
    input_series:
      - series: rdmamon_netdev_stat_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",counter="fec_uncorrectable_blocks"}
        values: 0+10x25
      - series: rdmamon_port_up{instance="n1",device="mlx5_0",port="1"}
        values: 1x25
    alert_rule_test:
      - alertname: RdmaFecUncorrectable
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", adapter: eth0, severity: warning }
            exp_annotations:
              summary: eth0 under mlx5_0/1 on n1 has over 60 uncorrectable FEC blocks an hour; check its cable

  - name: RdmaFecUncorrectable stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_netdev_stat_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",counter="fec_uncorrectable_blocks"}
        values: 0+1x25
      - series: rdmamon_port_up{instance="n1",device="mlx5_0",port="1"}
        values: 1x25
    alert_rule_test:
      - alertname: RdmaFecUncorrectable
        eval_time: 20m

  - name: RdmaPausesItsSwitch fires
    interval: 1m
    input_series:
      - series: rdmamon_netdev_paused_seconds_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",direction="sent",priority="3"}
        values: 0+30x25
    alert_rule_test:
      - alertname: RdmaPausesItsSwitch
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", adapter: eth0, direction: sent, severity: warning }
            exp_annotations:
              summary: mlx5_0/1 on n1 pauses its switch for over 20% of the time

  - name: RdmaPausesItsSwitch stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_netdev_paused_seconds_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",direction="sent",priority="3"}
        values: 0+6x25
    alert_rule_test:
      - alertname: RdmaPausesItsSwitch
        eval_time: 20m

  - name: RdmaPausedByItsSwitch fires
    interval: 1m
    input_series:
      - series: rdmamon_netdev_paused_seconds_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",direction="received",priority="3"}
        values: 0+45x25
    alert_rule_test:
      - alertname: RdmaPausedByItsSwitch
        eval_time: 20m
        exp_alerts:
          - exp_labels: {
              instance: n1,
              device: mlx5_0,
              port: "1",
              adapter: eth0,
              direction: received,
              severity: warning,
            }
            exp_annotations:
              summary: mlx5_0/1 on n1 is paused for over half of the time; the cause is elsewhere

  - name: RdmaPausedByItsSwitch stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_netdev_paused_seconds_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",direction="received",priority="3"}
        values: 0+20x25
    alert_rule_test:
      - alertname: RdmaPausedByItsSwitch
        eval_time: 20m

  - name: RdmaAdapterStalled fires
    interval: 1m
    input_series:
      - series: rdmamon_netdev_stat_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",counter="pause_storm_warnings"}
        values: 0+1x25
    alert_rule_test:
      - alertname: RdmaAdapterStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", adapter: eth0, severity: warning }
            exp_annotations:
              summary: mlx5_0/1 on n1 stalled and kept sending pause frames

  - name: RdmaAdapterStalled stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_netdev_stat_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",counter="pause_storm_warnings"}
        values: 3x25
    alert_rule_test:
      - alertname: RdmaAdapterStalled
        eval_time: 20m

  - name: RdmaPauseStorm fires
    interval: 1m
    input_series:
      - series: rdmamon_netdev_stat_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",counter="pause_storm_errors"}
        values: 0+1x25
    alert_rule_test:
      - alertname: RdmaPauseStorm
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", adapter: eth0, severity: critical }
            exp_annotations:
              summary: mlx5_0/1 on n1 sends a pause storm; see dmesg

  - name: RdmaPauseStorm stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_netdev_stat_total{instance="n1",device="mlx5_0",port="1",adapter="eth0",counter="pause_storm_errors"}
        values: 3x25
    alert_rule_test:
      - alertname: RdmaPauseStorm
        eval_time: 20m

  - name: RdmaReceiverNotReady fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="out_of_buffer",group="driver",category="receiver_not_ready"}
        values: 0+120x25
    alert_rule_test:
      - alertname: RdmaReceiverNotReady
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: out_of_buffer, severity: warning }
            exp_annotations:
              summary: On mlx5_0/1 on n1, messages arrive before a receive is posted (out_of_buffer)

  - name: RdmaReceiverNotReady stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="out_of_buffer",group="driver",category="receiver_not_ready"}
        values: 0+30x25
    alert_rule_test:
      - alertname: RdmaReceiverNotReady
        eval_time: 20m

  - name: RdmaConnectsFailing fires
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="cm_rx_msgs/rej",group="cm",category="failed_connect"}
        values: 0x9 1x15
    alert_rule_test:
      - alertname: RdmaConnectsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", counter: cm_rx_msgs/rej, severity: warning }
            exp_annotations:
              summary: Connects on mlx5_0/1 on n1 were rejected or went unanswered

  - name: RdmaConnectsFailing stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_stat_total{instance="n1",device="mlx5_0",port="1",counter="cm_rx_msgs/rej",group="cm",category="failed_connect"}
        values: 4x25
    alert_rule_test:
      - alertname: RdmaConnectsFailing
        eval_time: 20m

  - name: RdmaResourcesAtLimit fires
    interval: 1m
    input_series:
      - series: rdmamon_resources{instance="n1",device="mlx5_0",resource="qp"}
        values: 96x25
      - series: rdmamon_resource_limit{instance="n1",device="mlx5_0",resource="qp"}
        values: 100x25
    alert_rule_test:
      - alertname: RdmaResourcesAtLimit
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, resource: qp, severity: critical }
            exp_annotations:
              summary: mlx5_0 on n1 has almost no qp left; see rdmamon ps

  - name: RdmaResourcesAtLimit stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_resources{instance="n1",device="mlx5_0",resource="qp"}
        values: 90x25
      - series: rdmamon_resource_limit{instance="n1",device="mlx5_0",resource="qp"}
        values: 100x25
    alert_rule_test:
      - alertname: RdmaResourcesAtLimit
        eval_time: 20m

  - name: RdmaFinding fires
    interval: 1m
    input_series:
      - series: rdmamon_check_findings{instance="n1",device="mlx5_0",port="1",severity="warning",kind="port_slow"}
        values: 1x25
    alert_rule_test:
      - alertname: RdmaFinding
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, port: "1", kind: port_slow, severity: warning }
            exp_annotations:
              summary: rdmamon check finds port_slow on n1; run it there for the evidence

  - name: RdmaFinding stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_check_findings{instance="n1",device="mlx5_0",port="1",severity="note",kind="congestion"}
        values: 1x25
      - series: rdmamon_check_findings{instance="n1",device="mlx5_0",port="1",severity="critical",kind="flap"}
        values: 1x25
    alert_rule_test:
      - alertname: RdmaFinding
        eval_time: 20m

  - name: RdmaDeviceUnreadable fires
    interval: 1m
    input_series:
      - series: rdmamon_scrape_errors{instance="n1",device="mlx5_0"}
        values: 1x25
    alert_rule_test:
      - alertname: RdmaDeviceUnreadable
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, device: mlx5_0, severity: warning }
            exp_annotations:
              summary: mlx5_0 on n1 cannot be read in full; see the log of the exporter

  - name: RdmaDeviceUnreadable stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_scrape_errors{instance="n1",device="mlx5_0"}
        values: 0x15 1 0x8
    alert_rule_test:
      - alertname: RdmaDeviceUnreadable
        eval_time: 20m

  - name: RdmaExporterBlind fires
    interval: 1m
    input_series:
      - series: rdmamon_scrape_success{instance="n1"}
        values: 0x25
    alert_rule_test:
      - alertname: RdmaExporterBlind
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: n1, severity: warning }
            exp_annotations:
              summary: There are no RDMA metrics from n1

  - name: RdmaExporterBlind stays quiet
    interval: 1m
    input_series:
      - series: rdmamon_scrape_success{instance="n1"}
        values: 1x25
    alert_rule_test:
      - alertname: RdmaExporterBlind
        eval_time: 20m
