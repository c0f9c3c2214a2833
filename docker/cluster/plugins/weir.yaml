# Unlike a single Grafana's, this app is provisioned: left alone, each server would use its own bundled engine.
apiVersion: 1

apps:
  - type: weir-aggregation-app
    org_id: 1
    disabled: false
    jsonData:
      mode: external
      url: http://engine:7464
    secureJsonData:
      token: $WEIR_TOKEN
      tokenUrl: http://engine:7464
