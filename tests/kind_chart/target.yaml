schema_version: 1
name: charted
identity: {organization: tests, project: a kube-scheduler in a chart, version: "1"}
dialect: stock
families: [neuron]
scheduler_name: charted
pods:
  helm: {chart: chart, namespace: charted}
  images:
    scheduler: ${pods.kube_scheduler}
