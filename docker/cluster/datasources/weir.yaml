apiVersion: 1

datasources:
  - name: Weir
    uid: weir
    type: weir-aggregation-datasource
    access: proxy
    orgId: 1
    editable: true
    # Without a version, each start of Grafana would undo what was saved on the data source's page.
    version: 1
    jsonData:
      mode: external
      url: http://engine:7464
    secureJsonData:
      token: $WEIR_TOKEN
      tokenUrl: http://engine:7464
